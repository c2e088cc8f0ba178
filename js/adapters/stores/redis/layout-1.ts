// Reads layout 1, the record format of release 0.2.0. Those records are MessagePack, which a script
// turns into JSON. Inside them, users' text and numbers are JSON-encoded a second time. A record is
// rewritten in the current layout at its next change.
import type { HistoryEvent } from '../../../store/audit.js';
import {
  compact,
  type JobRecord,
  type LetterRecord,
  type StepRecord,
} from '../../../store/stored.js';

/**
 * Lua that reads layout 1. A MessagePack map starts with a byte above 127, and no later record
 * does.
 */
export const READS_LAYOUT_1 = `
  local function isOfLayout1(record) return record:byte(1) > 127 end

  -- The function \`complete\` adds the fields that layout 1 kept outside the record.
  local function asText(record, complete)
    if not record or not isOfLayout1(record) then return record end
    local value = cmsgpack.unpack(record)
    if complete then complete(value) end
    return cjson.encode(value)
  end`;

export const isOfLayout = (text: string): boolean => text.startsWith('{');

const parseNested = (json: string | undefined) => JSON.parse(json ?? 'null') ?? undefined;
/** Lua's cjson encodes an empty list as `{}`. */
const itemsOf = (list: unknown): string[] => (Array.isArray(list) ? list : []);

export function toJob(key: string, text: string): JobRecord {
  const { contract, version, identifiers, contentHashes, subjects, letterId, ...job } =
    JSON.parse(text);
  const message = {
    contract: parseNested(contract),
    version: parseNested(version),
    contentHashes: itemsOf(contentHashes).map((hash) =>
      Buffer.from(hash, 'base64url').toString('hex'),
    ),
    subjectHashes: itemsOf(subjects),
    identifiers: parseNested(identifiers) ?? {},
  };
  const defaults = { deferrals: 0, takeovers: 0, createdAt: job.openedAt };
  return { ...defaults, ...job, key, revision: 0, deadLetterId: letterId, message };
}

export function toStep(name: string, text: string): StepRecord {
  const { openCalls = {}, ...step } = JSON.parse(text);
  return { ...step, name, openCalls: Object.keys(openCalls) };
}

export function toLetter(text: string): LetterRecord {
  const { cause, diagnosis, personal, subjects, addedSubjects, resend, ...letter } =
    JSON.parse(text);
  return {
    ...{ identifiers: {}, isUncertain: false, isCorrected: false, revision: 0 },
    ...letter,
    ...parseNested(diagnosis),
    ...parseNested(personal),
    version: parseNested(cause.version),
    type: parseNested(cause.type),
    resend: parseNested(resend),
    isOwnerless: itemsOf(subjects).length === 0 && letter.state !== 'erased',
    subjectHashes: [...new Set([...itemsOf(subjects), ...itemsOf(addedSubjects)])],
    trails: itemsOf(letter.trails),
  };
}

/**
 * The commands that remove what layout 1 kept about a letter, and the current layout does not keep.
 */
export function leftOversOf({ id, jobKey }: LetterRecord): string[][] {
  return [
    ['HDEL', `letter:${id}`, 'resend'],
    ['ZREM', 'letters:by-last-seen', id],
    ['ZREM', `letters:open-of-job:${jobKey}`, id],
  ];
}

export function toEvent(text: string): HistoryEvent {
  const { at, facts, messageId, resolution, ...rest } = JSON.parse(text);
  const details = {
    ...parseNested(facts),
    ...parseNested(resolution),
    messageId: parseNested(messageId),
  };
  return compact({ at: new Date(at), ...details, ...rest });
}
