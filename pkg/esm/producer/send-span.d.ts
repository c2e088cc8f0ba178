import type { Transport } from './transport.js';
/** Counts one message of a call, with the code of its error if it failed. */
type CountMessage = (errorCode: string | undefined) => void;
/** Runs a publish call in a span and measures it, by OpenTelemetry's messaging conventions. */
export declare function inSendSpan<Result>({ system, destination }: Transport, call: (count: CountMessage) => Promise<Result>): Promise<Result>;
export {};
