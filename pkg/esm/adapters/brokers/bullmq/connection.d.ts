import { type Worker } from 'bullmq';
import { type Timing, Watchdog } from '../../../transport/watchdog.js';
/** What is used of BullMQ's client. Only ioredis has `stream`, and only its cluster `nodes`. */
interface Client {
    readonly status?: string;
    readonly stream?: {
        destroy(): void;
    };
    nodes?(): Client[];
    zscore(key: string, member: string): Promise<unknown>;
    hset(key: string, fields: Record<string, number>): Promise<unknown>;
    defineCommand(name: string, definition: {
        numberOfKeys: number;
        lua: string;
    }): void;
    /** From BullMQ 6. Before that, a defined command is a method of the client. */
    runCommand?(name: string, args: unknown[]): Promise<unknown>;
}
/** The main client comes first. BullMQ's public `client` gives it only once Redis has answered. */
export declare function clientsOf(queue: object): Client[];
/** Closes a worker that never connected. BullMQ 5 then emits an error, having dropped all listeners. */
export declare function closeUnconnected(worker: Worker): Promise<void>;
/** On silence it destroys the sockets. ioredis then connects again, and repeats what was open. */
export declare function redisWatchdog(queue: object, timing: Timing, report?: (error: Error) => void): Watchdog;
/** The client reports a refused login only as an event, at each of its attempts to connect. */
export declare function monitorLogin(queue: object): void;
/** Makes a call, unless Redis has refused the login that `monitorLogin` watches, or then does. */
export declare function unlessLoginRefused<T>(queue: object, call: () => Promise<T>): Promise<T>;
export {};
