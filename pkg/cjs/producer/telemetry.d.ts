import type { Clock } from '../clock.js';
import type { Receipt, Transport } from '../transport/transport.js';
/** Counts one command of a call. One that was refused before any attempt was never sent. */
type CountMessage = (result: Receipt & {
    error?: {
        code: string;
    };
    ok: boolean;
}, wasSent: boolean) => void;
/** Runs a publish call in a span and measures it, by OpenTelemetry's messaging conventions. */
export declare function inSendSpan<Result>({ system, destination, server }: Transport, isBatch: boolean, clock: Clock, call: (count: CountMessage) => Promise<Result>): Promise<Result>;
export {};
