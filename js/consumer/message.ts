// Reads a delivery: whether its message is valid, which job it is, and who its subject is.

import { bytesOf } from '../boundary/body.js';
import { bindingOf } from '../boundary/contract/contract.js';
import { type Envelope, openLayers } from '../boundary/envelope.js';
import { AsynchronousSchemaError, issueDetails } from '../boundary/errors.js';
import {
  type DecodedJob,
  decodeJob,
  type Identity,
  identifyUnchecked,
  NO_IDENTITY,
} from '../boundary/identity.js';
import { type Contract, InvalidMessageError } from '../index.js';
import { sha256 } from '../sha256.js';
import { asLabel } from '../store/audit.js';
import {
  type DeadLetterInput,
  type LetterAddresses,
  MAX_KEPT_BYTES,
  type MessageFacts,
} from '../store/commands.js';
import {
  KeyError,
  keyOf,
  keyOfRefused,
  keyToCarry,
  occurrenceOf,
  spelledKeyOf,
} from '../store/job-key.js';
import { contentHashOfRefused, letterHash, subjectHash } from '../store/keys.js';
import type { Delivery } from '../transport/delivery.js';
import { epochMsOf } from './broker-time.js';
import type { ConsumerSettings } from './options.js';

/** A delivery that has not yet been checked against its contract. */
export interface Received {
  /** The body exactly as the broker delivered it. */
  readonly body: Buffer;
  readonly brokerType: string | undefined;
  /** The message itself, once any pointer has been followed and any envelope removed. */
  readonly inner: Buffer;
  readonly delivery: Delivery;
  /** The name of the router that the delivery came through. */
  readonly router?: string | undefined;
  /**
   * Set by a router. True if any route's `key` function reads the delivery, so that equal bodies
   * may be different jobs.
   */
  readonly mayBeKeyedById?: boolean | undefined;
  /** Set if the message is refused before it is checked against a contract. */
  readonly refusal?: Refusal | undefined;
}

export interface Refusal extends Pick<DeadLetterInput, 'issues' | 'hint'> {
  readonly reason: string;
  readonly error: unknown;
  /**
   * Set if the message is not at fault. It is then deferred for this long, and not dead-lettered.
   */
  readonly deferMs?: number;
  /** For a pointer that leads nowhere, the tombstone that erasing its object would have left. */
  readonly tombstone?: string | undefined;
}

interface Read {
  readonly facts: MessageFacts;
  readonly delivery: Delivery;
  readonly letter: DeadLetterInput;
  readonly letters: LetterAddresses;
}

export interface ValidMessage extends Read {
  readonly refusal?: undefined;
  readonly facts: MessageFacts & { readonly key: string };
  readonly job: unknown;
  readonly contentHash: string;
  readonly comparableHash: string;
  readonly lacksVersion: boolean;
  /**
   * Keys and comparisons treat a date as its instant. Records from before 0.3.0 hashed dates as
   * they were spelled. These two members hold the spelled forms, if those differ.
   */
  readonly asSpelled?: Read | undefined;
  readonly spelledComparableHash?: string | undefined;
}

export interface RefusedMessage extends Read {
  readonly refusal: Refusal;
  /** Set if the message has a key. */
  readonly contentHash?: string | undefined;
}

export type ReadMessage = ValidMessage | RefusedMessage;

/** Removes the envelope. A type or an id in the envelope replaces the one from the broker. */
export function openEnvelope(received: Received, envelope: Envelope | undefined): Received {
  if (envelope === undefined || received.refusal) return received;
  const { delivery } = received;
  try {
    const { body, type = delivery.type, id, sender } = openLayers(received.inner, envelope);
    const ids =
      id === undefined ? {} : { messageId: id, publishId: eventIdOf([id, sender], body, delivery) };
    return { ...received, inner: body, delivery: { ...delivery, type, ...ids } };
  } catch (error) {
    return { ...received, refusal: refusalOf(error) };
  }
}

/**
 * Identifies an event, which keeps its id when it is delivered twice. Two senders may choose the
 * same id, and most envelopes do not name theirs, so the body counts too. A corrected event carries
 * its original's identity. That is kept, or a topic's other readers would run the event again.
 */
function eventIdOf(idAndSender: unknown[], body: Buffer, { publishId }: Delivery): string {
  const prefix = sha256(JSON.stringify(idAndSender)).slice(0, 32);
  return String(publishId).startsWith(prefix)
    ? String(publishId)
    : prefix + sha256(body).slice(0, 32);
}

export function readMessage(received: Received, settings: ConsumerSettings): ReadMessage {
  const { contract } = settings;
  const { inner: body, delivery } = received;
  let { refusal } = received;
  let identity: Identity | undefined;
  try {
    const decoded = refusal ? undefined : decodeJob(body, contract);
    identity = decoded?.identity;
    if (decoded?.ok === false) throw decoded.error;
    if (decoded) return validMessage(received, settings, decoded);
  } catch (error) {
    if (error instanceof AsynchronousSchemaError) throw error;
    refusal = refusalOf(error);
  }
  identity ??= identifyUnchecked(body, contract);
  const key = keyOfRefused(delivery, settings, { body, contract, identity });
  return Object.assign(describe(received, settings, identity, key), {
    refusal: refusal as Refusal,
    contentHash: key === undefined ? undefined : contentHashOfRefused(body, contract),
  });
}

