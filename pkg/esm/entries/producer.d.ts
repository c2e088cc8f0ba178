import { Transport, TransportError } from '../shared/transport.js';
import { Transaction } from './consumer.js';
export { OutgoingMessage, Receipt, TransportErrorCode, TransportLimits } from '../shared/transport.js';
import { AnyCatalog } from '../shared/catalog-types.js';
import { Contract } from '../index.js';
import { Offload } from '../shared/offloads.js';
import { Identifiers } from './store.js';
import { InvalidMessageError } from '../index.js';
import { IncomingMessage } from 'node:http';
import { Http2ServerRequest } from 'node:http2';

/**
 * The options of `httpTransport`. Give either a `url`, or a `preset` with the settings that it
 * needs.
 */
type HttpTransportOptions = {
    /** Extra headers, sent with every request. Default: only `content-type: application/json`. */
    readonly headers?: Readonly<Record<string, string>> | undefined;
    /**
     * How long one request may take, including its reply. If no status has arrived by then, the send
     * fails with `BROKER_UNAVAILABLE` and may be retried. Default 10 s.
     */
    readonly timeoutMs?: number | undefined;
    /**
     * The largest request body that the endpoint takes. A larger message is not posted. Default: no
     * limit, or 256 KB with the `infrai` preset.
     */
    readonly maxBytes?: number | undefined;
    /** How many requests `publishAll` has in flight at once. Default 10. */
    readonly concurrency?: number | undefined;
} & ({
    /** Without a preset, which is the default, the request's body is the message itself. */
    readonly preset?: undefined;
    /** The `http://` or `https://` URL to post to. It must not hold credentials. */
    readonly url: string | URL;
    /** Sent as a bearer token in the `authorization` header. Default: no token is sent. */
    readonly apiKey?: string | undefined;
} | {
    /** Wraps each message in Infrai's publish request, which allows delays of up to 7 days. */
    readonly preset: 'infrai';
    /** The name of the Infrai queue. */
    readonly queue: string;
    /** The Infrai API key, which is sent as a bearer token. */
    readonly apiKey: string;
    /** Where to post the messages. Default: Infrai's publish endpoint. */
    readonly url?: string | URL | undefined;
});
/**
 * Makes a transport that posts each message to a URL. Its errors never include the API key or the
 * URL's path. Nor do they include the server's reply, since a server may echo the request.
 */
declare function httpTransport(options: HttpTransportOptions): Transport;

/** The options that every producer takes. */
interface SendingOptions<Native extends object = object> {
    /** Carries the messages to their queue. */
    readonly transport: Transport<Native>;
    /**
     * Where to store a valid message that is too large for the broker, which then gets a pointer to
     * it. Default: such a message is refused as `TOO_LARGE_FOR_BROKER`.
     */
    readonly offload?: Offload | undefined;
    /**
     * Called once for each command, whether or not it was published. If it fails, the publish does
     * not.
     */
    readonly onAudit?: ((record: ProducerAuditRecord) => unknown) | undefined;
    /** How a send is retried when the broker is unavailable or asks for a slower pace. */
    readonly retry?: {
        /** The most attempts, including the first. Default 4. */
        readonly maxAttempts?: number | undefined;
        /**
         * The longest wait after the first failure. It doubles with each further failure. Default 500
         * ms.
         */
        readonly baseMs?: number | undefined;
        /**
         * The longest wait between attempts. If the broker asks for a longer one, the publish fails
         * instead. Default 60 s.
         */
        readonly maxMs?: number | undefined;
    };
    /**
     * How long one attempt waits for the broker before it fails as `BROKER_UNAVAILABLE`. Default 30
     * s.
     */
    readonly timeoutMs?: number | undefined;
}
/** The options of `createProducer`, for the commands of one contract. */
interface ProducerOptions<Command, Native extends object = object> extends SendingOptions<Native> {
    /** The contract that every command must meet before it is sent. */
    readonly contract: Contract<unknown, string, Command>;
    /**
     * The job type, by which a router picks a handler. It is sent as BullMQ's job name, AMQP's `type`
     * or the SQS attribute `type`. Default: none.
     */
    readonly type?: string | undefined;
    /**
     * Returns a command's deduplication id. A broker that deduplicates drops a command whose id it
     * has seen. Default: a new id for each publish, so that only the producer's own retries are
     * dropped.
     */
    readonly deduplicationId?: ((command: NoInfer<Command>) => string) | undefined;
    /**
     * Returns a command's group. The commands of one group keep their order on a FIFO queue. Default:
     * a group for each subject, and one group for all commands that have no subject.
     */
    readonly groupId?: ((command: NoInfer<Command>) => string) | undefined;
}
/** Takes a command of any of a catalog's types, and the name of its type. */
type IdOfCommand<Inputs> = (command: Inputs[keyof Inputs], type: keyof Inputs) => string;
/** The options of `createProducer`, for the commands of any of a catalog's types. */
interface CatalogProducerOptions<Inputs, Native extends object = object> extends SendingOptions<Native> {
    /** The catalog that has a contract for each job type. */
    readonly catalog: AnyCatalog<unknown, Inputs>;
    /**
     * Returns a command's deduplication id. A broker that deduplicates drops a command whose id it
     * has seen. Default: a new id for each publish, so that only the producer's own retries are
     * dropped.
     */
    readonly deduplicationId?: NoInfer<IdOfCommand<Inputs>> | undefined;
    /**
     * Returns a command's group. The commands of one group keep their order on a FIFO queue. Default:
     * a group for each subject, and for each contract one group of its commands without a subject.
     */
    readonly groupId?: NoInfer<IdOfCommand<Inputs>> | undefined;
}
/** The options of `publishAll` and `publishAllSettled`. They apply to every command of the call. */
interface PublishAllOptions<Native extends object = object> {
    /**
     * The least time before the message is delivered. A delay that the broker cannot honour is
     * refused as `DELAY_TOO_LONG`. Default 0.
     */
    readonly delayMs?: number | undefined;
    /** The broker client's own options, such as BullMQ's `priority`. They override the producer's. */
    readonly native?: Native | undefined;
    /**
     * Your open transaction, if the transport is an outbox. The command is then sent only if that
     * transaction commits. Default: the outbox commits the command at once.
     */
    readonly transaction?: Transaction | undefined;
}
/** The options of `publish`. */
interface PublishOptions<Native extends object = object> extends PublishAllOptions<Native> {
    /**
     * The `id` of an earlier publish, such as one that failed. This publish then sends the same job
     * again, rather than a new one. Default: a new id.
     */
    readonly id?: string | undefined;
}
/** What became of one command. The only payload values in it are the `identifiers`. */
interface ProducerAuditRecord {
    readonly at: Date;
    /** A `refused` command never reached the transport. A `failed` one may have reached the queue. */
    readonly event: 'published' | 'refused' | 'failed';
    readonly contract: string;
    readonly destination?: string | undefined;
    readonly identifiers: Identifiers;
    /** How many times the producer tried to send the command. */
    readonly attempts: number;
    readonly messageId?: string | undefined;
    /** The error's code. */
    readonly reason?: string | undefined;
    /** The paths at which a refused command is invalid. An undeclared key is shown as `*`. */
    readonly paths?: readonly string[] | undefined;
}

