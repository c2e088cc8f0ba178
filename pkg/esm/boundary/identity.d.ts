import type { Contract } from './contract/contract-types.js';
import type { InvalidMessageError } from './errors.js';
/** The contract's key fields and audit fields, by name. Text is cut at 256 characters. */
export type Identifiers = Readonly<Record<string, string | number | boolean>>;
export interface Identity {
    readonly version: number | undefined;
    /** The values of the idempotency key. Undefined if the contract has none, or one is missing. */
    readonly key: unknown[] | undefined;
    /** At most one, unless the message was refused. */
    readonly subjects: (string | number)[];
    readonly identifiers: Identifiers;
}
export interface DecodedJob extends Identity {
    readonly ok: true;
    /** What decode returns. */
    readonly value: unknown;
    /** The message as plain JSON. It is `value` itself if the contract converts nothing. */
    readonly sent: unknown;
    /** The canonical text. */
    readonly content: Buffer;
    /** The same without `conflictIgnores`, and with `defaultVersion` filled in. */
    readonly comparable: Buffer;
}
export declare function decodeJob(body: Uint8Array, contract: Contract): DecodedJob | {
    readonly ok: false;
    readonly error: InvalidMessageError;
};
/**
 * Erasure and a job's history need to know whose a refused message is. This reading is lenient,
 * since a rounded number or a bad byte elsewhere does not change that. No handler sees it.
 */
export declare function identifyRefused(body: Uint8Array, contract: Contract): Identity;
/** For a command that is about to be encoded. One that will be refused may lack any of it. */
export declare function identify(command: unknown, contract: Contract): Identity;
/** The value of a command's subject field, whatever its type. */
export declare function subjectOf(command: unknown, contract: Contract): unknown;
