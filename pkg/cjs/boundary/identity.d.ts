import { type CheckResult } from './codec/checks.js';
import type { Contract } from './contract/contract-types.js';
import type { InvalidMessageError } from './errors.js';
/** The contract's key fields and audit fields, by name. Text is cut at 256 characters. */
export type Identifiers = Readonly<Record<string, string | number | boolean>>;
export interface Identity {
    readonly version?: number | undefined;
    /** The values of the idempotency key, with null for one that is missing. */
    readonly key: readonly unknown[];
    /** The same with each date as it was spelled, if the message has one that is spelled unusually. */
    readonly spelledKey?: readonly unknown[] | undefined;
    /** The fields of the key, and the subject's, that the message lacks. */
    readonly missing: readonly string[];
    /** The subject as it was sent, and then as the handler sees it if that differs. */
    readonly subjects: readonly (string | number)[];
    readonly identifiers: Identifiers;
}
export interface DecodedJob {
    readonly ok: true;
    /** What decode returns. */
    readonly value: unknown;
    readonly identity: Identity;
    /** The canonical text. These three are one Buffer if they are the same text. */
    readonly content: Buffer;
    /** Without `conflictIgnores`, with `defaultVersion` filled in, and with dates as instants. */
    readonly comparable: Buffer;
    /** The same with dates as they were spelled. */
    readonly spelledComparable: Buffer;
}
export interface RefusedJob {
    readonly ok: false;
    readonly error: InvalidMessageError;
    /** Its version may be the very thing that is wrong, so this has every version's subject. */
    readonly identity: Identity;
}
export declare const NO_IDENTITY: Identity;
export declare function decodeJob(body: Uint8Array, contract: Contract): DecodedJob | RefusedJob;
/** Erasure and a job's history must know whose a body is, whatever is wrong with it. */
export declare function identifyUnchecked(body: Uint8Array, contract: Contract): Identity;
/** As `tryEncodeForPublish`. A command that is refused may lack any part of its identity. */
export declare function encodeJob(command: unknown, contract: Contract): {
    readonly encoded: CheckResult<Buffer>;
    readonly identity: Identity;
};
/** Whether the contract has an idempotency key, and the message all of its fields. */
export declare function hasWholeKey({ key, missing, version }: Identity, contract: Contract): boolean;
