//   steps:<key>   hash: each step's record by its name. It is done once it has `finishedAt`
import type { Lease } from '../../store/commands.js';
import type { StepCall, StepDecision } from '../../store/records.js';
import type { StoredResult } from '../../store/results.js';
import type { Connection } from './connection.js';
import { JOBS } from './jobs.js';
import { hex, itemsOf, type List, script } from './script.js';

export const STEPS = `
  local function readStep(key, name)
    return unpacked(redis.call('HGET', root .. 'steps:' .. key, name))
  end

  local function saveStep(key, name, step)
    redis.call('HSET', root .. 'steps:' .. key, name, cmsgpack.pack(step))
  end

  local function isUncertain(step)
    return not step.finishedAt and next(step.openCalls) ~= nil
  end

  local function describeSteps(key)
    local fields, steps = redis.call('HGETALL', root .. 'steps:' .. key), {}
    for i = 1, #fields, 2 do
      local step = unpacked(fields[i + 1])
      steps[#steps + 1] = {
        name = fields[i], startedAt = step.startedAt, finishedAt = step.finishedAt,
        state = step.finishedAt and 'done' or isUncertain(step) and 'uncertain' or 'not-performed',
      }
    end
    return steps
  end

  local function uncertainSteps(key)
    local steps = {}
    for _, step in ipairs(describeSteps(key)) do
      if step.state == 'uncertain' then steps[#steps + 1] = step end
    end
    return steps
  end`;

export interface DescribedStep {
  name: string;
  state: 'done' | 'uncertain' | 'not-performed';
  startedAt: number;
  finishedAt?: number;
}

export const inOrder = (steps: List<DescribedStep> | undefined) =>
  itemsOf(steps).sort((a, b) => a.startedAt - b.startedAt || (a.name < b.name ? -1 : 1));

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

const FINISH = script(
  [STEPS],
  `
  local step = readStep(given.key, given.step)
  if not step or step.finishedAt then return end
  saveStep(given.key, given.step, { startedAt = step.startedAt, finishedAt = now, result = bytes })`,
  { runsWhenFull: true },
);

export function finishStep(redis: Connection, key: Buffer, call: StepCall, result: StoredResult) {
  return redis.run(FINISH, { key: hex(key), ...call }, result);
}

const CANCEL = script(
  [STEPS],
  `
  local step = readStep(given.key, given.step)
  if not step or step.finishedAt then return end
  step.openCalls[given.id] = nil
  saveStep(given.key, given.step, step)`,
  { runsWhenFull: true },
);

export function cancelStep(redis: Connection, key: Buffer, call: StepCall) {
  return redis.run(CANCEL, { key: hex(key), ...call });
}
