import { IncomingMessage, ServerResponse } from 'node:http';
import { AnyCatalog } from '../shared/catalog-types.js';
import { Contract } from '../index.js';
import { Envelope } from '../index.js';
import { Store } from '../entries/postgres.js';
import { Consumer } from '../entries/consumer.js';
import { Transport } from '../entries/producer.js';
import '../shared/checks.js';
import '../shared/errors.js';
import '../shared/offloads.js';

/** The person who makes a request, and their rights. A right is granted only by the value `true`. */
interface Operator {
    /** The name that the audit trail records as the actor of each action. */
    readonly name: string;
    /**
     * Allows seeing counts, causes, timelines and identifiers. Without it, nothing else is allowed
     * either.
     */
    readonly read: boolean;
    /**
     * Allows seeing message bodies, results, and errors' messages and stacks, all of which may hold
     * personal data. Default false.
     */
    readonly readBodies?: boolean | undefined;
    /**
     * Allows redriving, resolving, discarding and erasing. Correcting a body also needs `readBodies`.
     * Default false.
     */
    readonly act?: boolean | undefined;
}
/** What the console needs to know about a consumer, beyond what the store has recorded. */
interface ConsoleConsumer {
    /**
     * A transport to the consumer's queue. Default: none, and the consumer's dead letters cannot be
     * redriven or corrected.
     */
    readonly transport?: Transport | undefined;
    /**
     * The consumer's contract, which checks a corrected body. Default: none. Without it, `catalog` or
     * `consumer`, bodies cannot be corrected.
     */
    readonly contract?: Contract<unknown, string, unknown> | undefined;
    /** Give this instead of `contract` for a router that was made from a catalog. Default: none. */
    readonly catalog?: AnyCatalog | undefined;
    /**
     * The envelope that the consumer's messages arrive in. The console opens it to show and check the
     * message inside. Default: none.
     */
    readonly envelope?: Envelope | undefined;
    /**
     * The consumer itself, or its router, instead of `contract`, `catalog` and `envelope`. Give it if
     * the consumer has a `key` function, which checking a correction needs. Default: none.
     */
    readonly consumer?: Consumer | undefined;
}
type Authorization = Operator | Response | false | null | undefined;
/** The options of `createConsole`. `Incoming` is the type of your framework's request. */
interface ConsoleOptions<Incoming> {
    /** The store whose jobs and dead letters the console shows. */
    readonly store: Store;
    /**
     * Called for every request, with your framework's own request object. Return the operator to
     * allow the request, or nothing to refuse it. Or return a `Response` to send instead, such as a
     * redirect to your sign-in page.
     */
    readonly authorize: (request: Incoming) => Authorization | Promise<Authorization>;
    /**
     * Transports and contracts, by the name of a consumer, or by the name of a router for all its
     * routes. A consumer that is not listed is still shown, but its dead letters cannot be redriven
     * or corrected. Default: none.
     */
    readonly consumers?: Readonly<Record<string, ConsoleConsumer>> | undefined;
    /**
     * The console's origin as browsers see it, such as `http://ops.internal`. It is needed only over
     * plain HTTP, behind a proxy that changes the `Host` header. Default: a request's `Origin` must
     * match its `Host`.
     */
    readonly origin?: string | undefined;
}

/** The operator console as request handlers. Mount the handler that fits your server, at any path. */
interface QueueConsole {
    /** For Express and `node:http`: `app.use('/queues', ops.node)`. */
    readonly node: (request: IncomingMessage, response: ServerResponse) => Promise<void>;
    /** A Fastify plugin: `app.register(ops.fastify, { prefix: '/queues' })`. */
    readonly fastify: (instance: unknown) => Promise<void>;
    /** For a server that takes a `Request` and returns a `Response`. */
    readonly fetch: (request: Request) => Promise<Response>;
    /** Asks the running actions to stop, and resolves once they have ended. The store stays open. */
    close(): Promise<void>;
}
/**
 * Creates the operator console, to mount in your own server. It shows consumers' health, jobs and
 * dead letters, and lets an operator act on them. `authorize` decides who may do what.
 */
declare function createConsole<Incoming = Request>(options: ConsoleOptions<Incoming>): QueueConsole;

/** The options of `serveConsole`. */
interface ServeOptions extends Pick<ConsoleOptions<never>, 'store' | 'consumers'> {
    /** The port to listen on. Default: any free port. */
    readonly port?: number | undefined;
    /**
     * The address to listen on. Default `127.0.0.1`. The server has no TLS, so on any other address
     * the token crosses the network unencrypted.
     */
    readonly host?: string | undefined;
    /**
     * The name and rights of whoever holds the token. Default: the user that runs this process, with
     * every right.
     */
    readonly operator?: Operator | undefined;
}
/** A console that `serveConsole` has started. */
interface ConsoleServer {
    /** The address to open in a browser. It contains the token, so keep it secret. */
    readonly url: string;
    /** Stops listening, and ends any redrive after the message that it is sending. */
    close(): Promise<void>;
}
/**
 * Starts the console on an HTTP server of its own, and resolves once it is listening. Anyone who
 * has the returned `url` can use the console.
 */
declare function serveConsole(options: ServeOptions): Promise<ConsoleServer>;

export { createConsole, serveConsole };
export type { ConsoleConsumer, ConsoleOptions, ConsoleServer, Operator, QueueConsole, ServeOptions };
