import type { Consumer, Outcome } from '../../../transport/delivery.js';
import type { OutgoingMessage, Transport, TransportLimits } from '../../../transport/transport.js';
export interface MemoryMessage {
    readonly id: string;
    readonly body: Buffer;
    /** The delay that it was published with. */
    readonly delayMs: number;
    readonly type: string | undefined;
    /** The `native` options that it was published with. */
    readonly native: object | undefined;
    readonly state: 'ready' | 'delayed' | 'in-flight' | 'settled';
    /** What the consumer answered to each delivery. */
    readonly outcomes: readonly Outcome[];
}
interface InjectOptions {
    readonly delayMs?: number | undefined;
    readonly type?: string | undefined;
}
/** A queue in this process, for tests. It delivers at least once, and does not deduplicate. */
export interface MemoryTransport extends Transport {
    /** Every message that it was given, settled ones too, oldest first. */
    readonly messages: readonly MemoryMessage[];
    send(message: OutgoingMessage): Promise<{
        messageId: string;
    }>;
    /** Enqueues any bytes, as a producer with no contract might. */
    inject(body: string | Uint8Array, options?: InjectOptions): MemoryMessage;
    /** Enqueues a copy under a new id, as a producer's retry does. */
    duplicate(id: string): MemoryMessage;
    /** Holds a message back for `ms` from now. */
    delay(id: string, ms: number): void;
    /** Makes a message ready now, whatever its state, as a lost acknowledgement does. */
    redeliver(id: string): void;
    /** Hands one message to a consumer now, whatever its state, and acts on the outcome. */
    deliver<Result>(id: string, consumer: Consumer<Result>): Promise<Outcome<Result>>;
    /** Resolves once every message is settled. After `timeoutMs` (default 30 s) it rejects. */
    drained(options?: {
        readonly timeoutMs?: number | undefined;
    }): Promise<void>;
}
/** `limits` imitate a broker's, such as `{ maxDelayMs: 900_000 }`. Default: none. */
export declare function memoryTransport(limits?: TransportLimits): MemoryTransport;
export {};
