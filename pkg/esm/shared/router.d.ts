import { Delivery, RetryPolicy, Consumer } from './delivery.js';
import { AnyCatalog } from './catalog-types.js';
import { JobContext } from './context.js';
import { Envelope } from './envelope.js';
import { Contract } from './contract-types.js';
import { ConsumerStore, AuditRecord, Retention } from './store.js';
import { Offload } from './offloads.js';

/** The options that a consumer and a router share. */
interface CommonOptions {
    /**
     * The name under which jobs are recorded. Keep it stable: under a new name, every job counts as
     * new.
     */
    readonly name: string;
    /** Where jobs and dead letters are recorded. All workers of one queue must share it. */
    readonly store: ConsumerStore;
    /**
     * The envelope that messages arrive in. The contract and its size limit apply to the message
     * inside. Default: none.
     */
    readonly envelope?: Envelope | undefined;
    /**
     * Where to fetch offloaded messages from. Use the same place as the producer. Default: a pointer
     * is not followed, and is checked as if it were the message.
     */
    readonly offload?: Offload | undefined;
    /**
     * Called for each claim and each outcome. It is not awaited, and if it fails no outcome changes.
     */
    readonly onAudit?: ((record: AuditRecord) => unknown) | undefined;
    /**
     * Called with the error that a handler or the store threw, or that refused a message, and with
     * the outcome's audit record. The error may quote the payload. It is not awaited, and changes no
     * outcome.
     */
    readonly onError?: ((error: unknown, info: AuditRecord) => unknown) | undefined;
    /**
     * Prunes this consumer's records about once an hour, or this router's and its routes'. Pass
     * `true` for the default retention, or the options of `store.prune`. Default false.
     */
    readonly prune?: boolean | Retention | undefined;
}
/** The options of `createConsumer`. */
interface ConsumerOptions<Message, Result> extends CommonOptions, JobOptions<Message> {
    /**
     * The contract that every message must meet. If it has no `idempotencyKey` and you give no `key`,
     * each publish is a separate job.
     */
    readonly contract: Contract<Message, string, unknown>;
    /**
     * Runs one job. Its return value is recorded as the job's result, and a throw fails the attempt.
     */
    handler(job: Message, ctx: JobContext): Result | Promise<Result>;
}
/** How one kind of job is run. */
interface JobOptions<Message> {
    /**
     * Returns the JSON values that identify a job. It gets the message as it was sent, before `parse`
     * and `upgrade`. Default: the fields of the contract's `idempotencyKey`.
     */
    readonly key?: ((message: any, delivery: Delivery) => readonly unknown[]) | undefined;
    /**
     * Returns the tenant that a job belongs to. A rate limit or an open circuit breaker then pauses
     * only that tenant's jobs. Default: a pause applies to all of the consumer's jobs.
     */
    tenant?(message: Message): string | undefined;
    /**
     * Returns true for an error that no retry can fix. The job is then dead-lettered at once, as
     * `TERMINAL_ERROR`. Default: only a TerminalError or BullMQ's UnrecoverableError is terminal.
     */
    readonly isTerminal?: ((error: unknown) => boolean) | undefined;
    /**
     * Turns on the circuit breaker, which makes `ready()` wait once ten different jobs in a row have
     * failed. An outage then uses up the attempts of only a few jobs. Default true.
     */
    readonly breaker?: boolean | undefined;
    /**
     * How often and how soon a failed job is retried before it is dead-lettered. Default: 12 attempts
     * within 24 hours, with waits that double from 5 s to 15 minutes.
     */
    readonly retry?: {
        readonly [K in keyof RetryPolicy]?: number | undefined;
    } | undefined;
    /**
     * How long a dead worker's job waits before another worker takes it over. A live worker renews
     * its lease, so this does not limit how long a job may run. Default 30 s.
     */
    readonly leaseMs?: number | undefined;
    /**
     * How long one attempt may take. After that, `ctx.signal` aborts and the attempt fails. It may be
     * `Infinity`. Default 10 minutes.
     */
    readonly timeoutMs?: number | undefined;
    /**
     * What to do with a message that has a known job's key and version, but different content. The
     * default, `'dead-letter'`, stores it as `KEY_CONFLICT`. `'duplicate'` treats it as the same job.
     */
    readonly onConflict?: 'dead-letter' | 'duplicate' | undefined;
}

/**
 * Runs one job. Its return value is recorded as the job's result, and a throw fails the attempt.
 */
type Handler<Message, Context = JobContext> = (job: Message, ctx: Context) => unknown;
/** A handler with options of its own, which override the options that were given for all types. */
interface HandlerWithOptions<Message, Context = JobContext> extends JobOptions<Message>, Pick<CommonOptions, 'onAudit' | 'onError'> {
    /** Runs the jobs of this type. */
    readonly handler: Handler<Message, Context>;
    /**
     * The consumer name under which this type's jobs are recorded. Under a new name, every job counts
     * as new. Default: the router's name, a slash and the type.
     */
    readonly name?: string | undefined;
}
/**
 * A handler for each job type. `Messages` is `MessagesOf<typeof catalog>`, or the map of types from
 * which the catalog was made.
 */
type Handlers<Messages, Context = JobContext> = {
    -readonly [Type in keyof Messages]-?: Handler<Messages[Type], Context> | HandlerWithOptions<Messages[Type], Context>;
};
interface CatalogOptions<Messages, Types extends keyof Messages, Context = JobContext> {
    /** The catalog that has a contract for each job type. */
    readonly catalog: AnyCatalog<Messages>;
    /**
     * The job types that this queue carries. Only these need a handler. Default: all the catalog's
     * types.
     */
    readonly types?: readonly Types[] | undefined;
    /** A handler for each of `types`. */
    readonly handlers: NoInfer<[
        keyof Messages
    ] extends [Types] ? Handlers<Messages, Context> : Handlers<Pick<Messages, Types>, Context> & Partial<Handlers<Messages, Context>>>;
}

interface DispatchOptions extends CommonOptions {
    /**
     * The name of the message's field that holds its job type, or a JSON Pointer to that field.
     * Default: the type that the broker gives, `delivery.type`.
     */
    readonly typeField?: string | undefined;
}
/** The options of `createRouter`, for routing to consumers that you have made. */
interface RouterOptions<Routes extends Record<string, Consumer>> extends DispatchOptions {
    /** For each type of job, a consumer from `createConsumer`. Each keeps its own name and records. */
    readonly routes: Routes;
}
/** The options that apply to every type of a catalog, unless a type's handler overrides them. */
type SharedJobOptions<Message> = Omit<JobOptions<Message>, 'key'>;
/** The options of `createRouter`, for routing each of a catalog's job types to its handler. */
interface CatalogRouterOptions<Messages, Types extends keyof Messages = keyof Messages> extends DispatchOptions, CatalogOptions<Messages, Types>, SharedJobOptions<NoInfer<Messages[Types]>> {
}
type ResultOf<Route> = Route extends Consumer<infer Result> ? Result : never;
/**
 * Makes a consumer for a queue that carries several job types. It passes each delivery to the
 * handler or consumer for its type. A message of any other type is dead-lettered as `UNKNOWN_TYPE`.
 */
declare function createRouter<Routes extends Record<string, Consumer>, Messages, Types extends keyof Messages = keyof Messages>(options: RouterOptions<Routes> | CatalogRouterOptions<Messages, Types>): Consumer<ResultOf<Routes[keyof Routes]>>;

export { createRouter };
export type { CatalogOptions, CatalogRouterOptions, CommonOptions, ConsumerOptions, Handler, HandlerWithOptions, Handlers, RouterOptions, SharedJobOptions };
