import { InvalidMessageError } from './errors.js';

/** A message as a queue's client hands it over. A string is measured as UTF-8. */
type MessageBody = Uint8Array | ArrayBuffer | string | null | undefined;
/**
 * The result of a check that does not throw: the value and the message's version, or the error.
 * `version` is undefined if the contract has no versions.
 */
type CheckResult<Value> = {
    ok: true;
    value: Value;
    version: number | undefined;
} | {
    ok: false;
    error: InvalidMessageError;
};

export type { CheckResult, MessageBody };
