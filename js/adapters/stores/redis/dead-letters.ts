// What an operator reads of one dead letter, and does with it.
import type { Resend } from '../../../store/commands.js';
import type { DeadLetter, DeadLetterRecords } from '../../../store/dead-letters.js';
import { contentHashesOf } from './claims.js';
import type { Connection } from './connection.js';
import { type StoredLetter, toDeadLetter, WITH_LETTERS } from './letters.js';
import { compact, hex, itemsOf, type List, type Sealed, script, seal, unseal } from './script.js';
import { list, search, summary, WITH_SEARCH } from './selection.js';
import { actionOf, type StoredEvent, TRAIL_READING, toEvent } from './trail.js';

const SHOW = script(
  WITH_LETTERS,
  `
  local letter = readLetter(given.id)
  if not letter then return nil end
  letter.uncertainSteps = uncertainStepsOf(letter)
  if not given.withBody then return letter end
  local kept = redis.call('HMGET', root .. 'letter:' .. given.id, 'resend', 'failure', 'body', 'correctedBody')
  letter.resend, letter.failure = kept[1] or nil, kept[2] or nil
  return letter, { kept[3] or nil, kept[4] or nil }`,
);

interface ShownLetter extends StoredLetter {
  resend?: Sealed<Resend>;
  failure?: Sealed<Pick<DeadLetter, 'errorMessage' | 'stack'>>;
}

const EVENTS = script(
  [...WITH_LETTERS, TRAIL_READING],
  `
  local letter, events = readLetter(given.id), {}
  for _, trail in ipairs(letter and letter.trails or {}) do
    eachEvent(trail, given.id, function(event) events[#events + 1] = event end)
  end
  return events`,
);

const DISCARD = script(
  WITH_SEARCH,
  `
  return search(function(letter)
    letter.state = 'discarded'
    removeBodies(letter)
    saveWithEvent(letter, { facts = given.action })
    local job = jobOf(letter)
    if job and job.state == 'waiting' then
      job.state, job.reason = 'dead-lettered', letter.reason
      saveJob(letter.jobKey, job)
    end
    return true
  end)`,
  { runsOnce: true, runsWhenFull: true },
);

const RESOLVE = script(
  WITH_LETTERS,
  `
  local letter = readLetter(given.id)
  local step = letter and jobOf(letter) and readStep(letter.jobKey, given.step)
  if not step or not isUncertain(step) then return false end
  step.openCalls = {}
  if given.wasSent then step.finishedAt, step.result = now, bytes end
  saveStep(letter.jobKey, given.step, step)
  noteUncertainty(letter)
  saveWithEvent(letter, { facts = given.action, resolution = given.resolution })
  return true`,
  { runsOnce: true },
);

const CORRECT = script(
  WITH_LETTERS,
  `
  if given.tombstone and redis.call('ZSCORE', root .. 'tombstones', given.tombstone) then return 'erased' end
  local letter = readLetter(given.id)
  if not letter or letter.state ~= 'open' then return 'not-open' end
  if given.isDryRun then return 'corrected' end
  redis.call('HSET', root .. 'letter:' .. given.id, 'correctedBody', bytes, 'resend', given.resend)
  letter.jobKey, letter.isCorrected, letter.addedSubjects = given.key, true, letter.addedSubjects or {}
  if given.subject and not contains(letter.addedSubjects, given.subject) then
    table.insert(letter.addedSubjects, given.subject)
  end
  saveWithEvent(letter, { facts = given.action })
  local job = jobOf(letter)
  if job then
    job.version, job.contentHashes = given.version, given.contentHashes
    saveJob(letter.jobKey, job)
  end
  return 'corrected'`,
  { runsOnce: true },
);

const REOPEN = script(
  WITH_LETTERS,
  `
  local letter = readLetter(given.id)
  if not letter or letter.state ~= 'open' or #uncertainStepsOf(letter) > 0 then return nil end
  local job = jobOf(letter)
  if job and (job.state == 'dead-lettered' or job.state == 'waiting') then
    job.state, job.token, job.reason, job.attempts, job.deferrals = 'waiting', nil, nil, 0, nil
    job.openedAt, job.updatedAt, job.dueAt = now, now, now
    saveJob(letter.jobKey, job)
  end
  local body = letter.isCorrected and 'correctedBody' or 'body'
  local kept = redis.call('HMGET', root .. 'letter:' .. given.id, 'resend', body)
  return { deliveries = letter.deliveries, resend = kept[1] }, kept[2]`,
);

/** It runs when Redis is full, since the message has been sent already. */
const MARK_REDRIVEN = script(
  WITH_LETTERS,
  `
  local letter = readLetter(given.id)
  if not letter then return end
  if letter.state == 'open' and letter.deliveries == given.deliveries then letter.state = 'redriven' end
  saveWithEvent(letter, { facts = given.action })`,
  { runsOnce: true, runsWhenFull: true },
);

export function deadLetterRecords(redis: Connection): DeadLetterRecords {
  return {
    summary: summary.bind(null, redis),
    list: list.bind(null, redis),
    async show(id, withBody) {
      const given = { id, withBody };
      const found = await redis.runForBytes<ShownLetter | undefined, Buffer[]>(SHOW, given);
      if (!found.answer) return undefined;
      const [body, correctedBody] = found.bytes ?? [];
      const { failure, resend } = found.answer;
      const kept = { body, correctedBody, ...unseal(failure), resend: unseal(resend) };
      return { ...toDeadLetter(found.answer), ...compact<object>(kept) };
    },
    async events(id) {
      const events = itemsOf(await redis.run<List<StoredEvent>>(EVENTS, { id }));
      return events.sort((a, b) => a.at - b.at).map(toEvent);
    },
    async discard(selection, actor) {
      let count = 0;
      const action = actionOf('discarded', actor);
      for await (const found of search(redis, DISCARD, selection, { action }))
        count += found.length;
      return count;
    },
    async resolve({ id, step, as, result, actor }) {
      // No step has such a name, and Lua could not read it.
      if (typeof step !== 'string' || /\p{Cs}/u.test(step)) return false;
      const told = {
        action: actionOf('resolved', actor),
        resolution: seal({ step, resolvedAs: as }),
      };
      return redis.run(RESOLVE, { id, step, wasSent: as === 'sent', ...told }, result);
    },
    correct(command) {
      const { id, subjectHash, tombstone, isDryRun } = command;
      const given = {
        id,
        isDryRun,
        key: hex(command.key),
        resend: seal(command.resend),
        subject: subjectHash && hex(subjectHash),
        tombstone: tombstone && hex(tombstone),
        version: seal(command.version),
        contentHashes: contentHashesOf(command.contentHash, command.comparableHash),
        action: actionOf('corrected', command.actor),
      };
      return redis.run(CORRECT, given, command.body);
    },
    async reopen(id) {
      type Answer = { deliveries: number; resend: Sealed<Resend> } | undefined;
      const { answer, bytes } = await redis.runForBytes<Answer>(REOPEN, { id });
      return answer && { ...answer, resend: unseal(answer.resend), body: bytes as Buffer };
    },
    markRedriven: (id, deliveries, actor) =>
      redis.run(MARK_REDRIVEN, { id, deliveries, action: actionOf('redriven', actor) }),
  };
}
