// Delays a message without a plugin. RabbitMQ expires messages only at the head of a queue, so each
// delay queue has one fixed TTL: 1 s, 2 s, 4 s and so on. A message passes through the queues whose
// TTLs add up to its delay, longest first. The broker alone moves the message along, so the delay
// holds whichever program consumes the destination queue.
import type { Channel, Options } from 'amqplib';
import type { Publication } from './publisher.js';

/** The longest step is 2^22 s, because older servers hold a TTL in 32 bits of milliseconds. */
const STEPS = Array.from({ length: 23 }, (_, power) => 2 ** power);

/** About 97 days, which is the sum of all the steps. */
export const MAX_DELAY_MS = (2 ** STEPS.length - 1) * 1000;

const STEP_HEADER = 'queue-contract-delay-';

/** A publication that reaches `queue` after `delayMs`, rounded up to whole seconds. */
export function delayed(
  queue: string,
  delayMs: number,
  body: Buffer,
  properties: Options.Publish,
): Publication {
  const seconds = Math.ceil(Math.min(Math.max(delayMs, 1), MAX_DELAY_MS) / 1000);
  const steps = STEPS.filter((step) => step <= seconds);
  const headers = Object.fromEntries([
    ...Object.entries(properties.headers ?? {}).filter(([name]) => !name.startsWith(STEP_HEADER)),
    ...steps.filter((step) => seconds & step).map((step) => [`${STEP_HEADER}${step}s`, true]),
  ]);
  return {
    exchange: `${queue}.delay.${steps.at(-1)}s`,
    routingKey: queue,
    body,
    properties: { ...properties, headers },
    declare: (channel) => declareSteps(channel, queue, steps),
  };
}

/**
 * Binds the queue to the exchange of messages whose delay is over. A queue that was deleted and
 * recreated has lost that binding, and delayed messages could not reach it.
 */
export async function rebind(channel: Channel, queue: string): Promise<void> {
  await channel.bindQueue(queue, `${queue}.delay.due`, '');
}

/**
 * Declares an exchange and a queue for each step. The exchange routes a message into the step's
 * queue if the message has that step's header, and otherwise to the next shorter step.
 */
async function declareSteps(channel: Channel, queue: string, steps: number[]): Promise<void> {
  let next = `${queue}.delay.due`;
  await channel.assertExchange(next, 'fanout');
  await channel.bindQueue(queue, next, '');
  for (const step of steps) {
    const name = `${queue}.delay.${step}s`;
    await channel.assertQueue(name, {
      messageTtl: step * 1000,
      deadLetterExchange: next,
      arguments: {
        'x-queue-type': 'quorum',
        // Without both of these, a message can be lost between two queues.
        'x-dead-letter-strategy': 'at-least-once',
        'x-overflow': 'reject-publish',
      },
    });
    await channel.assertExchange(name, 'headers', { alternateExchange: next });
    await channel.bindQueue(name, name, '', { 'x-match': 'all', [`${STEP_HEADER}${step}s`]: true });
    next = name;
  }
}