/** The result of a successful publish. */
interface Published {
    /** The broker's id for the message, if it gives one. */
    readonly messageId: string | undefined;
    /** The producer's id for this publish. `publish(command, { id })` sends the same job again. */
    readonly id: string;
}
/** What became of one command of `publishAll` or `publishAllSettled`. */
type PublishResult = ({
    readonly ok: true;
} & Published) | {
    readonly ok: false;
    readonly error: InvalidMessageError | TransportError;
    readonly id: string;
};
/**
 * Some of `publishAll`'s commands were not published. Its `cause` is the first failure's error, or
 * what the source of the commands threw.
 */
declare class PublishAllError extends Error {
    readonly name = "PublishAllError";
    /** A result for each command, in order. The commands whose result is `ok` have been published. */
    readonly results: readonly PublishResult[];
    constructor(results: readonly PublishResult[], interruption?: {
        cause: unknown;
    });
}

/** Arrays are listed separately, so that the compiler's error points at the item that is wrong. */
type Many<Item> = readonly Item[] | Iterable<Item> | AsyncIterable<Item>;
/** Validates commands against one contract, and publishes them to one queue. */
interface Producer<Command, Native extends object = object> {
    /**
     * Publishes one command, and resolves once the broker has confirmed it. Rejects with an
     * InvalidMessageError or a TransportError.
     */
    publish(command: Command, options?: PublishOptions<Native>): Promise<Published>;
    /**
     * Publishes in batches, and a command that fails does not hold up the others. If any has failed,
     * it then rejects with a PublishAllError, whose `results` say which.
     */
    publishAll(commands: Many<Command>, options?: PublishAllOptions<Native>): Promise<(PublishResult & {
        readonly ok: true;
    })[]>;
    /**
     * Like `publishAll`, but resolves with a result for each command, in order, even if some failed.
     */
    publishAllSettled(commands: Many<Command>, options?: PublishAllOptions<Native>): Promise<PublishResult[]>;
}
/** Whether a command may be left out. It is then sent as `{}`. */
type MayLackData<Input> = undefined extends Input ? true : Record<never, never> extends Input ? true : false;
/** A command with its type, in the form that BullMQ's `addBulk` takes. */
type NamedCommand<Inputs> = {
    [Type in keyof Inputs]: {
        readonly name: Type;
    } & (MayLackData<Inputs[Type]> extends true ? {
        readonly data?: Inputs[Type];
    } : {
        readonly data: Inputs[Type];
    });
}[keyof Inputs];
interface PublishMany<Inputs, Native extends object, Result> {
    (commands: Many<NamedCommand<Inputs>>, options?: PublishAllOptions<Native>): Promise<Result[]>;
    <Type extends keyof Inputs>(type: Type, commands: Many<Inputs[Type]>, options?: PublishAllOptions<Native>): Promise<Result[]>;
}
/** Like `Producer`, but for a catalog: each call names the type of its commands. */
interface CatalogProducer<Inputs, Native extends object = object> {
    /**
     * Publishes one command, and resolves once the broker has confirmed it. Rejects with an
     * InvalidMessageError or a TransportError.
     */
    publish<Type extends keyof Inputs>(type: Type, ...rest: MayLackData<Inputs[Type]> extends true ? [command?: Inputs[Type], options?: PublishOptions<Native>] : [command: Inputs[Type], options?: PublishOptions<Native>]): Promise<Published>;
    /**
     * Publishes a list of `{ name, data }`, or a type's commands, in batches. If any command has
     * failed, it then rejects with a PublishAllError.
     */
    readonly publishAll: PublishMany<Inputs, Native, PublishResult & {
        readonly ok: true;
    }>;
    /**
     * Like `publishAll`, but resolves with a result for each command, in order, even if some failed.
     */
    readonly publishAllSettled: PublishMany<Inputs, Native, PublishResult>;
}
/** Publishes the commands of any of a catalog's types. */
declare function createProducer<Inputs, Native extends object = object>(options: CatalogProducerOptions<Inputs, Native>): CatalogProducer<Inputs, Native>;
/** Publishes the commands of one contract. */
declare function createProducer<Command, Native extends object = object>(options: ProducerOptions<Command, Native>): Producer<Command, Native>;

