// Finds the jobs that match an operator's search text, and lists the jobs that are waiting.
import { anyJson } from '../boundary/contract/built-in.js';
import { tryDecodeForConsume } from '../index.js';
import { checkName, optionalObject, optionalType, refuseUnknown, wholeNumber } from '../options.js';
import { type DeadLetter, describeLetter } from './dead-letters.js';
import { type Desk, inChunks } from './desk.js';
import { histories, type JobHistory } from './history.js';
import { jobKey, subjectHash, tombstoneOf } from './keys.js';
import type { JobRecord, LetterRecord } from './stored.js';
import { asInstant, keyReadings } from './wording.js';

/** Which page of jobs to return. */
export interface JobPageOptions {
  /** How many jobs to skip. Default 0. */
  readonly offset?: number | undefined;
  /** The most jobs to return. Default 25, at most 1,000. */
  readonly limit?: number | undefined;
}

/** The options of `store.search`. */
export interface SearchOptions extends JobPageOptions {
  /** Adds what each completed job's handler returned, which may hold personal data. Default false. */
  readonly result?: boolean | undefined;
}

/** The result of `store.search`. */
export interface SearchResult {
  /**
   * What the text matched, or undefined if it matched nothing. A `mention` is one value of a key,
   * an audit field or a message id.
   */
  readonly foundAs: 'subject' | 'key' | 'mention' | undefined;
  /**
   * One page of the jobs found. A subject's unfinished jobs come first, then those with an open
   * dead letter, then the rest. Within each of these, the newest come first.
   */
  readonly jobs: JobHistory[];
  /** How many jobs were found, on all pages together. */
  readonly total: number;
  /** The newest dead letters that belong to the subject, or that mention the text. */
  readonly deadLetters: DeadLetter[];
  /** How many of the subject's messages wait in an outbox. */
  readonly inOutbox: number;
  /** When the subject was last erased, if the store still has that on record. */
  readonly erasedAt?: Date;
}

/** Mentions are not indexed, so a store need search only this many of the newest jobs for one. */
export const JOBS_SEARCHED = 10_000;
const NEWEST_LETTERS = {
  state: 'any',
  isNewestFirst: true,
  after: undefined,
  limit: 1_000,
} as const;
const LETTERS_SHOWN = 25;
/** Each word that looks like a number doubles the keys to look up. */
const MOST_WORDS = 5;

/**
 * The forms that the text would take in the JSON of a job's identifiers, for a store that searches
 * that JSON as text.
 */
export function spellingsAsIdentifier(text: string): string[] {
  const values = keyReadings([text]).map(([value]) => JSON.stringify(value));
  return values.flatMap((json) => [`":${json},`, `":${json}}`]);
}

function pageOf(options: JobPageOptions, call: string) {
  const { offset = 0, limit = 25, ...rest } = options;
  refuseUnknown(rest, call);
  return { offset: wholeNumber(offset, 'offset', 0), limit: wholeNumber(limit, 'limit', 1, 1000) };
}

