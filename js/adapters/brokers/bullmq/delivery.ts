// Turns a BullMQ job into the `Delivery` that a consumer takes.

import {
  DelayedError,
  type Job,
  type JobsOptions,
  UnrecoverableError,
  WaitingChildrenError,
} from 'bullmq';
import { textOfParsed } from '../../../boundary/parsed-body.js';
import type { JobContext } from '../../../consumer/context.js';
import { sha256 } from '../../../sha256.js';
import type { Delivery, MessageControl } from '../../../transport/delivery.js';
import { publishIdIn } from '../../../transport/own-id.js';
import { carriedIn, withoutCarried } from '../../../transport/transport.js';
import { type OriginalJob, originOf } from './redrive.js';

/** A handler's `ctx` on BullMQ: the usual context, with BullMQ's own job and lock token. */
export interface BullmqContext extends JobContext {
  /** BullMQ's job, for calls such as `job.updateProgress`. */
  readonly job: Job;
  /** The job's lock token, which calls such as `job.moveToDelayed` need. */
  readonly token: string | undefined;
}

/**
 * The header that holds the job id under which a job was added. It is sent with the headers that
 * identify the job, so that a copy added under another id can be recognized.
 */
export const ADDED_AS = 'queue-contract-job-id';

/** How long a parent job may wait for its children before it is shown as overdue. */
const WAIT_FOR_CHILDREN_MS = 86_400_000;

/**
 * Lets a handler edit or postpone its own BullMQ job. It recognizes the errors that a handler
 * throws to tell BullMQ that it has put the job back.
 */
export class JobControl implements MessageControl {
  readonly identity: string;
  readonly isAwaited: boolean;
  readonly origin: OriginalJob;
  savedBody: string | undefined;
  readonly context: Pick<BullmqContext, 'job' | 'token'>;
  /** The postponing error that the handler threw, if any. It must be rethrown to BullMQ. */
  postponement: unknown;

  constructor(job: Job, token: string | undefined) {
    // Queues under different prefixes may have one name, and each counts its ids from 1.
    this.identity = `${Object(job).prefix ?? 'bull'}:${job.queueName}:${job.id}:${job.timestamp}`;
    this.origin = originOf(job);
    this.isAwaited = Boolean(job.parent);
    this.context = { job, token };
    // `job.data` cannot show what was saved, since a handler may also change it in memory alone.
    const { updateData } = job;
    job.updateData = async (data) => {
      const saving = updateData.call(job, data);
      const text = textIfJson(data);
      await saving;
      this.savedBody = text;
      this.origin.savedHash = sha256(String(text));
    };
  }

  postponedMs(error: unknown): number | undefined {
    const ms = error instanceof Error ? longestWaitAfter(error, this.context.job) : undefined;
    if (ms !== undefined) this.postponement = error;
    return ms;
  }

  isFinal(error: unknown): boolean {
    return error instanceof UnrecoverableError;
  }
}

/** An older BullMQ lacks the classes of these errors, so they are known by their messages. */
const BACK_TO_WAIT = ['bullmq:rateLimitExceeded', 'bullmq:movedToWait'];

/**
 * Tests both the class and the name, as BullMQ does. An error from a sandbox has lost its class,
 * and one in a minified bundle its name.
 */
function longestWaitAfter(error: Error, job: Job): number | undefined {
  const { name, message } = error;
  if (name === 'DelayedError' || error instanceof DelayedError) return Number(job.delay) || 0;
  if (name === 'WaitingChildrenError' || error instanceof WaitingChildrenError)
    return WAIT_FOR_CHILDREN_MS;
  return name === 'WaitingError' || BACK_TO_WAIT.includes(message) ? 0 : undefined;
}

function textIfJson(data: unknown): string | undefined {
  try {
    return textOfParsed(data);
  } catch {
    return undefined;
  }
}

export function deliveryOf(job: Job, control?: JobControl, signal?: AbortSignal): Delivery {
  const headers = headersIn(job.opts);
  // A job that was added with another job's options, as by a dashboard's "duplicate" button, is a
  // new job. It must not take the identity that the copied headers give.
  const isCopied =
    headers?.[ADDED_AS] !== undefined && headers[ADDED_AS] !== (job.opts.jobId ?? '');
  const { jobKey, publishId, publishedAt } = carriedIn(isCopied ? undefined : headers);
  return {
    system: 'bullmq',
    destination: job.queueName,
    messageId: job.id,
    enqueuedAt: job.timestamp,
    traceContext: withoutCarried(headers),
    type: job.name,
    native: job,
    // The id of a scheduled job is made of its scheduler and its time, so each run has its own.
    occurrence: job.repeatJobKey ? job.id : undefined,
    jobKey,
    publishId: publishId ?? publishIdIn(job.id),
    publishedAt,
    signal,
    control,
    redriveOptions: { bullmq: control?.origin ?? originOf(job) },
    deferIfPaused: true,
  };
}

/**
 * Reads the headers from a job's `telemetry.metadata`. They are a JSON object, which is also the
 * format that BullMQ's own OpenTelemetry package keeps there.
 */
export function headersIn({ telemetry }: JobsOptions): Record<string, unknown> | undefined {
  try {
    return telemetry?.metadata ? (JSON.parse(telemetry.metadata) ?? undefined) : undefined;
  } catch {
    return undefined;
  }
}
