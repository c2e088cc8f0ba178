import type { JobsOptions, Queue } from 'bullmq';
import { anyJson } from '../../../boundary/contract/built-in.js';
import { tryDecodeForConsume } from '../../../index.js';
import { optionalType, refuseUnknown } from '../../../options.js';
import { publishIdIn } from '../../../transport/own-id.js';
import { sendAllThatPass } from '../../../transport/parts.js';
import {
  headersOf,
  type OutgoingMessage,
  onlyReceipt,
  orderingKeyOf,
  type Receipt,
  type Transport,
  TransportError,
  warnOfUnsupported,
  withoutCarried,
} from '../../../transport/transport.js';
import { type BrokerTimeoutOptions, splitTiming } from '../../../transport/watchdog.js';
import { monitorLogin, redisWatchdog, unlessLoginRefused } from './connection.js';
import { ADDED_AS, headersIn } from './delivery.js';
import {
  type OriginalJob,
  optionsOfCopy,
  originalOf,
  refuseIfEdited,
  removeIfFailed,
  retryInFlow,
} from './redrive.js';

/** The options of `bullmqTransport`. */
export interface BullmqTransportOptions extends BrokerTimeoutOptions {
  /** The name of a job whose message has no `type`. Default: the queue's name. */
  readonly jobName?: string | undefined;
}

/** Adds each message to `queue` as a job with plain data, under the queue's `defaultJobOptions`. */
export function bullmqTransport(
  queue: Pick<Queue, 'name' | 'defaultJobOptions' | 'addBulk'> &
    Partial<Pick<Queue, 'add' | 'getJob'>>,
  options: BullmqTransportOptions = {},
): Transport<JobsOptions> {
  if (typeof queue?.addBulk !== 'function') {
    throw new TypeError('bullmqTransport needs a BullMQ Queue as its first argument.');
  }
  optionalType(options, 'object', "bullmqTransport's options");
  const [timing, { jobName = queue.name, ...rest }] = splitTiming(options);
  refuseUnknown(rest, 'bullmqTransport');
  optionalType(jobName, 'string', 'jobName');
  const warnOfLoss = warnOfUnsupported(`The BullMQ queue "${queue.name}"`, ['groupId']);
  const watchdog = redisWatchdog(queue, timing);
  monitorLogin(queue);

  function callRedis<T>(call: () => Promise<T>): Promise<T> {
    return watchdog.during(unlessLoginRefused(queue, call)).catch(throwExplained);
  }

  /** Uses `add` for a single job, because the pipeline of `addBulk` would take twice as long. */
  async function addAll(jobs: Parameters<Queue['addBulk']>[0]) {
    if (jobs.length > 1 || !queue.add) return queue.addBulk(jobs);
    const [{ name, data, opts }] = jobs;
    return [await queue.add(name, data, opts)];
  }

  async function add(messages: readonly OutgoingMessage[], originalOptions?: JobsOptions) {
    const jobs = messages.map((message) => {
      warnOfLoss(message);
      const opts = jobOptions(message, originalOptions);
      return { name: message.type ?? jobName, data: jobData(message), opts };
    });
    // If this fails halfway, the jobs that were stored keep their ids and a retry skips them.
    return (await callRedis(() => addAll(jobs))).map(({ id }): Receipt | TransportError =>
      // For a job whose parent is missing, BullMQ returns an error code as the id and does not
      // throw.
      typeof id === 'number' && id < 0
        ? new TransportError('BROKER_REJECTED', 'BullMQ refused the job: its parent is missing.', {
            blamesMessage: true,
          })
        : { messageId: id },
    );
  }

  async function send(message: OutgoingMessage): Promise<Receipt> {
    const origin = originIn(message);
    return origin ? redrive(message, origin) : onlyReceipt(await add([message]));
  }

  async function redrive(message: OutgoingMessage, origin: OriginalJob): Promise<Receipt> {
    const data = jobData(message);
    const job = await callRedis(() => originalOf(queue, origin));
    if (job && !message.isCorrected) refuseIfEdited(job, origin, data);
    if (job && (await callRedis(() => retryInFlow(queue, job, origin, data))))
      return { messageId: origin.id };
    const options = await callRedis(() => optionsOfCopy(queue, origin));
    const receipt = onlyReceipt(await add([message], options));
    // The copy is in the queue, so a failure here must not report the message as unsent.
    if (job) await callRedis(() => removeIfFailed(job)).catch(() => {});
    return receipt;
  }

  const sendEach = (messages: readonly OutgoingMessage[]) =>
    Promise.all(messages.map((message) => send(message).catch((error: TransportError) => error)));

  return {
    system: 'bullmq',
    groupOf: orderingKeyOf,
    destination: queue.name,
    limits: () => ({ maxBytes: queue.defaultJobOptions.sizeLimit, maxDelayMs: Infinity }),
    send,
    sendBatch: (messages) =>
      messages.some(originIn) ? sendEach(messages) : sendAllThatPass(messages, add),
  };
}

