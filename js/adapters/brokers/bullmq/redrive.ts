// What a dead letter keeps of its BullMQ job, and how a redrive restores the job's priority and its
// place in a flow.
import { isDeepStrictEqual } from 'node:util';
import type { Job, JobsOptions, Queue } from 'bullmq';
import { textOfParsed } from '../../../boundary/parsed-body.js';
import { sha256 } from '../../../sha256.js';
import { TransportError } from '../../../transport/transport.js';
import { clientsOf } from './connection.js';

/**
 * The BullMQ job that became a dead letter. This is stored, so members may be added but not
 * changed.
 */
export interface OriginalJob {
  readonly id: string | undefined;
  /**
   * Together with `id`, tells this job from one with the same id in another queue or at a later
   * time.
   */
  readonly timestamp: number;
  readonly priority: number | undefined;
  readonly parent: JobsOptions['parent'];
  /** What the job's failure does to its parent, such as `failParentOnFailure`. */
  readonly onFailure: (typeof FAILURE_RULES)[number] | undefined;
  /**
   * The hash of the data that the handler last saved, which its dead letter may not have taken. It
   * is null if the handler saved none, and absent if that is not known.
   */
  savedHash?: string | null;
}

const FAILURE_RULES = [
  'failParentOnFailure',
  'continueParentOnFailure',
  'ignoreDependencyOnFailure',
  'removeDependencyOnFailure',
] as const;

export function originOf({ id, timestamp, priority, parent, opts }: Job): OriginalJob {
  return {
    id,
    timestamp,
    priority: priority || opts.priority || undefined,
    parent: parent?.id ? { id: parent.id, queue: parent.queueKey } : undefined,
    onFailure: FAILURE_RULES.find((rule) => opts[rule]),
    savedHash: null,
  };
}

type Jobs = Partial<Pick<Queue, 'getJob'>>;

export async function originalOf(
  queue: Jobs,
  { id, timestamp }: OriginalJob,
): Promise<Job | undefined> {
  const job = id === undefined ? undefined : await queue.getJob?.(id);
  return job?.timestamp === timestamp ? job : undefined;
}

/** An operator who has edited a failed job means the new data to run, and not the letter's. */
export function refuseIfEdited(job: Job, { savedHash }: OriginalJob, data: unknown): void {
  if (savedHash === undefined || isDeepStrictEqual(job.data, data)) return;
  if (savedHash === sha256(String(textOfParsed(job.data)))) return;
  const text = `The job ${job.id} has been edited in BullMQ since it failed. Choose its data with dead-letters correct.`;
  throw new TransportError('BROKER_REJECTED', text, { blamesMessage: true });
}

/**
 * Retries the original job if it is part of a flow, and returns whether it did. A flow links its
 * jobs by id. A copy would not get the children's results, and the parent would go on waiting for
 * the original.
 */
export async function retryInFlow(
  queue: object,
  job: Job,
  origin: OriginalJob,
  data: unknown,
): Promise<boolean> {
  if (!job.parent && !Object.values(await job.getDependenciesCount()).some(Boolean)) return false;
  const state = await job.getState();
  if (state === 'completed' || state === 'unknown') return false;
  const mustRevive = state === 'failed' && origin.onFailure === 'failParentOnFailure';
  if (state === 'active' || (mustRevive && !(await reviveParents(queue, job)))) {
    throw new TransportError(
      'BROKER_UNAVAILABLE',
      `A worker still holds the job ${job.id}, or its parent.`,
    );
  }
  // If the dead letter was corrected, the data differs from the original's.
  await job.updateData(data);
  if (state === 'failed') await job.retry();
  return true;
}

/**
 * Makes each ancestor that failed because of a child wait for all of its failed children again.
 * BullMQ has no call for that, and a parent that is merely retried would run without their results.
 */
const REVIVE_PARENTS = `
  local key = KEYS[1]
  while true do
    local stored = redis.call('HGET', key, 'parent')
    local parent = stored and cjson.decode(stored)
    if not parent or not parent.fpof then return 1 end
    local queue, id = parent.queueKey, parent.id
    key = queue .. ':' .. id
    local reasons = redis.call('HMGET', key, 'defa', 'failedReason')
    if not (reasons[1] or reasons[2] or ''):find('^child .* failed$') then return 1 end
    local places = redis.call('ZREM', queue .. ':failed', id) + redis.call('ZREM', queue .. ':prioritized', id)
    if places == 0 then
      places = redis.call('LREM', queue .. ':wait', 0, id) + redis.call('LREM', queue .. ':paused', 0, id)
    end
    if places == 0 then return 0 end
    redis.call('HDEL', key, 'defa', 'failedReason', 'finishedOn', 'processedOn')
    for _, child in ipairs(redis.call('ZRANGE', key .. ':unsuccessful', 0, -1)) do
      redis.call('SADD', key .. ':dependencies', child)
    end
    redis.call('DEL', key .. ':unsuccessful')
    redis.call('ZADD', queue .. ':waiting-children', ARGV[1], id)
  end`;

/** Resolves to false if a worker is still in the middle of failing one of the ancestors. */
async function reviveParents(queue: object, job: Job): Promise<boolean> {
  const [client] = clientsOf(queue);
  const [name, args] = [
    'queueContractReviveParents',
    [`${job.queueQualifiedName}:${job.id}`, Date.now()],
  ];
  client.defineCommand(name, { numberOfKeys: 1, lua: REVIVE_PARENTS });
  return (await (client.runCommand?.(name, args) ?? Object(client)[name](...args))) === 1;
}

/**
 * Removes the failed job. While Redis keeps it, BullMQ ignores every later `add` with the same id.
 */
export async function removeIfFailed(job: Job): Promise<void> {
  if (await job.isFailed()) await job.remove();
}

/**
 * The job options for a redriven copy. The parent is left out if it has stopped waiting for its
 * children, because a new child could then fail it.
 */
export async function optionsOfCopy(queue: object, origin: OriginalJob): Promise<JobsOptions> {
  const { priority, parent, onFailure } = origin;
  const [client] = clientsOf(queue);
  const isWaiting = parent && (await client?.zscore(`${parent.queue}:waiting-children`, parent.id));
  return {
    ...(priority && { priority }),
    ...(isWaiting ? { parent, ...(onFailure && { [onFailure]: true }) } : {}),
  };
}
