import type { JobsOptions, Queue } from 'bullmq';
import { anyJson } from '../../boundary/contract/built-in.js';
import { tryDecodeForConsume } from '../../index.js';
import { refuseUnknown } from '../../options.js';
import {
  type OutgoingMessage,
  type Receipt,
  type Transport,
  TransportError,
} from '../../transport/transport.js';

export interface BullmqTransportOptions {
  /** The name that dashboards and existing workers see on each job. Default: the queue's name. */
  readonly jobName?: string | undefined;
}

/** Adds each message to `queue` as a job with plain data, under the queue's `defaultJobOptions`. */
export function bullmqTransport(
  queue: Pick<Queue, 'name' | 'defaultJobOptions' | 'addBulk'>,
  options: BullmqTransportOptions = {},
): Transport {
  if (typeof queue?.addBulk !== 'function') {
    throw new TypeError('bullmqTransport needs a BullMQ Queue as its first argument.');
  }
  const { jobName = queue.name, ...rest } = options;
  refuseUnknown(rest, 'bullmqTransport');

  async function sendBatch(messages: readonly OutgoingMessage[]): Promise<Receipt[]> {
    const jobs = messages.map((message) => ({
      name: jobName,
      data: jobData(message),
      opts: jobOptions(message),
    }));
    // If this fails halfway, the jobs that were stored keep their ids and a retry skips them.
    const added = await queue.addBulk(jobs).catch((error: Error) => {
      const refusal = /^(NOAUTH|WRONGPASS|NOPERM|WRONGTYPE)\b/.exec(error.message)?.[0];
      // The client's error is no `cause`: it holds the command's arguments, and so the payload.
      throw refusal
        ? new TransportError('BROKER_REJECTED', `Redis refused the job: ${refusal}.`)
        : new TransportError('BROKER_UNAVAILABLE', `Redis did not take the job: ${error.message}`);
    });
    return added.map((job) => ({ messageId: job.id }));
  }

  return {
    system: 'bullmq',
    destination: queue.name,
    limits: () => ({ maxBytes: queue.defaultJobOptions.sizeLimit }),
    send: async (message) => (await sendBatch([message]))[0],
    sendBatch,
  };
}

/** A redriven body may be anything, and `JSON.parse` would quietly repair a duplicate key. */
function jobData({ body }: OutgoingMessage): unknown {
  const decoded = tryDecodeForConsume(body, anyJson);
  if (decoded.ok) return decoded.value;
  const problem = `BullMQ holds only JSON, and this body is not: ${decoded.error.code}.`;
  throw new TransportError('BROKER_REJECTED', problem, { cause: decoded.error });
}

function jobOptions({ deduplicationId, delayMs, traceContext = {} }: OutgoingMessage): JobsOptions {
  const options: JobsOptions = { jobId: deduplicationId };
  if (delayMs) options.delay = Math.ceil(delayMs);
  if (Object.keys(traceContext).length > 0) {
    options.telemetry = { metadata: JSON.stringify(traceContext) };
  }
  return options;
}
