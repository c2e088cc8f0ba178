// These hashes are stored, and step keys are sent to providers: they must never change.
import { anyJson, anyPayload } from '../boundary/contract/built-in.js';
import { type Contract, encodeForPublish, tryDecodeForConsume } from '../index.js';
import { sha256 } from '../sha256.js';
import type { OutgoingMessage } from '../transport/transport.js';

/** The value of a contract's `subject` field, such as a customer's id. */
export type Subject = string | number;

/** Equal JSON values have the same hash, however they were spelled. */
function canonicalHash(value: unknown): string {
  return sha256(encodeForPublish(value, anyJson));
}

export function jobKey(consumer: string, keyValues: readonly unknown[]): string {
  // A big integer counts as its digits, as it does in a contract's own key.
  return canonicalHash([
    consumer,
    ...keyValues.map((it) => (typeof it === 'bigint' ? String(it) : it)),
  ]);
}

/** The content hash that a message had while a contract still accepted it. */
export function contentHashOfRefused(body: Buffer, { maxBytes }: Contract): string {
  const read = body.length > maxBytes ? undefined : tryDecodeForConsume(body, anyPayload);
  return sha256(read?.ok ? encodeForPublish(read.value, anyPayload) : body);
}

/** The idempotency key that `ctx.once` hands to a provider: 64 hexadecimal digits. */
export function stepKey(job: string, step: string): string {
  return canonicalHash([job, step]);
}

/** The number 42 and the string "42" are the same subject, since an operator types both alike. */
export function subjectHash(subject: Subject): string {
  return sha256(String(subject));
}

/**
 * Validates and hashes a subject that a caller passed. A subject read from a message is not
 * validated.
 */
export function checkedSubjectHash(subject: Subject): string {
  if ((typeof subject === 'string' && subject !== '') || Number.isFinite(subject)) {
    return subjectHash(subject);
  }
  throw new TypeError('subject must be a non-empty string or a number.');
}

/**
 * The hash that records a subject's erasure. It differs from the subject's hash in other records,
 * so the two cannot be matched by comparing them.
 */
export function tombstoneOf(hashOfSubject: string): string {
  return sha256(`erased ${hashOfSubject}`);
}

/**
 * A dead letter is identified by this hash, its consumer and its reason. Equal bodies are different
 * messages if they have different types, or different keys that did not come from the body.
 */
export function letterHash(bodyHash: string, type?: string, carriedKey?: string): string {
  if (type === undefined && carriedKey === undefined) return bodyHash;
  return sha256(JSON.stringify([bodyHash, type, carriedKey]));
}

/** The hashes under which erasure is to find a stored copy of this message. */
export function ownersOf({ subject, subjectHashes }: OutgoingMessage): readonly string[] {
  return subjectHashes ?? (subject === undefined ? [] : [subjectHash(subject)]);
}