function originIn({ redriveOptions }: OutgoingMessage): OriginalJob | undefined {
  return redriveOptions?.bullmq as OriginalJob | undefined;
}

/**
 * Parses the body strictly. A redriven body may hold anything, and `JSON.parse` would silently drop
 * a duplicate key.
 */
function jobData({ body }: OutgoingMessage): unknown {
  const decoded = tryDecodeForConsume(body, anyJson);
  if (decoded.ok) return decoded.value;
  const problem = `BullMQ can hold only JSON that parses without loss, and this body is refused as ${decoded.error.code}.`;
  throw new TransportError('BROKER_REJECTED', problem, {
    cause: decoded.error,
    blamesMessage: true,
  });
}

function jobOptions(
  message: OutgoingMessage<JobsOptions>,
  originalOptions?: JobsOptions,
): JobsOptions {
  const { deduplicationId, delayMs, native, publishId, jobKey } = message;
  const options: JobsOptions = { jobId: deduplicationId };
  if (delayMs) options.delay = Math.ceil(delayMs);
  Object.assign(options, originalOptions, native);
  const needsIdHeader = publishId !== undefined && publishId !== publishIdIn(options.jobId);
  const headers = headersOf(message, needsIdHeader);
  if (needsIdHeader || jobKey) headers[ADDED_AS] = options.jobId ?? '';
  if (Object.keys(headers).length === 0) return options;
  const metadata = JSON.stringify({ ...withoutCarried(headersIn(options)), ...headers });
  options.telemetry = { ...options.telemetry, metadata };
  return options;
}

/** BullMQ throws plain errors for bad job options, so only the text tells them from an outage. */
const BAD_OPTION =
  /^(Priority should|Jitter should|Custom Ids? cannot|JobId cannot|Deduplication |Debounce option|Missing key for parent)|not be used together/;

/**
 * Throws a TransportError. The client's error is not attached as `cause`, because it holds the
 * command's arguments, which include the payload.
 */
function throwExplained(error: Error): never {
  if (error instanceof TransportError) throw error;
  const { message } = error;
  const refusal = /^(NOAUTH|WRONGPASS|NOPERM|WRONGTYPE)\b/.exec(message)?.[0];
  if (refusal)
    throw new TransportError('BROKER_REJECTED', `Redis refused the job: ${refusal}.`, {
      blamesMessage: false,
    });
  if (/^The size of job .* exceeds the limit/.test(message)) {
    throw new TransportError('TOO_LARGE_FOR_BROKER', `${message}, which is its sizeLimit.`);
  }
  throw BAD_OPTION.test(message)
    ? new TransportError('BROKER_REJECTED', `BullMQ refused the job's options: ${message}`, {
        blamesMessage: true,
      })
    : new TransportError('BROKER_UNAVAILABLE', `Redis did not take the job: ${message}`);
}
