// What a consumer is told about a BullMQ job.

import type { Job, JobsOptions } from 'bullmq';
import { textOfParsed } from '../../../boundary/parsed-body.js';
import type { JobContext } from '../../../consumer/context.js';
import type { Delivery, MessageControl } from '../../../transport/delivery.js';
import { publishIdIn } from '../../../transport/own-id.js';
import { carriedIn, withoutCarried } from '../../../transport/transport.js';
import { originOf } from './redrive.js';

/** A handler's `ctx` on BullMQ. */
export interface BullmqContext extends JobContext {
  readonly job: Job;
  /** What `job.moveToDelayed` and its like need. */
  readonly token: string | undefined;
}

/** Beside the headers that say which job it is: the job id that it was added under. */
export const ADDED_AS = 'queue-contract-job-id';

/** A parent that has waited longer for its children shows as overdue. */
const WAIT_FOR_CHILDREN_MS = 86_400_000;

/** Knows the errors by which a handler tells BullMQ that it has put its job back. */
export class JobControl implements MessageControl {
  readonly identity: string;
  readonly context: Pick<BullmqContext, 'job' | 'token'>;
  /** The one that the handler has thrown, which BullMQ must get. */
  postponement: unknown;

  constructor(job: Job, token: string | undefined) {
    this.identity = `${job.queueName}:${job.id}:${job.timestamp}`;
    this.context = { job, token };
  }

  currentBody(): string | undefined {
    try {
      return textOfParsed(this.context.job.data);
    } catch {
      return undefined;
    }
  }

  /** BullMQ too goes by the names, which are all that is left of an error from a sandbox. */
  postponedMs(error: unknown): number | undefined {
    if (!(error instanceof Error)) return undefined;
    const waits = new Map([
      ['DelayedError', Number(this.context.job.delay) || 0],
      ['WaitingChildrenError', WAIT_FOR_CHILDREN_MS],
      ['WaitingError', 0],
    ]);
    const ms = error.message === 'bullmq:rateLimitExceeded' ? 0 : waits.get(error.name);
    if (ms !== undefined) this.postponement = error;
    return ms;
  }
}

export function deliveryOf(job: Job, control?: JobControl, signal?: AbortSignal): Delivery {
  const headers = headersIn(job.opts);
  // A job that is added with another's options, as by a dashboard's "duplicate", is a new one.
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
    // A tick's id holds its scheduler and its time.
    occurrence: job.repeatJobKey ? job.id : undefined,
    jobKey,
    publishId: publishId ?? publishIdIn(job.id),
    publishedAt,
    signal,
    control,
    redriveOptions: { bullmq: originOf(job) },
    deferIfPaused: true,
  };
}

/** A JSON object of headers is also what BullMQ's own OpenTelemetry package keeps there. */
export function headersIn({ telemetry }: JobsOptions): Record<string, unknown> | undefined {
  try {
    return telemetry?.metadata ? (JSON.parse(telemetry.metadata) ?? undefined) : undefined;
  } catch {
    return undefined;
  }
}
