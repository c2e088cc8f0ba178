import { type Clock } from '../clock.js';
import { type OutgoingMessage, type Transport } from '../transport/transport.js';
import { type ActionOptions } from './action.js';
import { type DeadLetterFilter } from './dead-letter-filter.js';
import { type DeadLetter } from './dead-letters.js';
import type { Desk } from './desk.js';
export interface RedriveOptions extends ActionOptions {
    /** A transport, or a JSON Lines file to append to. A dry run needs neither. */
    readonly to?: Transport | {
        readonly jsonLines: string;
    } | undefined;
    /** The most messages to send in a second, evenly spaced. Default: no limit. */
    readonly perSecond?: number | undefined;
    /** Called before the first letter and after each. If it throws, the redrive ends with that error. */
    readonly onProgress?: ((progress: RedriveProgress) => void) | undefined;
    /** Stops the redrive once the message under way has been sent. The report is still returned. */
    readonly signal?: AbortSignal | undefined;
}
export interface RedriveProgress {
    /** How many were open at the start. Some may be closed by others before their turn. */
    readonly total: number;
    readonly redriven: number;
    readonly skipped: number;
}
/** This list may gain members. */
export type SkipReason = 'UNCERTAIN_STEP' | 'BODY_TRUNCATED' | 'REFUSED_BY_BROKER' | 'NO_LONGER_OPEN';
export interface RedriveReport {
    readonly redriven: string[];
    /** These were not sent, and stay as they were. */
    readonly skipped: {
        readonly id: string;
        readonly reason: SkipReason;
        readonly detail?: string;
    }[];
    /** Present if `signal` ended it early. The letters that it did not reach stay open. */
    readonly stopped?: true;
}
type Obstacle = Omit<RedriveReport['skipped'][number], 'id'>;
type Send = (letter: DeadLetter, message: Omit<OutgoingMessage, 'deduplicationId'>) => unknown;
export declare function redrive(desk: Desk, filter: DeadLetterFilter, options?: RedriveOptions): Promise<RedriveReport>;
/** Each send has a new id: a broker that remembers the first one would drop it without a word. */
export declare function sendingTo<T>(to: RedriveOptions['to'], clock: Clock, work: (send: Send) => Promise<T>): Promise<T>;
/** In this order, a crash at any point leaves the letter open, and a second send is a duplicate. */
export declare function redriveOne({ ledger, adapter }: Desk, letter: DeadLetter, send: Send, actor: string | undefined, sentBefore: number): Promise<Obstacle | undefined>;
export {};