export async function search(
  desk: Desk,
  text: string,
  options: SearchOptions = {},
): Promise<SearchResult> {
  if (typeof text !== 'string' || text === '')
    throw new TypeError('search needs a non-empty string to look for.');
  optionalObject(options, "search's options", '{ limit: 50 }');
  const { result = false, ...paging } = options;
  optionalType(result, 'boolean', 'result');
  const { offset, limit } = pageOf(paging, 'search');
  const { adapter, ledger } = desk;
  const hash = subjectHash(text);
  const [ofSubject, ofKey, letters, { erasedAt }, inOutbox = 0] = await Promise.all([
    adapter.findJobs({ subjectHash: hash, limit: JOBS_SEARCHED }),
    keysNamedBy(desk, text),
    adapter.findLetters({ subjectHash: hash }, NEWEST_LETTERS),
    ledger.read({ tombstones: [tombstoneOf(hash)] }),
    adapter.outbox?.erase(hash, [], true),
  ]);
  const isSubject = ofSubject.length + letters.length + inOutbox > 0 || erasedAt !== undefined;
  let mentioning: string[] = [];
  if (!isSubject && ofKey.length === 0) {
    const mentionsText = ({ identifiers, messageId }: LetterRecord) =>
      [messageId ?? [], Object.values(identifiers)].flat().map(String).includes(text);
    mentioning = await adapter.findMentions(text, JOBS_SEARCHED);
    letters.push(...(await adapter.findLetters({}, NEWEST_LETTERS)).filter(mentionsText));
  }
  const keys = [...new Set([...ofKey, ...keysByUrgency(ofSubject, letters), ...mentioning])];
  const isMention = keys.length + letters.length > 0 ? 'mention' : undefined;
  return {
    foundAs: isSubject ? 'subject' : ofKey.length > 0 ? 'key' : isMention,
    jobs: await histories(desk, keys.slice(offset, offset + limit), result),
    total: keys.length,
    deadLetters: await inChunks(letters.slice(0, LETTERS_SHOWN), (it) => describeLetter(desk, it)),
    inOutbox,
    ...(erasedAt !== undefined && { erasedAt: new Date(erasedAt) }),
  };
}

/** A message that was only ever refused has no job record, and is known by its letter's key. */
function keysByUrgency(jobs: readonly JobRecord[], letters: readonly LetterRecord[]): string[] {
  const hasLetter = new Set(letters.map(({ state, jobKey }) => state === 'open' && jobKey));
  const all = [
    ...jobs.map(({ key, createdAt, state }) => {
      const isOver = state === 'completed' || state === 'dead-lettered' || state === 'erased';
      return { key, createdAt, rank: isOver ? (hasLetter.has(key) ? 1 : 2) : 0 };
    }),
    ...letters.flatMap(({ jobKey: key, createdAt, state }) =>
      key === undefined ? [] : { key, createdAt, rank: state === 'open' ? 1 : 2 },
    ),
  ];
  return all.sort((a, b) => a.rank - b.rank || b.createdAt - a.createdAt).map(({ key }) => key);
}

/** Returns the stored job keys that the text names, as a hashed key or as the values of a key. */
async function keysNamedBy(desk: Desk, text: string): Promise<string[]> {
  const json = tryDecodeForConsume(text, anyJson);
  const words = text.split(/,?\s+/);
  const isList = words.length > 1 && words.length <= MOST_WORDS;
  const readings =
    json.ok && Array.isArray(json.value)
      ? [json.value, json.value.map(asInstant)]
      : [...keyReadings([text]), ...(isList ? keyReadings(words) : [])];
  const query = { consumer: undefined, overdueAfterMs: 0, isBrief: true, newestJobs: 1 };
  // `status` leaves out a consumer that has only closed letters, so recent letters are read too.
  const named = await Promise.all([
    desk.adapter.status(query),
    desk.adapter.findLetters({}, { ...NEWEST_LETTERS, limit: LETTERS_SHOWN }),
  ]);
  const consumers = [...new Set(named.flat().map(({ consumer }) => consumer))];
  const keys = consumers.flatMap((consumer) => readings.map((key) => jobKey(consumer, key)));
  if (/^[0-9a-f]{64}$/i.test(text)) keys.unshift(text.toLowerCase());
  const known = await inChunks(keys, (key) => desk.ledger.read({ key }));
  const letters = keys.length > 0 ? await desk.letters({ jobKeys: keys }, 'any') : [];
  return keys.filter((key, at) => known[at].job || letters.some((it) => it.jobKey === key));
}

/** The jobs that are due soonest come first. */
export async function waitingJobs(desk: Desk, consumer: string, options: JobPageOptions = {}) {
  checkName(consumer, 'consumer');
  optionalObject(options, "waitingJobs' options", '{ limit: 50 }');
  const { offset, limit } = pageOf(options, 'waitingJobs');
  const jobs = await desk.adapter.findJobs({ waitingOf: consumer, limit: offset + limit });
  return histories(
    desk,
    jobs.slice(offset).map(({ key }) => key),
  );
}
