import { type IoRedis, type NodeRedis } from './clients.js';
import type { Script } from './script.js';
export interface ConnectionSettings {
    /** What each key starts with. Its braces put all of them in one hash slot. */
    readonly root: string;
    readonly timeoutMs: number;
}
export declare class Connection {
    #private;
    constructor(client: IoRedis | NodeRedis, { root, timeoutMs }: ConnectionSettings);
    whenReady(callback: () => void): void;
    run<Answer = void>(script: Script, given: object, bytes?: Buffer | null): Promise<Answer>;
    runForBytes<Answer, Bytes = Buffer>(script: Script, given: object, bytes?: Buffer | null): Promise<{
        answer: Answer;
        bytes: Bytes | null;
    }>;
}
