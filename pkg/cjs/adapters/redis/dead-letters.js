"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.deadLetterRecords = deadLetterRecords;
const claims_js_1 = require("./claims.js");
const letters_js_1 = require("./letters.js");
const script_js_1 = require("./script.js");
const selection_js_1 = require("./selection.js");
const trail_js_1 = require("./trail.js");
const SHOW = (0, script_js_1.script)(letters_js_1.WITH_LETTERS, `
  local letter = readLetter(given.id)
  if not letter then return nil end
  letter.uncertainSteps = uncertainStepsOf(letter)
  if not given.withBody then return letter end
  local kept = redis.call('HMGET', root .. 'letter:' .. given.id, 'resend', 'failure', 'body', 'correctedBody')
  letter.resend, letter.failure = kept[1] or nil, kept[2] or nil
  return letter, { kept[3] or nil, kept[4] or nil }`);
const EVENTS = (0, script_js_1.script)([...letters_js_1.WITH_LETTERS, trail_js_1.TRAIL_READING], `
  local letter, events = readLetter(given.id), {}
  for _, trail in ipairs(letter and letter.trails or {}) do
    eachEvent(trail, given.id, function(event) events[#events + 1] = event end)
  end
  return events`);
const DISCARD = (0, script_js_1.script)(selection_js_1.WITH_SEARCH, `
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
  end)`, { runsOnce: true, runsWhenFull: true });
const RESOLVE = (0, script_js_1.script)(letters_js_1.WITH_LETTERS, `
  local letter = readLetter(given.id)
  local step = letter and jobOf(letter) and readStep(letter.jobKey, given.step)
  if not step or not isUncertain(step) then return false end
  step.openCalls = {}
  if given.wasSent then step.finishedAt, step.result = now, bytes end
  saveStep(letter.jobKey, given.step, step)
  noteUncertainty(letter)
  saveWithEvent(letter, { facts = given.action, resolution = given.resolution })
  return true`, { runsOnce: true });
const CORRECT = (0, script_js_1.script)(letters_js_1.WITH_LETTERS, `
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
  return 'corrected'`, { runsOnce: true });
const REOPEN = (0, script_js_1.script)(letters_js_1.WITH_LETTERS, `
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
  return { deliveries = letter.deliveries, resend = kept[1] }, kept[2]`);
/** It runs when Redis is full, since the message has been sent already. */
const MARK_REDRIVEN = (0, script_js_1.script)(letters_js_1.WITH_LETTERS, `
  local letter = readLetter(given.id)
  if not letter then return end
  if letter.state == 'open' and letter.deliveries == given.deliveries then letter.state = 'redriven' end
  saveWithEvent(letter, { facts = given.action })`, { runsOnce: true, runsWhenFull: true });
function deadLetterRecords(redis) {
    return {
        summary: selection_js_1.summary.bind(null, redis),
        list: selection_js_1.list.bind(null, redis),
        async show(id, withBody) {
            const given = { id, withBody };
            const found = await redis.runForBytes(SHOW, given);
            if (!found.answer)
                return undefined;
            const [body, correctedBody] = found.bytes ?? [];
            const { failure, resend } = found.answer;
            const kept = { body, correctedBody, ...(0, script_js_1.unseal)(failure), resend: (0, script_js_1.unseal)(resend) };
            return { ...(0, letters_js_1.toDeadLetter)(found.answer), ...(0, script_js_1.compact)(kept) };
        },
        async events(id) {
            const events = (0, script_js_1.itemsOf)(await redis.run(EVENTS, { id }));
            return events.sort((a, b) => a.at - b.at).map(trail_js_1.toEvent);
        },
        async discard(selection, actor) {
            let count = 0;
            const action = (0, trail_js_1.actionOf)('discarded', actor);
            for await (const found of (0, selection_js_1.search)(redis, DISCARD, selection, { action }))
                count += found.length;
            return count;
        },
        async resolve({ id, step, as, result, actor }) {
            // No step has such a name, and Lua could not read it.
            if (typeof step !== 'string' || /\p{Cs}/u.test(step))
                return false;
            const told = {
                action: (0, trail_js_1.actionOf)('resolved', actor),
                resolution: (0, script_js_1.seal)({ step, resolvedAs: as }),
            };
            return redis.run(RESOLVE, { id, step, wasSent: as === 'sent', ...told }, result);
        },
        correct(command) {
            const { id, subjectHash, tombstone, isDryRun } = command;
            const given = {
                id,
                isDryRun,
                key: (0, script_js_1.hex)(command.key),
                resend: (0, script_js_1.seal)(command.resend),
                subject: subjectHash && (0, script_js_1.hex)(subjectHash),
                tombstone: tombstone && (0, script_js_1.hex)(tombstone),
                version: (0, script_js_1.seal)(command.version),
                contentHashes: (0, claims_js_1.contentHashesOf)(command.contentHash, command.comparableHash),
                action: (0, trail_js_1.actionOf)('corrected', command.actor),
            };
            return redis.run(CORRECT, given, command.body);
        },
        async reopen(id) {
            const { answer, bytes } = await redis.runForBytes(REOPEN, { id });
            return answer && { ...answer, resend: (0, script_js_1.unseal)(answer.resend), body: bytes };
        },
        markRedriven: (id, deliveries, actor) => redis.run(MARK_REDRIVEN, { id, deliveries, action: (0, trail_js_1.actionOf)('redriven', actor) }),
    };
}
