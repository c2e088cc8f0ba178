import { type Argument, type IoRedis, type NodeRedis } from './clients.js';
import type { Script } from './script.js';
export interface ConnectionSettings {
    /** What each key starts with. Its braces put all of them in one hash slot. */
    readonly root: string;
    readonly timeoutMs: number;
    readonly checksSettings: boolean;
    readonly waitsForReplica: boolean;
}
export declare class Connection {
    #private;
    constructor(client: IoRedis | NodeRedis, { root, timeoutMs, ...durability }: ConnectionSettings);
    run<Answer = void>(script: Script, given: unknown): Promise<Answer>;
    runForBytes<Answer>(script: Script, given: unknown): Promise<{
        answer: Answer;
        bytes: Buffer<ArrayBufferLike>[];
    }>;
    /** Where there are replicas, it resolves only once one of them has what was written. */
    write<Answer = void>(script: Script, given: unknown, bytes?: Argument[]): Promise<Answer>;
}
