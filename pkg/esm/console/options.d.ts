import type { Contract, Envelope } from '../index.js';
import type { Store } from '../store/store.js';
import type { Consumer } from '../transport/delivery.js';
import type { Transport } from '../transport/transport.js';
/** Who is asking, and what they may do. Whatever is not `true` is refused. */
export interface Operator {
    /** Recorded as the actor of each action. */
    readonly name: string;
    /** Counts, causes, timelines and identifiers. Without it, nothing else is allowed either. */
    readonly read: boolean;
    /** Bodies, and errors' messages and stacks, which may hold personal data. */
    readonly readBodies?: boolean | undefined;
    /** Redrive, resolve, discard and erase. Correcting also needs `readBodies`. */
    readonly act?: boolean | undefined;
}
/** What the store does not know about a consumer. */
export interface ConsoleConsumer {
    /** Leads to the consumer's queue. Redrive needs it. */
    readonly transport?: Transport | undefined;
    /** Correcting a body needs this too. */
    readonly contract?: Contract<unknown, string, unknown> | undefined;
    /** What its messages arrive in, if anything. */
    readonly envelope?: Envelope | undefined;
    /** In place of those two: the consumer, or its router. A `key` function needs it. */
    readonly consumer?: Consumer | undefined;
}
type Verdict = Operator | Response | false | null | undefined;
export interface ConsoleOptions<Incoming> {
    readonly store: Store;
    /**
     * Called for every request, with your framework's own request. Return the operator, nothing to
     * refuse, or a `Response` to send instead, such as a redirect to your sign-in page.
     */
    readonly authorize: (request: Incoming) => Verdict | Promise<Verdict>;
    /** By name. A consumer that is not here is still shown. */
    readonly consumers?: Readonly<Record<string, ConsoleConsumer>> | undefined;
    /** The origin that browsers see. Needed only over plain HTTP, if a proxy changes `Host`. */
    readonly origin?: string | undefined;
}
export declare function checkOptions<Incoming>(options: ConsoleOptions<Incoming>): {
    store: Store;
    authorize: (request: Incoming) => Verdict | Promise<Verdict>;
    consumers: Map<string, ConsoleConsumer>;
    origin: string | undefined;
};
/** A truthy string or a misspelled right grants nothing, and is named as the mistake that it is. */
export declare function checkOperator({ name, read, readBodies, act, ...rest }: Operator): Operator;
export {};
