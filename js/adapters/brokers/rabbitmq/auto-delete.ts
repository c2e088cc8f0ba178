// Finds out whether a queue is auto-delete. AMQP cannot read a queue's flags, but RabbitMQ's
// refusal of a declaration names the first flag that differs.
import type { Options } from 'amqplib';
import type { AmqpConnection } from './connection.js';

/** With this invalid limit, a declaration cannot create the queue if it has just been deleted. */
const NEVER_VALID = { 'x-max-length': -1 };

/** False too if the worker has no right to declare the queue, and so cannot find out. */
export async function isAutoDelete(connection: AmqpConnection, queue: string): Promise<boolean> {
  // A queue that the server has named cannot be declared again, and is nearly always temporary.
  if (queue.startsWith('amq.')) return true;

  async function refusalOf(flags: Options.AssertQueue): Promise<string> {
    const channel = await connection.createChannel();
    channel.on('error', () => {});
    const options = { ...flags, autoDelete: false, arguments: NEVER_VALID };
    return channel.assertQueue(queue, options).then(() => channel.close().then(() => ''), String);
  }

  // RabbitMQ compares `exclusive` first, then `durable`, and then `auto_delete`.
  let flags = { exclusive: false, durable: true };
  let refusal = await refusalOf(flags);
  if (refusal.includes('RESOURCE_LOCKED')) {
    flags = { ...flags, exclusive: true };
    refusal = await refusalOf(flags);
  }
  if (refusal.includes("arg 'durable'")) refusal = await refusalOf({ ...flags, durable: false });
  return refusal.includes("arg 'auto_delete'");
}
