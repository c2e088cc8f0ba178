// Reads the records that 0.2.0 stored. They are MessagePack, which a script turns into JSON, and
// in which users' text and numbers are JSON once more. Each is rewritten at its next change.
import type { HistoryEvent } from '../../../store/audit.js';
import {
  compact,
  type JobRecord,
  type LetterRecord,
  type StepRecord,
} from '../../../store/stored.js';

/** A map's first byte is above 127, and no later record starts so. */
export const READS_LAYOUT_1 = `
  local function isOfLayout1(record) return record:byte(1) > 127 end

  -- \`complete\` adds what that layout kept outside the record.
  local function asText(record, complete)
    if not record or not isOfLayout1(record) then return record end
    local value = cmsgpack.unpack(record)
    if complete then complete(value) end
    return cjson.encode(value)
  end`;

export const isOfLayout = (text: string): boolean => text.startsWith('{');

const unsealed = (json: string | undefined) => JSON.parse(json ?? 'null') ?? undefined;
/** Lua writes an empty list as `{}`. */
const itemsOf = (list: unknown): string[] => (Array.isArray(list) ? list : []);

export function toJob(key: string, text: string): JobRecord {
  const { contract, version, identifiers, contentHashes, subjects, letterId, ...job } =
    JSON.parse(text);
  const message = {
    contract: unsealed(contract),
    version: unsealed(version),
    contentHashes: itemsOf(contentHashes).map((hash) =>
      Buffer.from(hash, 'base64url').toString('hex'),
    ),
    subjectHashes: itemsOf(subjects),
    identifiers: unsealed(identifiers) ?? {},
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
    ...unsealed(diagnosis),
    ...unsealed(personal),
    version: unsealed(cause.version),
    type: unsealed(cause.type),
    resend: unsealed(resend),
    isOwnerless: itemsOf(subjects).length === 0 && letter.state !== 'erased',
    subjectHashes: [...new Set([...itemsOf(subjects), ...itemsOf(addedSubjects)])],
    trails: itemsOf(letter.trails),
  };
}

/** What that layout kept of a letter and this one does not. */
export function leftOversOf({ id, jobKey }: LetterRecord): string[][] {
  return [
    ['HDEL', `letter:${id}`, 'resend'],
    ['ZREM', 'letters:by-last-seen', id],
    ['ZREM', `letters:open-of-job:${jobKey}`, id],
  ];
}

export function toEvent(text: string): HistoryEvent {
  const { at, facts, messageId, resolution, ...rest } = JSON.parse(text);
  const told = { ...unsealed(facts), ...unsealed(resolution), messageId: unsealed(messageId) };
  return compact({ at: new Date(at), ...told, ...rest });
}
