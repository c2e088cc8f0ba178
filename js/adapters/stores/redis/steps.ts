// What `ctx.once` records around a call.
import type { Lease } from '../../../store/commands.js';
import type { StepCall, StepDecision } from '../../../store/records.js';
import type { StoredResult } from '../../../store/results.js';
import type { Connection } from './connection.js';
import { JOBS, STEPS } from './jobs.js';
import { WITH_LETTERS } from './letters.js';
import { hex, script } from './script.js';

const BEGIN = script(
  [JOBS, STEPS],
  `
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
  return 'go'`,
  { runsWhenFull: true },
);

export async function beginStep(
  redis: Connection,
  { key, token }: Lease,
  call: StepCall,
  retryWithinMs: number,
): Promise<StepDecision> {
  const given = { key: hex(key), token, ...call, retryWithinMs };
  const { answer: found, bytes } = await redis.runForBytes<StepDecision['found']>(BEGIN, given);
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

const FINISH = script(
  [...WITH_LETTERS, CLOSE_CALL],
  `
  local step = readStep(given.key, given.step)
  if not step or step.finishedAt then return end
  saveClosed({ startedAt = step.startedAt, finishedAt = now, result = bytes })`,
  { runsWhenFull: true },
);

export function finishStep(redis: Connection, key: Buffer, call: StepCall, result: StoredResult) {
  return redis.run(FINISH, { key: hex(key), ...call }, result);
}

const CANCEL = script(
  [...WITH_LETTERS, CLOSE_CALL],
  `
  local step = readStep(given.key, given.step)
  if not step or step.finishedAt then return end
  step.openCalls[given.id] = nil
  saveClosed(step)`,
  { runsWhenFull: true },
);

export function cancelStep(redis: Connection, key: Buffer, call: StepCall) {
  return redis.run(CANCEL, { key: hex(key), ...call });
}
