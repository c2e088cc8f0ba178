// Finds out what AMQP cannot read: a queue's kind, and a user's rights. Each probe makes a request
// that cannot succeed, and reads the reason in RabbitMQ's refusal.
import type { Channel, Options } from 'amqplib';
import type { AmqpConnection } from './connection.js';

/** With this invalid limit, a declaration cannot create a queue. */
const NEVER_VALID = { 'x-max-length': -1 };

/** A queue that the server has named cannot be declared again, and is nearly always temporary. */
const isServerNamed = (queue: string) => queue.startsWith('amq.');

/** A refusal closes its channel, so each request has one of its own. */
export async function refusalOf(
  connection: AmqpConnection,
  ask: (on: Channel) => Promise<unknown>,
) {
  const channel = await connection.createChannel();
  channel.on('error', () => {});
  return ask(channel).then(() => channel.close().then(() => ''), String);
}

function refusalToDeclare(connection: AmqpConnection, queue: string, flags?: Options.AssertQueue) {
  const options = { ...flags, autoDelete: false, arguments: NEVER_VALID };
  return refusalOf(connection, (channel) => channel.assertQueue(queue, options));
}

/** False too if the worker has no right to declare the queue, and so cannot find out. */
export async function isAutoDelete(connection: AmqpConnection, queue: string): Promise<boolean> {
  if (isServerNamed(queue)) return true;
  // RabbitMQ names the first flag that differs: `exclusive`, `durable`, and then `auto_delete`.
  let flags = { exclusive: false, durable: true };
  let refusal = await refusalToDeclare(connection, queue, flags);
  if (refusal.includes('RESOURCE_LOCKED')) {
    flags = { ...flags, exclusive: true };
    refusal = await refusalToDeclare(connection, queue, flags);
  }
  if (refusal.includes("arg 'durable'"))
    refusal = await refusalToDeclare(connection, queue, { ...flags, durable: false });
  return refusal.includes("arg 'auto_delete'");
}

/** Other queues refuse this priority as no number. A stream refuses any, and names its own type. */
export async function isStream(connection: AmqpConnection, queue: string): Promise<boolean> {
  const options = { arguments: { 'x-priority': 'none' } };
  const refusal = await refusalOf(connection, (it) => it.consume(queue, () => {}, options));
  return refusal.includes('rabbit_stream_queue');
}

export async function lacksRightToDelay(connection: AmqpConnection, queue: string) {
  if (isServerNamed(queue)) return false;
  return (await refusalToDeclare(connection, `${queue}.delay.1s`)).includes('ACCESS_REFUSED');
}
