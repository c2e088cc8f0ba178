// These hashes are stored, and step keys are sent to providers: they must never change.
import { createHash } from 'node:crypto';
import { anyJson } from '../boundary/contract/built-in.js';
import { encodeForPublish } from '../index.js';

export function sha256(bytes: Uint8Array | string): Buffer {
  return createHash('sha256').update(bytes).digest();
}

/** The same for equal JSON values, however they were spelled. */
export function canonicalHash(value: unknown): Buffer {
  return sha256(encodeForPublish(value, anyJson));
}

export function jobKey(consumer: string, keyValues: readonly unknown[]): Buffer {
  return canonicalHash([consumer, ...keyValues]);
}

/** The idempotency key that `ctx.once` hands to a provider: 64 hexadecimal digits. */
export function stepKey(job: Buffer, step: string): string {
  return canonicalHash([job.toString('hex'), step]).toString('hex');
}

/** A number and its digits are one subject, since an operator types both alike. */
export function subjectHash(subject: string | number): Buffer {
  return sha256(String(subject));
}
