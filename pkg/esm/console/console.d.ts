import type { IncomingMessage, ServerResponse } from 'node:http';
import { type ConsoleOptions } from './options.js';
/** Mount one of these at any path. */
export interface QueueConsole {
    /** For Express and `node:http`: `app.use('/queues', ops.node)`. */
    readonly node: (request: IncomingMessage, response: ServerResponse) => Promise<void>;
    /** `app.register(ops.fastify, { prefix: '/queues' })`. */
    readonly fastify: (instance: unknown) => Promise<void>;
    /** For a server that takes a `Request` and returns a `Response`. */
    readonly fetch: (request: Request) => Promise<Response>;
    /** Ends any redrive after the message that it is sending, and waits for other actions. */
    close(): Promise<void>;
}
export declare function createConsole<Incoming = Request>(options: ConsoleOptions<Incoming>): QueueConsole;
