import { type Clock } from '../clock.js';
export interface BrokerTimeoutOptions {
    /** How long the broker may take to answer before its connection counts as lost. Default 15 s. */
    readonly brokerTimeoutMs?: number | undefined;
}
export interface Timing {
    readonly brokerTimeoutMs: number;
    readonly clock: Clock;
}
/** Takes the timing out of a call's options, and returns the rest beside it. */
export declare function splitTiming<Options extends BrokerTimeoutOptions>(options: Options): [Timing, Omit<Options, keyof Timing>];
/** One question to a broker, and how to end the connection that does not answer it. */
interface Ping {
    /** An error is an answer too. */
    readonly answer: Promise<unknown>;
    onSilence(): void;
}
/**
 * Pings a broker while something waits on it. Ending a silent connection fails or repeats every
 * call on it, so this is the deadline of them all, and a call that is only slow is left alone.
 */
export declare class Watchdog {
    #private;
    constructor(ping: () => Ping, timing: Timing);
    during<T>(work: Promise<T>): Promise<T>;
}
export {};