function validMessage(
  received: Received,
  settings: ConsumerSettings,
  decoded: DecodedJob,
): ValidMessage {
  const { inner: body, delivery } = received;
  const { identity, content, comparable, spelledComparable } = decoded;
  const key = keyOf(delivery, settings, { body, contract: settings.contract, identity });
  const contentHash = sha256(content);
  const read = describe(received, settings, identity, key) as Pick<ValidMessage, keyof Read>;
  const spelledKey = spelledKeyOf(delivery, settings, identity);
  return Object.assign(read, {
    job: decoded.value,
    contentHash,
    comparableHash: comparable === content ? contentHash : sha256(comparable),
    // Only ignored fields and a default version make these two texts differ.
    lacksVersion:
      spelledComparable !== content &&
      !bindingOf(settings.contract).settings.conflictIgnores?.length,
    asSpelled: spelledKey ? describe(received, settings, identity, spelledKey) : undefined,
    spelledComparableHash: spelledComparable === comparable ? undefined : sha256(spelledComparable),
  });
}

/**
 * Returns the message as its handler has edited it, if that is still valid and has the same key.
 */
export function readEdited(
  read: ValidMessage,
  settings: ConsumerSettings,
): ValidMessage | undefined {
  const { delivery, letter, facts } = read;
  const body = bytesOf(delivery.control?.savedBody ?? '');
  if (body.length === 0) return undefined;
  const outer = {
    body,
    inner: body,
    delivery,
    brokerType: letter.resend?.type,
    router: letter.router,
  };
  const edited = readMessage(openEnvelope(outer, settings.envelope), settings);
  const isEdit = !edited.refusal && edited.contentHash !== read.contentHash;
  return isEdit && edited.facts.key === facts.key ? edited : undefined;
}

/**
 * Reads a message that matches no route, and so has no job. Its subject is looked for under each of
 * `contracts`, so that erasure can find its dead letter.
 */
export function readUnrouted(
  received: Received & { readonly refusal: Refusal },
  settings: ConsumerSettings,
  contracts: readonly Contract[],
): RefusedMessage {
  const subjects = contracts.flatMap(
    (contract) => identifyUnchecked(received.inner, contract).subjects,
  );
  const read = describe(received, settings, { ...NO_IDENTITY, subjects }, undefined);
  return { ...read, refusal: received.refusal };
}

export function refusalOf(error: unknown): Refusal {
  if (error instanceof KeyError) return { reason: 'INVALID_KEY', error };
  // A body that makes the decoder throw would do so on every redelivery, so it is refused too.
  if (!(error instanceof InvalidMessageError)) return { reason: 'DECODE_FAILED', error };
  const issues = issueDetails(error).map(({ maskedPath, offset }, i) => ({
    path: maskedPath,
    keyword: error.issues[i].keyword,
    offset,
  }));
  return { reason: error.code, error, issues, hint: error.hint };
}

function describe(
  { body, brokerType, delivery, router, mayBeKeyedById, refusal }: Received,
  { name, key: keyOption, contract }: ConsumerSettings,
  { version, subjects, identifiers }: Identity,
  key: string | undefined,
): Read {
  // A router's own dead letter has no job key, so only its hash can tell equal bodies apart.
  const isRouted = mayBeKeyedById !== undefined;
  const occurrence = occurrenceOf(delivery);
  const isFromBody =
    !keyOption && contract.idempotencyKey && !occurrence && delivery.jobKey === undefined;
  const carriedJobKey = key && !isFromBody ? keyToCarry(key, name) : undefined;
  const carriedWithoutKey = occurrence ?? (key ? undefined : delivery.jobKey);
  const carried = carriedJobKey ?? carriedWithoutKey;
  const bodyHash = sha256(body);
  const hashes = [letterHash(bodyHash, brokerType, carried)];
  if (carriedJobKey) hashes.push(letterHash(bodyHash, brokerType, carriedWithoutKey));
  const { publishId } = delivery;
  for (const id of [mayBeKeyedById ? delivery.messageId : undefined, isRouted && publishId]) {
    if (!id) continue;
    const byId = letterHash(bodyHash, brokerType, `${carriedWithoutKey} ${id}`);
    if (router === undefined) hashes.unshift(byId);
    else hashes.push(byId);
  }
  // A letter can resume one message, so each that a parent awaits has a letter of its own.
  const { control } = delivery;
  if (control?.isAwaited) hashes.unshift(letterHash(bodyHash, brokerType, control.identity));
  // The first release stored a dead letter under the hash of its body alone.
  if (hashes[0] !== bodyHash) hashes.push(bodyHash);
  const publishedAt = epochMsOf(delivery.publishedAt) ?? epochMsOf(delivery.enqueuedAt);
  return {
    facts: {
      consumer: name,
      key,
      subjectHashes: (subjects.length > 1 ? [...new Set(subjects.map(String))] : subjects).map(
        subjectHash,
      ),
      identifiers,
      version,
      bytes: body.length,
      messageId: delivery.messageId?.toString(),
      publishedAt,
      objectTombstone: refusal?.tombstone,
    },
    delivery,
    letter: {
      body: body.length > MAX_KEPT_BYTES ? body.subarray(0, MAX_KEPT_BYTES) : body,
      jobType: asLabel(delivery.type?.toString()),
      router,
      resend: {
        type: brokerType,
        jobKey: carried,
        redriveOptions: delivery.redriveOptions,
        publishedAt,
        publishId,
      },
    },
    letters: { consumers: router === undefined ? [name] : [name, router], hashes },
  };
}
