import type { InvalidMessageError } from '../errors.js';
import { type Binding, type Core } from '../wasm/core.js';
/** A message as a queue's client hands it over. A string is measured as UTF-8. */
export type MessageBody = Uint8Array | ArrayBuffer | string | null | undefined;
/** `version` is undefined under a contract without versions. */
export type CheckResult<Value> = {
    ok: true;
    value: Value;
    version: number | undefined;
} | {
    ok: false;
    error: InvalidMessageError;
};
export type Path = (string | number)[];
/** A Date or a bigint that was written as a string, where the schema declares no such type. */
export type Stray = [type: 'date' | 'bigint', path: Path];
/** With `asJob`, the module also leaves the texts that say which job the message is. */
export declare function consumeBody(body: MessageBody, binding: Binding, withStack?: boolean, asJob?: boolean): CheckResult<unknown>;
/** Reads the whole value first, and only then enters the module. So does `publishValue`. */
export declare function consumeValue(value: unknown, binding: Binding): CheckResult<unknown>;
/** `whileAtHand` is called while the module still has the value, whatever its verdict. */
export declare function publishValue(value: unknown, binding: Binding, whileAtHand?: (core: Core, isAccepted: boolean) => void): CheckResult<Buffer>;
/** Those of the value that has just been accepted, if it has any. */
export declare function takeStrays(binding: Binding): Stray[] | undefined;