type RefusalStatus = 400 | 401 | 413 | 415 | 422;

type WebhookRequest = IncomingMessage | Http2ServerRequest | Request;

/** The options of `guardWebhook`. */
interface WebhookOptions<Command, Payload = unknown> {
    /**
     * The contract that the command must meet. A command that breaks it gives 422, or 413 if too
     * large.
     */
    readonly contract: Contract<unknown, string, Command>;
    /**
     * Checks the sender's signature over the raw bytes, before they are parsed. Any result but
     * `true`, including a throw, gives 401. Pass `false` in place of a function to let anyone post.
     */
    readonly verify: ((body: Buffer, headers: Headers) => boolean | Promise<boolean>) | false;
    /**
     * Turns the sender's JSON, which may have any shape, into a command. An integer that a number
     * cannot hold arrives as a bigint. A synchronous throw gives 422. A rejected promise counts as a
     * fault on your side, and `guardWebhook` rejects with it. Default: the JSON is the command, with
     * a Date or a bigint wherever the contract declares one.
     */
    readonly toCommand?: ((payload: Payload, headers: Headers) => NoInfer<Command> | Promise<NoInfer<Command>>) | undefined;
    /** Called once for each accepted or refused request. If it fails, the request does not. */
    readonly onAudit?: ((record: WebhookAuditRecord) => unknown) | undefined;
    /**
     * The largest body to read. A larger one gives 413. Default: the contract's `maxBytes`. At most
     * 16 MiB.
     */
    readonly maxBodyBytes?: number | undefined;
    /**
     * More media types to accept as JSON. Default: only `application/json` and types that end in
     * `+json` are accepted, and any other gives 415. Parameters such as `charset` are ignored here.
     */
    readonly mediaTypes?: readonly string[] | undefined;
}
/** The result of `guardWebhook`: a valid command, or the HTTP response that refuses the request. */
type WebhookResult<Command> = {
    readonly ok: true;
    readonly requestId: string;
    readonly command: Command;
} | {
    readonly ok: false;
    readonly requestId: string;
    readonly status: RefusalStatus;
    readonly headers: Readonly<Record<string, string>>;
    /** An RFC 9457 problem, as JSON text. */
    readonly body: string;
    /** The problem's `code`. */
    readonly reason: string;
    /** The InvalidMessageError, or what `verify` or `toCommand` threw. It is not in `body`. */
    readonly cause: unknown;
};
/** What became of one request. The only payload values in it are the `identifiers`. */
interface WebhookAuditRecord {
    readonly at: Date;
    readonly event: 'accepted' | 'refused';
    readonly contract: string;
    readonly requestId: string;
    /** Empty if the request was refused before there was a command. */
    readonly identifiers: Identifiers;
    readonly status?: RefusalStatus | undefined;
    readonly reason?: string | undefined;
    /** The paths at which a refused command is invalid. An undeclared key is shown as `*`. */
    readonly paths?: readonly string[] | undefined;
}
/**
 * Reads a webhook's request, and returns either a command that the contract will publish or the
 * response that refuses it. It rejects only for a fault on the server's side.
 */
declare function guardWebhook<Command, Payload = unknown>(request: WebhookRequest, options: WebhookOptions<Command, Payload>): Promise<WebhookResult<Command>>;

export { Offload, PublishAllError, Transport, TransportError, createProducer, guardWebhook, httpTransport };
export type { CatalogProducer, CatalogProducerOptions, HttpTransportOptions, NamedCommand, Producer, ProducerAuditRecord, ProducerOptions, PublishAllOptions, PublishOptions, PublishResult, Published, WebhookAuditRecord, WebhookOptions, WebhookResult };
