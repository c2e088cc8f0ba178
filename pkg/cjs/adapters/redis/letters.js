"use strict";
// A dead letter's record, and the indexes that follow it.
//   letter:<id>                  hash: record in MessagePack, body, correctedBody, resend and failure
//   letters:last-id              counter
//   letters:by-last-seen         sorted set of ids
//   letters:causes:<class>       sorted set of the causes that have letters in that class, by name
//   letters:hashed:<hash>        hash: the id for each consumer and reason
// Those that `indexesOf` names are sorted sets of ids, by id.
Object.defineProperty(exports, "__esModule", { value: true });
exports.addressesOf = exports.WITH_LETTERS = exports.HAS_ERASED_LETTER = void 0;
exports.sealCause = sealCause;
exports.causeNamed = causeNamed;
exports.letterOf = letterOf;
exports.toDeadLetter = toDeadLetter;
const audit_js_1 = require("../../store/audit.js");
const cause_js_1 = require("../../store/cause.js");
const jobs_js_1 = require("./jobs.js");
const script_js_1 = require("./script.js");
const trail_js_1 = require("./trail.js");
exports.HAS_ERASED_LETTER = `
  local function hasErasedLetter(addresses)
    for _, hash in ipairs(addresses.hashes) do
      for _, id in ipairs(redis.call('HVALS', root .. 'letters:hashed:' .. hash)) do
        local letter = unpacked(redis.call('HGET', root .. 'letter:' .. id, 'record'))
        if letter and letter.state == 'erased' and contains(addresses.consumers, letter.consumer) then
          return true
        end
      end
    end
    return false
  end`;
const LETTERS = `
  local function readLetter(id)
    return unpacked(redis.call('HGET', root .. 'letter:' .. id, 'record'))
  end

  -- A JSON array of its members.
  local function causeName(cause)
    return '[' .. table.concat({ ${cause_js_1.CAUSE_MEMBERS.map((name) => `cause.${name}`).join(', ')} }, ',') .. ']'
  end

  -- Letters are indexed by cause within each of their classes.
  local function classesOf(letter)
    if not letter then return {} end
    return { letter.state, letter.state == 'open' and letter.isUncertain and 'uncertain' or nil }
  end

  local function causeIndex(class, name)
    return root .. 'letters:cause:' .. class .. ':' .. redis.sha1hex(name)
  end

  local function indexesOf(letter)
    local names = { 'any', unpack(classesOf(letter)) }
    for _, subject in ipairs(letter.subjects) do names[#names + 1] = 'of:' .. subject end
    for _, subject in ipairs(letter.addedSubjects or {}) do names[#names + 1] = 'of:' .. subject end
    if #letter.subjects == 0 and letter.state ~= 'erased' then names[#names + 1] = 'ownerless' end
    if letter.state == 'open' then names[#names + 1] = 'open-of-consumer:' .. letter.consumer end
    if letter.jobKey then
      names[#names + 1] = 'of-job:' .. letter.jobKey
      if letter.state == 'open' then names[#names + 1] = 'open-of-job:' .. letter.jobKey end
    end
    local indexes = {}
    for _, name in ipairs(names) do indexes[root .. 'letters:' .. name] = true end
    for _, class in ipairs(classesOf(letter)) do indexes[causeIndex(class, causeName(letter.cause))] = true end
    return indexes
  end

  -- With no \`letter\`, it removes the one that has this id.
  local function replaceLetter(id, letter)
    local old = readLetter(id)
    local before, after = old and indexesOf(old) or {}, letter and indexesOf(letter) or {}
    budget = budget - 2
    if letter then
      redis.call('HSET', root .. 'letter:' .. id, 'record', cmsgpack.pack(letter))
      redis.call('ZADD', root .. 'letters:by-last-seen', letter.lastSeenAt, id)
    else
      redis.call('UNLINK', root .. 'letter:' .. id)
      redis.call('ZREM', root .. 'letters:by-last-seen', id)
    end
    for index in pairs(before) do
      if not after[index] then redis.call('ZREM', index, id) end
    end
    for index in pairs(after) do
      if not before[index] then redis.call('ZADD', index, id, id) end
    end
    for _, class in ipairs(classesOf(old)) do
      if redis.call('EXISTS', causeIndex(class, causeName(old.cause))) == 0 then
        redis.call('ZREM', root .. 'letters:causes:' .. class, causeName(old.cause))
      end
    end
    for _, class in ipairs(classesOf(letter)) do
      redis.call('ZADD', root .. 'letters:causes:' .. class, 0, causeName(letter.cause))
    end
  end

  local function addressOf(letter)
    return root .. 'letters:hashed:' .. letter.hash, letter.reason .. ' ' .. letter.consumer
  end

  -- A letter notes each trail that names it, since a correction may give it another key.
  local function trailFor(letter, jobKey)
    local trail = jobKey or 'letter-' .. letter.id
    if not contains(letter.trails, trail) then table.insert(letter.trails, trail) end
    return trail
  end

  local function saveWithEvent(letter, event)
    event.deadLetterId = letter.id
    addEvent(trailFor(letter, letter.jobKey), event)
    replaceLetter(letter.id, letter)
  end

  local function removeBodies(letter)
    local key = root .. 'letter:' .. letter.id
    budget = budget - redis.call('HSTRLEN', key, 'body') / 65536
    redis.call('HDEL', key, 'body', 'correctedBody', 'resend', 'failure')
    letter.isCorrected = nil
  end

  -- A conflicting message has a job's key, but is not that job's letter.
  local function jobOf(letter)
    local job = readJob(letter.jobKey)
    if job and job.letterId == letter.id then return job end
  end

  local function noteUncertainty(letter)
    letter.isUncertain = #uncertainSteps(letter.jobKey) > 0 or nil
  end

  local function uncertainStepsOf(letter)
    return letter.isUncertain and jobOf(letter) and uncertainSteps(letter.jobKey) or {}
  end`;
