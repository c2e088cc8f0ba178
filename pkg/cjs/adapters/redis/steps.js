"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.beginStep = beginStep;
exports.finishStep = finishStep;
exports.cancelStep = cancelStep;
const jobs_js_1 = require("./jobs.js");
const letters_js_1 = require("./letters.js");
const script_js_1 = require("./script.js");
const BEGIN = (0, script_js_1.script)([jobs_js_1.JOBS, jobs_js_1.STEPS], `
  local job = heldJob()
  if not job or job.state ~= 'running' then return 'lease-lost' end
  local step = readStep(given.key, given.step) or { openCalls = {} }
  if step.finishedAt then return 'done', step.result end
  if step.openCalls[given.id] then return 'go' end
  if not isUncertain(step) then
    step.startedAt = now
  elseif now >= step.startedAt + given.retryWithinMs then
    return 'uncertain'
  end
  step.openCalls[given.id] = true
  saveStep(given.key, given.step, step)
  return 'go'`, { runsWhenFull: true });
async function beginStep(redis, { key, token }, call, retryWithinMs) {
    const given = { key: (0, script_js_1.hex)(key), token, ...call, retryWithinMs };
    const { answer: found, bytes } = await redis.runForBytes(BEGIN, given);
    return found === 'done' ? { found, result: bytes } : { found };
}
/** A call may end after its job was dead-lettered for it. */
const CLOSE_CALL = `
  local function saveClosed(step)
    saveStep(given.key, given.step, step)
    local job = readJob(given.key)
    local letter = job and job.letterId and readLetter(job.letterId)
    if not letter then return end
    noteUncertainty(letter)
    replaceLetter(letter.id, letter)
  end`;
const FINISH = (0, script_js_1.script)([...letters_js_1.WITH_LETTERS, CLOSE_CALL], `
  local step = readStep(given.key, given.step)
  if not step or step.finishedAt then return end
  saveClosed({ startedAt = step.startedAt, finishedAt = now, result = bytes })`, { runsWhenFull: true });
function finishStep(redis, key, call, result) {
    return redis.run(FINISH, { key: (0, script_js_1.hex)(key), ...call }, result);
}
const CANCEL = (0, script_js_1.script)([...letters_js_1.WITH_LETTERS, CLOSE_CALL], `
  local step = readStep(given.key, given.step)
  if not step or step.finishedAt then return end
  step.openCalls[given.id] = nil
  saveClosed(step)`, { runsWhenFull: true });
function cancelStep(redis, key, call) {
    return redis.run(CANCEL, { key: (0, script_js_1.hex)(key), ...call });
}
