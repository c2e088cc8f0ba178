import { type Clock } from '../clock.js';
import type { Answer, Sender } from './sender.js';
import { type OutgoingMessage, type TransportLimits } from './transport.js';
interface Entry {
    readonly message: OutgoingMessage;
    readonly size: number;
    readonly onAnswer: (answer: Answer) => void;
}
/** Fills batches up to a queue's limits and sends them in order, one at a time. */
export declare class Batcher {
    #private;
    /** Once `stopping` has aborted, what is not yet sent gets no answer. */
    constructor(sender: Sender, clock: Clock, stopping?: AbortSignal);
    /** Sends the batch so far if this entry does not fit in it. */
    add(entry: Entry, limits: TransportLimits): Promise<void>;
    flush(): Promise<void>;
}
export {};
