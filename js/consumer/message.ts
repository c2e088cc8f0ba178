import { isAnyArrayBuffer, isUint8Array } from 'node:util/types';
import { anyJson } from '../boundary/built-in.js';
import { issueDetails } from '../boundary/errors.js';
import {
  type Contract,
  decodeForConsume,
  InvalidMessageError,
  type MessageBody,
  tryDecodeForConsume,
} from '../index.js';
import type { Identifiers } from './audit.js';
import { canonicalHash, jobKey, subjectHash } from './keys.js';
import type { DeadLetterIssue } from './records.js';

interface Facts {
  readonly body: Buffer;
  readonly key: Buffer | undefined;
  readonly version: number | undefined;
  readonly identifiers: Identifiers;
  readonly subjectHash: Buffer | undefined;
}

export interface ValidMessage extends Facts {
  readonly refusal?: undefined;
  readonly key: Buffer;
  readonly job: unknown;
  readonly contentHash: Buffer;
}

export interface RefusedMessage extends Facts {
  readonly refusal: {
    readonly reason: string;
    readonly error: unknown;
    readonly issues?: DeadLetterIssue[];
    readonly hint?: string | undefined;
  };
}

export type Message = ValidMessage | RefusedMessage;
type Fields = Record<string, unknown>;

const MAX_IDENTIFIER_LENGTH = 256;

/**
 * A copy of the body, since the caller may reuse its buffer while the job runs. Undefined for what
 * is no body at all, such as an object that is already parsed.
 */
export function bytesOf(body: MessageBody | null | undefined): Buffer | undefined {
  if (body === null || body === undefined) return Buffer.alloc(0);
  if (typeof body === 'string') return encodeText(body);
  if (isAnyArrayBuffer(body)) return Buffer.from(new Uint8Array(body));
  return isUint8Array(body) ? Buffer.from(body) : undefined;
}

/** Keeps a lone surrogate as its three invalid bytes. Buffer.from would repair it to U+FFFD. */
function encodeText(text: string): Buffer {
  const bytes = Buffer.from(text);
  let [index, offset] = [0, 0];
  for (const match of text.matchAll(/\p{Cs}/gu)) {
    offset += Buffer.byteLength(text.slice(index, match.index));
    index = match.index;
    const unit = text.charCodeAt(index);
    bytes.set([0xed, 0x80 | ((unit >> 6) & 0x3f), 0x80 | (unit & 0x3f)], offset);
  }
  return bytes;
}

export function readMessage(body: Buffer, consumer: string, contract: Contract<unknown>): Message {
  try {
    const decoded = tryDecodeForConsume(body, contract);
    if (!decoded.ok) throw decoded.error;
    const { key, identifiers, subjectHash } = identify(decoded.value, consumer, contract);
    if (!key) throw new TypeError('The message lacks a field of its idempotency key.');
    const { value: job, version } = decoded;
    return { body, key, version, identifiers, subjectHash, job, contentHash: canonicalHash(job) };
  } catch (error) {
    return { body, ...salvage(body, consumer, contract), refusal: describeRefusal(error) };
  }
}

/** Whose a refused message is, if it is JSON at all: erasure and a job's history need to know. */
function salvage(body: Buffer, consumer: string, contract: Contract<unknown>) {
  try {
    const fields: Fields = Object(decodeForConsume(body, anyJson));
    return { ...identify(fields, consumer, contract), version: statedVersion(fields, contract) };
  } catch {
    return { key: undefined, version: undefined, identifiers: {}, subjectHash: undefined };
  }
}

function statedVersion(fields: Fields, contract: Contract<unknown>): number | undefined {
  if (Object.keys(contract.versions).length === 0) return undefined;
  const version = own(fields, contract.versionField) ?? contract.defaultVersion;
  return Number.isSafeInteger(version) ? (version as number) : undefined;
}

function identify(value: unknown, consumer: string, contract: Contract<unknown>) {
  const fields: Fields = Object(value);
  const { idempotencyKey = [], auditFields, subject } = contract;
  const keyValues = idempotencyKey.map((name) => own(fields, name));
  const owner = subject === undefined ? undefined : own(fields, subject);
  const identifiers = [...idempotencyKey, ...auditFields].flatMap((name) => {
    const field = own(fields, name);
    if (field === undefined || typeof field === 'object') return [];
    return [[name, typeof field === 'string' ? field.slice(0, MAX_IDENTIFIER_LENGTH) : field]];
  });
  return {
    key: keyValues.includes(undefined) ? undefined : jobKey(consumer, keyValues),
    identifiers: Object.freeze(Object.fromEntries(identifiers)) as Identifiers,
    subjectHash:
      typeof owner === 'string' || typeof owner === 'number' ? subjectHash(owner) : undefined,
  };
}

function own(fields: Fields, name: string): unknown {
  return Object.hasOwn(fields, name) ? fields[name] : undefined;
}

function describeRefusal(error: unknown): RefusedMessage['refusal'] {
  // Bytes that break the decoder would do so on every redelivery.
  if (!(error instanceof InvalidMessageError)) return { reason: 'DECODE_FAILED', error };
  const issues = issueDetails(error).map(({ maskedPath, offset }, i) => ({
    path: maskedPath,
    keyword: error.issues[i].keyword,
    offset,
  }));
  return { reason: error.code, error, issues, hint: error.hint };
}
