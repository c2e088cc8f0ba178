// Reads a delivery: whether its message is valid, which job it is, and whose.
import { bytesOf } from '../boundary/body.js';
import { type Envelope, unwrapEnvelope } from '../boundary/envelope.js';
import { AsynchronousSchemaError, issueDetails } from '../boundary/errors.js';
import {
  type DecodedJob,
  decodeJob,
  type Identity,
  identifyUnchecked,
  NO_IDENTITY,
} from '../boundary/identity.js';
import { type Contract, InvalidMessageError } from '../index.js';
import { asLabel } from '../store/audit.js';
import {
  type DeadLetterInput,
  type LetterAddresses,
  MAX_KEPT_BYTES,
  type MessageFacts,
} from '../store/commands.js';
import { KeyError, keyOf, keyToCarry, occurrenceOf, spelledKeyOf } from '../store/job-key.js';
import { letterHash, sha256, subjectHash } from '../store/keys.js';
import type { Delivery } from '../transport/delivery.js';
import type { ConsumerSettings } from './options.js';

/** A delivery on its way in. */
export interface Received {
  /** As the broker had it. */
  readonly body: Buffer;
  readonly brokerType: string | undefined;
  /** The message itself, and the delivery, once any envelope is off. */
  readonly inner: Buffer;
  readonly delivery: Delivery;
  /** The name of the router that it came through. */
  readonly router?: string | undefined;
  /** Set by a router: whether a route's `key` reads deliveries, so that equal bodies may be different jobs. */
  readonly mayBeKeyedById?: boolean | undefined;
  /** Set if it is refused before any contract has seen it. */
  readonly refusal?: Refusal | undefined;
}

export interface Refusal extends Pick<DeadLetterInput, 'issues' | 'hint'> {
  readonly reason: string;
  readonly error: unknown;
  /** Set if the fault is not the message's, which is then deferred for this long. */
  readonly deferMs?: number;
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
  /**
   * In a key, and in comparing copies, a date counts as its instant. Stores also hold hashes of
   * dates as they were spelled. These two go by those hashes, where they differ.
   */
  readonly asSpelled?: Read | undefined;
  readonly spelledComparableHash?: string | undefined;
}

export interface RefusedMessage extends Read {
  readonly refusal: Refusal;
}

export type ReadMessage = ValidMessage | RefusedMessage;

/** What the envelope says of the message's type and id stands in for what the broker says. */
export function openEnvelope(received: Received, envelope: Envelope | undefined): Received {
  if (envelope === undefined || received.refusal) return received;
  const { delivery } = received;
  try {
    const { body, type = delivery.type, id } = unwrapEnvelope(received.inner, envelope);
    // An event that is delivered twice keeps its id, but two senders may choose the same one.
    const ids = id === undefined ? {} : { messageId: id, publishId: sha256(id + sha256(body)) };
    return { ...received, inner: body, delivery: { ...delivery, type, ...ids } };
  } catch (error) {
    return { ...received, refusal: refusalOf(error) };
  }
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
  let key: string | undefined;
  try {
    key = keyOf(delivery, settings, { body, contract, identity });
  } catch {
    // A part of the key is missing, or is the very thing that was refused.
  }
  return { ...describe(received, settings, identity, key), refusal: refusal as Refusal };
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
    asSpelled: spelledKey ? describe(received, settings, identity, spelledKey) : undefined,
    spelledComparableHash: spelledComparable === comparable ? undefined : sha256(spelledComparable),
  });
}

/** The message as its handler has left it, if that is another valid message of the same job. */
export function readEdited(
  read: ValidMessage,
  settings: ConsumerSettings,
): ValidMessage | undefined {
  const { delivery, letter, facts } = read;
  const body = bytesOf(delivery.control?.currentBody() ?? '');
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

/** For a message that belongs to none of `contracts` in particular, and so to no job. */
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
  // Bytes that break the decoder would do so on every redelivery.
  if (!(error instanceof InvalidMessageError)) return { reason: 'DECODE_FAILED', error };
  const issues = issueDetails(error).map(({ maskedPath, offset }, i) => ({
    path: maskedPath,
    keyword: error.issues[i].keyword,
    offset,
  }));
  return { reason: error.code, error, issues, hint: error.hint };
}

function describe(
  { body, brokerType, delivery, router, mayBeKeyedById }: Received,
  { name, key: keyOption, contract }: ConsumerSettings,
  { version, subjects, identifiers }: Identity,
  key: string | undefined,
): Read {
  // A router's own letter has no key, so its hash alone tells two jobs with equal bodies apart.
  const isRouted = mayBeKeyedById !== undefined;
  const occurrence = occurrenceOf(delivery);
  const isFromBody =
    !keyOption && contract.idempotencyKey && !occurrence && delivery.jobKey === undefined;
  const keyedCarry = key && !isFromBody ? keyToCarry(key, name) : undefined;
  const keylessCarry = occurrence ?? (key ? undefined : delivery.jobKey);
  const carried = keyedCarry ?? keylessCarry;
  const bodyHash = sha256(body);
  const hashes = [letterHash(bodyHash, brokerType, carried)];
  if (keyedCarry) hashes.push(letterHash(bodyHash, brokerType, keylessCarry));
  const { publishId } = delivery;
  for (const id of [mayBeKeyedById ? delivery.messageId : undefined, isRouted && publishId]) {
    if (!id) continue;
    const byId = letterHash(bodyHash, brokerType, `${keylessCarry} ${id}`);
    if (router === undefined) hashes.unshift(byId);
    else hashes.push(byId);
  }
  // A letter of the first release has the body's hash alone.
  if (hashes[0] !== bodyHash) hashes.push(bodyHash);
  const publishedAt = Number(delivery.publishedAt ?? delivery.enqueuedAt) || undefined;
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
