import { setTimeout as sleep } from 'node:timers/promises';
import type { MessageBody } from '../index.js';
import type { Consumer, Delivery, Outcome } from '../transport/delivery.js';
import { bytesOf, readMessage } from './message.js';
import { type ConsumerOptions, resolveSettings } from './options.js';
import { Pause } from './pause.js';
import { Processing, type Shared } from './processing.js';
import { createReport } from './report.js';
import { StoreLink } from './store-link.js';
import { observe } from './telemetry.js';
import { createWarn } from './warnings.js';

const READY_POLL_MS = 50;

/** Runs `handler` once for each job, however often and in however many processes it is delivered. */
export function createConsumer<Message, Result>(
  options: ConsumerOptions<Message, Result>,
): Consumer<Result> {
  const settings = resolveSettings(options);
  const { name, contract, retry, leaseMs, timeoutMs } = settings;
  const warn = createWarn(name);
  const link = new StoreLink(settings, warn);
  const pause = new Pause();
  const shared: Shared = { settings, link, pause, warn, running: new Set() };
  const isReady = () => link.isUp && pause.remainingMs === 0;

  async function process(body: MessageBody, delivery?: Delivery): Promise<Outcome> {
    const bytes = bytesOf(body);
    if (!bytes) {
      // The fault is the caller's, not the message's: the broker keeps it until the code is mended.
      warn('WRONG_CALL', 'process() takes the body as bytes or a string, not as a parsed value.');
      return { status: 'deferred', reason: 'WRONG_CALL', delayMs: retry.maxMs };
    }
    const observation = observe(name, delivery ?? {});
    const message = readMessage(bytes, name, contract);
    const messageId = delivery?.messageId?.toString();
    const report = createReport(shared, message, messageId, observation);
    const run = () => new Processing(shared, report).run(message);
    return observation ? observation.within(run) : run();
  }

  return {
    name,
    contract,
    retry,
    leaseMs,
    timeoutMs,
    get isReady() {
      return isReady();
    },
    async ready({ signal } = {}) {
      signal?.throwIfAborted();
      while (!isReady()) {
        await sleep(READY_POLL_MS, undefined, { signal }).catch(() => signal?.throwIfAborted());
      }
    },
    process: process as Consumer<Result>['process'],
  };
}
