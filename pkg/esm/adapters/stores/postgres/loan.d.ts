import type { StoreError } from '../../../errors.js';
import { type Connection, type Statement } from './driver.js';
import { type Connections } from './pool.js';
export interface PoolSettings {
    readonly timeoutMs: number;
    /** Undefined: wherever no pooler stands between. */
    readonly prepares: boolean | undefined;
}
export declare function withConnection<T>(connections: Connections, settings: PoolSettings, work: (connection: Connection) => Promise<T>, timeoutMs: number): Promise<T>;
export declare class Loan implements Connection {
    #private;
    /** Set once a statement's answer is known to be lost. */
    silence: StoreError | undefined;
    private constructor();
    /** Rejects with a StoreError. */
    static take(connections: Connections, settings: PoolSettings, isBrief?: boolean): Promise<Loan>;
    get isBusy(): boolean;
    idleLimit(ms: number): number;
    /** For a statement that may be slow. It is waited for while the server is seen to work on it. */
    query(statement: Statement): ReturnType<Connection['query']>;
    queryWithin(statement: Statement, ms: number): ReturnType<Connection['query']>;
    release(): void;
    /** Ends the connection, and its work on the server. It never rejects. */
    abandon({ isInTransaction }: {
        isInTransaction: boolean;
    }): Promise<void>;
}
