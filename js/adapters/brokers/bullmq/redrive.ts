// What a dead letter keeps of its BullMQ job, and how a redrive gives the job its place back.
import type { Job, JobsOptions, Queue } from 'bullmq';
import { TransportError } from '../../../transport/transport.js';
import { clientsOf } from './connection.js';

/** Stored with dead letters, so members may be added but not changed. */
export interface Origin {
  readonly id: string | undefined;
  /** With the id, it tells the job from one of another queue, or a later one. */
  readonly timestamp: number;
  readonly priority: number | undefined;
  readonly parent: JobsOptions['parent'];
  /** What the job's failure does to its parent, such as `failParentOnFailure`. */
  readonly onFailure: (typeof FAILURE_RULES)[number] | undefined;
}

const FAILURE_RULES = [
  'failParentOnFailure',
  'continueParentOnFailure',
  'ignoreDependencyOnFailure',
  'removeDependencyOnFailure',
] as const;

export function originOf({ id, timestamp, priority, parent, opts }: Job): Origin {
  return {
    id,
    timestamp,
    priority: priority || opts.priority || undefined,
    parent: parent?.id ? { id: parent.id, queue: parent.queueKey } : undefined,
    onFailure: FAILURE_RULES.find((rule) => opts[rule]),
  };
}

/**
 * Runs the failed job itself again if it is part of a flow, and says whether it did. A flow goes by
 * job ids: a copy would not have its children's results, and its parent would wait on for the original.
 */
export async function retryInFlow(
  queue: Partial<Pick<Queue, 'getJob'>>,
  { id, timestamp }: Origin,
): Promise<boolean> {
  const job = id === undefined ? undefined : await queue.getJob?.(id);
  if (job?.timestamp !== timestamp) return false;
  if (!job.parent && !Object.values(await job.getDependenciesCount()).some(Boolean)) return false;
  const state = await job.getState();
  if (state === 'active') {
    throw new TransportError('BROKER_UNAVAILABLE', `A worker still holds the job ${id}.`);
  }
  if (state === 'failed') await job.retry();
  return state !== 'completed' && state !== 'unknown';
}

/** The options for a copy. A parent that has stopped waiting is left out: a new child could fail it. */
export async function optionsOfCopy(queue: object, origin: Origin): Promise<JobsOptions> {
  const { priority, parent, onFailure } = origin;
  const [client] = clientsOf(queue);
  const isWaiting = parent && (await client?.zscore(`${parent.queue}:waiting-children`, parent.id));
  return {
    ...(priority && { priority }),
    ...(isWaiting ? { parent, ...(onFailure && { [onFailure]: true }) } : {}),
  };
}
