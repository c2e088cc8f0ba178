// Works out which job a delivery belongs to. A consumer and a correction must get the same key.

import { anyPayload } from '../boundary/contract/built-in.js';
import { bindingOf } from '../boundary/contract/contract.js';
import { hasWholeKey, type Identity } from '../boundary/identity.js';
import type { Clock } from '../clock.js';
import { type Contract, decodeForConsume } from '../index.js';
import { sha256 } from '../sha256.js';
import type { Delivery } from '../transport/delivery.js';
import { jobKey } from './keys.js';

/** A consumer's `name` and `key` options. */
export interface KeyRule {
  readonly name: string;
  readonly key?: ((message: unknown, delivery: Delivery) => readonly unknown[]) | undefined;
}

export class KeyError extends TypeError {}

// A key that did not come from the body travels with a redrive as `jobKey`, in one of two forms.
/**
 * A job's key, followed by a short hash of its consumer's name. That mark lets another consumer of
 * the same message ignore the key, since each consumer has keys of its own.
 */
const CARRIED_KEY = /^([0-9a-f]{64})([0-9a-f]{16})$/;
/** The hash of an occurrence, for a message that was refused before it had a key. */
const CARRIED_OCCURRENCE = /^[0-9a-f]{64}$/;

/**
 * Caches each consumer's mark by name. A process has few consumers, so the cache needs no bound.
 */
const marks = new Map<string, string>();

function markOf(consumer: string): string {
  if (!marks.has(consumer)) marks.set(consumer, sha256(consumer).slice(0, 16));
  return marks.get(consumer) as string;
}

export function occurrenceOf({ occurrence, jobKey: carried }: Delivery): string | undefined {
  if (carried !== undefined && CARRIED_OCCURRENCE.test(carried)) return carried;
  return occurrence === undefined ? undefined : sha256(String(occurrence));
}

/** The `jobKey` that a redrive sends, for a key that did not come from the body. */
export function keyToCarry(key: string, consumer: string): string {
  return key + markOf(consumer);
}

function carriedKeyOf({ jobKey: carried = '' }: Delivery, consumer: string): string | undefined {
  const [, key, mark] = CARRIED_KEY.exec(carried) ?? [];
  return key && mark === markOf(consumer) ? key : undefined;
}

const ANONYMOUS = 'anonymous:';

/**
 * Makes an id for a message that came without one. A redelivery may get a different id, and would
 * then run as a separate job.
 */
export const anonymousId = (clock: Clock) => ANONYMOUS + clock.uuid();

export const isAnonymous = (publishId: string | undefined) => publishId?.startsWith(ANONYMOUS);

/**
 * Identifies one publish of a message. The enqueue time is included because a broker may reuse a
 * message id, as BullMQ does once a job is removed.
 */
export function publishIdOf(delivery: Delivery): string | undefined {
  const { publishId, messageId, enqueuedAt, destination, control } = delivery;
  if (publishId) return String(publishId);
  if ((messageId ?? '') === '') return undefined;
  if (delivery.hasUniqueId) return String(messageId);
  return sha256(control?.identity ?? JSON.stringify([destination, messageId, Number(enqueuedAt)]));
}

export function isKeyless({ key }: KeyRule, { idempotencyKey }: Contract): boolean {
  return !key && !idempotencyKey;
}

/** A redriven message is never anonymous, because every copy of it carries the job's key. */
export function runsAnonymously(delivery: Delivery, rule: KeyRule, contract: Contract): boolean {
  if (!isKeyless(rule, contract) || !isAnonymous(delivery.publishId)) return false;
  return carriedKeyOf(delivery, rule.name) === undefined;
}

/** A message without its envelope, and what its contract has read from it. */
export interface Keyed {
  readonly body: Uint8Array;
  readonly contract: Contract;
  readonly identity: Identity;
}

export function keyOf(delivery: Delivery, rule: KeyRule, message: Keyed): string {
  const key = keyIfWhole(delivery, rule, message);
  if (key === undefined) throw new KeyError('The message lacks a field of its idempotency key.');
  return key;
}

/** A missing field is no error here: in a storm of bad messages, one for each would be slow. */
function keyIfWhole(delivery: Delivery, rule: KeyRule, message: Keyed): string | undefined {
  const carried = carriedKeyOf(delivery, rule.name);
  if (carried) return carried;
  const { identity, contract } = message;
  if (isKeyless(rule, contract)) {
    const publishId = publishIdOf(delivery);
    if (publishId !== undefined) return hashed([publishId], delivery, rule);
    throw new KeyError('The job has no key, and its message has no id.');
  }
  if (!rule.key) {
    return hasWholeKey(identity, contract) ? hashed(identity.key, delivery, rule) : undefined;
  }
  try {
    // `key` gets the message as it was sent, so that changing a transform or an upgrade changes no
    // key.
    const values = rule.key(asSent(message), delivery);
    if (!Array.isArray(values) || values.length === 0)
      throw new TypeError('`key` did not return a non-empty array.');
    return hashed(values, delivery, rule);
  } catch (cause) {
    if (cause instanceof KeyError) throw cause;
    throw new KeyError('`key` must return one or more JSON values.', { cause });
  }
}

function asSent({ body, contract }: Keyed): unknown {
  if (bindingOf(contract).settings.bigIntegers) return decodeForConsume(body, anyPayload);
  return JSON.parse(new TextDecoder().decode(body));
}

/** The key of a refused message, or undefined if part of it is missing or invalid. */
export function keyOfRefused(delivery: Delivery, rule: KeyRule, message: Keyed) {
  try {
    return keyIfWhole(delivery, rule, message);
  } catch {
    return undefined;
  }
}

/**
 * The key that a release before 0.3.0 gave this job, which hashed dates as the message spelled
 * them. Undefined if that is the same as the current key.
 */
export function spelledKeyOf(delivery: Delivery, rule: KeyRule, { spelledKey, key }: Identity) {
  if (!spelledKey || rule.key || carriedKeyOf(delivery, rule.name)) return undefined;
  const isSame = JSON.stringify(spelledKey) === JSON.stringify(key);
  return isSame ? undefined : hashed(spelledKey, delivery, rule);
}

function hashed(values: readonly unknown[], delivery: Delivery, { name }: KeyRule): string {
  const occurrence = occurrenceOf(delivery);
  // Otherwise all messages with a blank key would be one job, and only the first would run.
  if (occurrence === undefined && values.every((value) => value === null || value === '')) {
    throw new KeyError("The job's key is null or empty, so it does not tell one job from another.");
  }
  return jobKey(name, values.concat(occurrence ?? []));
}
