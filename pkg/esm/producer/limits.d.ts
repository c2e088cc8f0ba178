import type { PublishOptions } from './producer-api.js';
import { TransportError, type TransportLimits } from './transport.js';
/** The delay that a call asks for, or 0. A delay that is passed wrongly must not become none. */
export declare function delayOf(options: PublishOptions | undefined, call: string): number;
export declare function beyondLimits(size: number, delayMs: number, { maxBytes, maxDelayMs }: TransportLimits): TransportError | undefined;
