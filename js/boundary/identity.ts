// Which job a message is, and whose, as src/contract/identity.rs has read it from the wire.

import { bytesOf } from './body.js';
import { asBytes, type CheckResult, consumeBody, publishValue } from './codec/checks.js';
import { bindingOf, type ContractBinding } from './contract/contract.js';
import type { Contract } from './contract/contract-types.js';
import { textOfNative } from './contract/conversion.js';
import { keyFields, readField, subjectField } from './contract/fields.js';
import type { InvalidMessageError } from './errors.js';
import { coreFor, withCore } from './wasm/core.js';
import type { ModuleMemory } from './wasm/memory.js';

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

export const NO_IDENTITY: Identity = { key: [], missing: [], subjects: [], identifiers: {} };

/** The highest `maxBytes`. A larger body is not searched for whose it is. */
const MAX_IDENTIFIED_BYTES = 16 * 1024 * 1024;

export function decodeJob(body: Uint8Array, contract: Contract): DecodedJob | RefusedJob {
  const binding = bindingOf(contract);
  const wire = consumeBody(body, binding, true, true);
  // A body that is too large is not copied in, and so leaves the last message's texts.
  const isAtHand = body.length <= contract.maxBytes;
  const { memory } = coreFor(binding);
  const identity = (isAtHand && readIdentity(memory)) || identifyUnchecked(body, contract);
  if (!wire.ok)
    return { ...((binding.conversion?.afterDecode(wire) ?? wire) as typeof wire), identity };
  const texts = copyTexts(memory);
  const decoded = binding.conversion?.afterDecode(wire) ?? wire;
  if (!decoded.ok) return { ...decoded, identity };
  const { value } = decoded;
  return { ok: true, value, identity: withSubjectSeen(identity, value, binding), ...texts };
}

/** Erasure and a job's history must know whose a body is, whatever is wrong with it. */
export function identifyUnchecked(body: Uint8Array, contract: Contract): Identity {
  if (body.length > MAX_IDENTIFIED_BYTES) return NO_IDENTITY;
  const binding = bindingOf(contract);
  return withCore(binding, ({ api, memory }) => {
    api.identify_unscanned(binding.slot, body);
    return readIdentity(memory) ?? NO_IDENTITY;
  });
}

/** As `tryEncodeForPublish`. A command that is refused may lack any part of its identity. */
export function encodeJob(
  command: unknown,
  contract: Contract,
): { readonly encoded: CheckResult<Buffer>; readonly identity: Identity } {
  const binding = bindingOf(contract);
  let identity = NO_IDENTITY;
  const wire = publishValue(command, binding, asBytes, ({ api, memory }, isAccepted) => {
    api.identify_value(binding.slot, isAccepted);
    identity = readIdentity(memory) ?? NO_IDENTITY;
  });
  return { encoded: binding.conversion?.afterEncode(wire) ?? wire, identity };
}

/** Whether any of its versions has one. */
export function hasSubject(contract: Contract): boolean {
  return bindingOf(contract).settings.subject !== undefined;
}

/** Whether the contract has an idempotency key, and the message all of its fields. */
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

/** An operator knows a subject as the handler saw it, such as an address in lower case. */
function withSubjectSeen(identity: Identity, value: unknown, binding: ContractBinding): Identity {
  const { conversion, settings } = binding;
  const field = conversion && subjectField(settings, conversion.versionReached(identity.version));
  const found = field === undefined ? undefined : readField(value, field);
  const seen = typeof found === 'string' || typeof found === 'number' ? found : textOfNative(found);
  const isKnown = seen === undefined || String(seen) === String(identity.subjects[0]);
  return isKnown ? identity : { ...identity, subjects: [...identity.subjects, seen] };
}
