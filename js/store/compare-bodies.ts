// Checks that a corrected body is still the same job, for the same subject.

import { isDeepStrictEqual } from 'node:util';
import { bindingOf } from '../boundary/contract/contract.js';
import { keyFields, subjectField } from '../boundary/contract/fields.js';
import type { Envelope } from '../boundary/envelope.js';
import { unwrapEnvelope } from '../boundary/envelope.js';
import { type DecodedJob, decodeJob, type Identity } from '../boundary/identity.js';
import type { Contract } from '../index.js';
import type { Delivery } from '../transport/delivery.js';
import type { KeyRule } from './job-key.js';
import { keyOf, spelledKeyOf } from './job-key.js';
import { contentHashOfRefused, subjectHash } from './keys.js';

interface ForbiddenChange {
  readonly code: 'KEY_CHANGED' | 'SUBJECT_CHANGED';
  readonly message: string;
}

interface BodyReading {
  readonly body: Buffer;
  readonly identity: Identity;
  readonly delivery: Delivery;
}

/** What the store knows of the original. It holds even if today's contract cannot read that body. */
interface KnownToStore {
  readonly hasRun: boolean;
  readonly subjectHashes: readonly string[];
}

interface Original extends BodyReading, KnownToStore {
  /** Whether a correction may change this field, or fill it in if it is missing. */
  mayChange(field: string): boolean;
}

export interface BodyComparison {
  readonly job: DecodedJob;
  readonly key: string;
  /** The key with its dates as they are spelled, if that differs. Older jobs have that key. */
  readonly spelledKey: string | undefined;
  readonly change: ForbiddenChange | undefined;
  readonly notCompared: string[];
  /** Whether the original has none of those fields at all, not even with a wrong value. */
  readonly lacksIdentity: boolean;
  readonly originalHash: string;
}

/**
 * Throws if the contract refuses `corrected`. A key or subject field may change only where it is
 * missing or at fault, and never once the job has run.
 */
export function compareBodies(
  original: Buffer,
  corrected: Buffer,
  route: Route,
  outer: Delivery,
  recorded: KnownToStore,
): BodyComparison {
  const { body, delivery } = unwrapBody(corrected, route, outer);
  const job = decodeJob(body, route.contract);
  if (!job.ok) throw job.error;
  const after = { body, identity: job.identity, delivery };
  const key = keyOf(delivery, route, { ...after, contract: route.contract });
  const before = readOriginal(original, route, outer, recorded);
  const keyChange = (route.key ? changeInKeyFunction : changeInKeyFields)(before, after, route);
  const change = keyChange ?? changeInSubject(before, after, route);
  const fields = identityFields(before, route);
  const lacksKey = route.key && !keyByFunction(before, route);
  const notCompared = [...(lacksKey ? ['key'] : []), ...fields.filter(before.mayChange)];
  const lacksIdentity =
    fields.length > 0 && fields.every((it) => before.identity.missing.includes(it));
  const originalHash = contentHashOfRefused(before.body, route.contract);
  const spelledKey = spelledKeyOf(delivery, route, job.identity);
  return { job, key, spelledKey, change, notCompared, lacksIdentity, originalHash };
}

/** Lists the fields that hold the original's key and subject. */
function identityFields({ identity: { version } }: Original, route: Route): string[] {
  const { settings } = bindingOf(route.contract);
  const fieldsOfKey = route.key ? [] : (keyFields(settings, version) ?? []);
  return [...new Set([...fieldsOfKey, subjectField(settings, version) ?? []].flat())];
}

function keyByFunction({ delivery, ...message }: BodyReading, route: Route): string | undefined {
  const { contract } = route;
  return unlessUnreadable(() =>
    keyOf({ ...delivery, jobKey: undefined }, route, { ...message, contract }),
  );
}

function unwrapBody(bytes: Buffer, { envelope }: Route, outer: Delivery) {
  const { body, type = outer.type, id = outer.messageId } = unwrapEnvelope(bytes, envelope);
  return { body, delivery: { ...outer, type, messageId: id } };
}

function unlessUnreadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
}

function readOriginal(
  bytes: Buffer,
  route: Route,
  outer: Delivery,
  recorded: KnownToStore,
): Original {
  // The original may have been refused because it came without its envelope.
  const { body = bytes, delivery = outer } =
    unlessUnreadable(() => unwrapBody(bytes, route, outer)) ?? {};
  const decoded = decodeJob(body, route.contract);
  const faults = decoded.ok ? [] : decoded.error.issues.map(({ path }) => `${path}/`);
  function mayChange(field: string): boolean {
    const pointer = field.startsWith('/')
      ? field
      : `/${field.replaceAll('~', '~0').replaceAll('/', '~1')}`;
    const isAtFault = faults.some((path) => path.startsWith(`${pointer}/`));
    return !recorded.hasRun && (isAtFault || decoded.identity.missing.includes(field));
  }
  return { body, identity: decoded.identity, delivery, mayChange, ...recorded };
}

function changeInKeyFields(
  before: Original,
  after: BodyReading,
  route: Route,
): ForbiddenChange | undefined {
  const { version, key } = before.identity;
  const changed = keyFields(bindingOf(route.contract).settings, version)?.find((field, at) => {
    // A refused message's dates are not normalized, so compare with both forms of the new key.
    const spellings = [after.identity.key, after.identity.spelledKey ?? after.identity.key];
    const isKept = spellings.some((values) => isDeepStrictEqual(values[at], key[at]));
    // The key of a job that has run is known without its fields, and the caller compares that.
    return !isKept && !before.mayChange(field) && !before.identity.missing.includes(field);
  });
  if (changed === undefined) return undefined;
  return { code: 'KEY_CHANGED', message: `${changed} is part of the job's key, and must stay.` };
}

/**
 * We cannot know which fields a `key` function reads. So if the function can make a key from the
 * original, it must make the same key from the correction.
 */
function changeInKeyFunction(
  before: BodyReading,
  after: BodyReading,
  route: Route,
): ForbiddenChange | undefined {
  const [first, second] = [before, after].map((reading) => keyByFunction(reading, route));
  if (!first || second === first) return undefined;
  return {
    code: 'KEY_CHANGED',
    message: "The correction changes what the consumer's `key` function returns.",
  };
}

function changeInSubject(
  before: Original,
  after: BodyReading,
  route: Route,
): ForbiddenChange | undefined {
  const { version, subjects } = before.identity;
  const field = subjectField(bindingOf(route.contract).settings, version);
  const [subject] = after.identity.subjects;
  const known = [...subjects.map(subjectHash), ...before.subjectHashes];
  const isKept = subject === undefined ? known.length === 0 : known.includes(subjectHash(subject));
  if (field === undefined || isKept || before.mayChange(field)) return undefined;
  return { code: 'SUBJECT_CHANGED', message: `${field} is the job's subject, and must stay.` };
}

/** How the consumer that receives a message unwraps, validates and keys it. */
export interface Route extends KeyRule {
  readonly contract: Contract;
  readonly envelope: Envelope;
}