/** The parts of a script that reads or writes dead letters. */
exports.WITH_LETTERS = [jobs_js_1.JOBS, jobs_js_1.STEPS, trail_js_1.TRAIL, LETTERS];
const addressesOf = ({ consumers, hashes }) => ({
    consumers,
    hashes: hashes.map(script_js_1.hex),
});
exports.addressesOf = addressesOf;
/** Each member as JSON, which is how Lua compares them. */
function sealCause(cause) {
    return Object.fromEntries(cause_js_1.CAUSE_MEMBERS.map((name) => [name, (0, script_js_1.seal)(cause[name])]));
}
function causeNamed(name) {
    const members = JSON.parse(name);
    return Object.fromEntries(cause_js_1.CAUSE_MEMBERS.map((member, i) => [member, members[i]]));
}
/** What a command says of its letter. */
function letterOf({ message, letter, letters, reason, error }) {
    const { consumer, key, version, bytes, identifiers } = message;
    const { issues = [], hint, errorMessage, stack, jobType: type } = letter;
    return {
        consumer,
        reason,
        hash: (0, script_js_1.hex)(letters.hashes[0]),
        jobKey: key && (0, script_js_1.hex)(key),
        bytes,
        cause: sealCause((0, cause_js_1.causeOf)({ consumer, reason, issues, version, error, ...(type !== undefined && { type }) })),
        diagnosis: (0, script_js_1.seal)({ error, issues, hint }),
        subjects: message.subjectHashes.map(script_js_1.hex),
        personal: (0, script_js_1.seal)({ identifiers, messageId: (0, audit_js_1.asLabel)(message.messageId) }),
        resend: (0, script_js_1.seal)(letter.resend),
        failure: (0, script_js_1.seal)({ errorMessage: errorMessage || undefined, stack: stack || undefined }),
    };
}
function toDeadLetter(letter) {
    const { id, consumer, reason, state, jobKey, bytes, deliveries, isCorrected } = letter;
    const { identifiers = {}, messageId } = (0, script_js_1.unseal)(letter.personal) ?? {};
    const { error, issues, hint } = (0, script_js_1.unseal)(letter.diagnosis);
    const type = (0, script_js_1.unseal)(letter.cause.type);
    return {
        id,
        consumer,
        ...(type !== null && { type }),
        reason,
        state,
        jobKey,
        identifiers,
        messageId,
        version: (0, script_js_1.unseal)(letter.cause.version) ?? undefined,
        bytes,
        deliveries,
        createdAt: new Date(letter.createdAt),
        lastSeenAt: new Date(letter.lastSeenAt),
        error,
        issues,
        hint,
        uncertainSteps: (0, jobs_js_1.inOrder)(letter.uncertainSteps).map(({ name }) => name),
        ...(isCorrected && { isCorrected }),
    };
}
