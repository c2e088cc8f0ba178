// A message's identity says which job the message is, and whose data it holds.
// src/contract/identity.rs reads it from the message as it was sent.

import { bytesOf } from './body.js';
import { type CheckResult, consumeBody, publishValue, type ReadBody } from './codec/checks.js';
import { bindingOf, type ContractBinding } from './contract/contract.js';
import type { Contract } from './contract/contract-types.js';
import { textOfNative } from './contract/conversion.js';
import { keyFields, readField, subjectField } from './contract/fields.js';
import type { InvalidMessageError } from './errors.js';
import { coreFor, withCore } from './wasm/core.js';
import type { ModuleMemory } from './wasm/memory.js';

/**
 * The values of the contract's key fields and audit fields, by field name. Strings are cut at 256
 * characters.
 */
export type Identifiers = Readonly<Record<string, string | number | boolean>>;

export interface Identity {
  readonly version?: number | undefined;
  /** The values of the idempotency key, with null for one that is missing. */
  readonly key: readonly unknown[];
  /**
   * The key with each date as the sender wrote it. It is set only if a date is in an unusual form.
   */
  readonly spelledKey?: readonly unknown[] | undefined;
  /** The names of any key fields or subject field that the message lacks. */
  readonly missing: readonly string[];
  /**
   * The subject as it was sent, followed by the subject as the handler sees it, if that differs.
   */
  readonly subjects: readonly (string | number)[];
  readonly identifiers: Identifiers;
}

export interface DecodedJob {
  readonly ok: true;
  /** What decode returns. */
  readonly value: unknown;
  readonly identity: Identity;
  /**
   * The canonical JSON. It shares one Buffer with the next two members if their text is the same.
   */
  readonly content: Buffer;
  /**
   * The text by which copies of a job are compared. It omits the `conflictIgnores` fields, fills in
   * `defaultVersion`, and writes dates as instants.
   */
  readonly comparable: Buffer;
  /** Like `comparable`, but with each date as the sender wrote it. */
  readonly spelledComparable: Buffer;
}

export interface RefusedJob {
  readonly ok: false;
  readonly error: InvalidMessageError;
  /** The message's version may itself be wrong, so this holds the subject under every version. */
  readonly identity: Identity;
}

export const NO_IDENTITY: Identity = { key: [], missing: [], subjects: [], identifiers: {} };

/** The highest `maxBytes`. A larger body is not searched for its identity. */
const MAX_IDENTIFIED_BYTES = 16 * 1024 * 1024;

export function decodeJob(body: Uint8Array, contract: Contract): DecodedJob | RefusedJob {
  const binding = bindingOf(contract);
  const wire = consumeBody(body, binding, false, true);
  // An oversized body is not copied in, so memory may still hold the previous message's identity.
  const isInMemory = body.length <= contract.maxBytes;
  const { memory } = coreFor(binding);
  const identity = (isInMemory && readIdentity(memory)) || identifyUnchecked(body, contract);
  if (!wire.ok)
    return { ...((binding.conversion?.afterDecode(wire) ?? wire) as typeof wire), identity };
  const texts = copyTexts(memory);
  const decoded = binding.conversion?.afterDecode(wire) ?? wire;
  if (!decoded.ok) return { ...decoded, identity };
  const { value } = decoded;
  return { ok: true, value, identity: withSubjectSeen(identity, value, binding), ...texts };
}

/**
 * Reads the identity of a body that may be invalid. Erasure and a job's history need to know the
 * subject of every body, whatever is wrong with it.
 */
export function identifyUnchecked(body: Uint8Array, contract: Contract): Identity {
  if (body.length > MAX_IDENTIFIED_BYTES) return NO_IDENTITY;
  const binding = bindingOf(contract);
  return withCore(binding, ({ api, memory }) => {
    api.identify_unscanned(binding.slot, body);
    return readIdentity(memory) ?? NO_IDENTITY;
  });
}

/**
 * Like `tryEncodeForPublish`, but also returns the identity, which may be partial after a refusal.
 */
export function encodeJob<Body extends Buffer | string>(
  command: unknown,
  contract: Contract,
  readBody: ReadBody<Body>,
): { readonly encoded: CheckResult<Body>; readonly identity: Identity } {
  const binding = bindingOf(contract);
  let identity = NO_IDENTITY;
  const wire = publishValue(command, binding, readBody, ({ api, memory }, isAccepted) => {
    api.identify_value(binding.slot, isAccepted);
    identity = readIdentity(memory) ?? NO_IDENTITY;
  });
  const encoded = binding.conversion?.afterEncode(wire, (received) => {
    identity = withSubjectSeen(identity, received, binding);
  });
  return { encoded: encoded ?? wire, identity };
}

/** Whether the contract names a subject field for any of its versions. */
export function hasSubject(contract: Contract): boolean {
  return bindingOf(contract).settings.subject !== undefined;
}

/** Whether the contract has an idempotency key, and the message has all of the key's fields. */
export function hasWholeKey({ key, missing, version }: Identity, contract: Contract): boolean {
  if (missing.length === 0) return key.length > 0;
  const fields = keyFields(bindingOf(contract).settings, version);
  return fields?.every((field) => !missing.includes(field)) ?? false;
}

function readIdentity(memory: ModuleMemory): Identity | undefined {
  const [start, end] = memory.jobText('identity');
  return start === end ? undefined : JSON.parse(memory.text.utf8Slice(start, end));
}

function copyTexts(memory: ModuleMemory) {
  const copies = new Map<number, Buffer>();
  function copy(name: 'content' | 'comparable' | 'spelledComparable'): Buffer {
    const [start, end] = memory.jobText(name);
    if (!copies.has(start)) copies.set(start, bytesOf(memory.bytes.subarray(start, end)));
    return copies.get(start) as Buffer;
  }
  return {
    content: copy('content'),
    comparable: copy('comparable'),
    spelledComparable: copy('spelledComparable'),
  };
}

/**
 * Adds the subject as the handler sees it, such as an address that a transform has put in lower
 * case. That is the form in which an operator knows the subject.
 */
function withSubjectSeen(identity: Identity, value: unknown, binding: ContractBinding): Identity {
  const { conversion, settings } = binding;
  const field = conversion && subjectField(settings, conversion.versionReached(identity.version));
  const found = field === undefined ? undefined : readField(value, field);
  const seen = typeof found === 'string' || typeof found === 'number' ? found : textOfNative(found);
  const isKnown = seen === undefined || String(seen) === String(identity.subjects[0]);
  return isKnown ? identity : { ...identity, subjects: [...identity.subjects, seen] };
}
