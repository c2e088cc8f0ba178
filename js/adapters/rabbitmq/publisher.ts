import type { ChannelModel, ConfirmChannel, Message, Options } from 'amqplib';
import { TransportError } from '../../transport/transport.js';

/** What amqplib's `connect` resolves to, with or without its `recovery` option. */
export type Connection = Pick<ChannelModel, 'createChannel' | 'createConfirmChannel'>;

export function requireConnection(connection: Connection): void {
  if (typeof connection?.createConfirmChannel !== 'function') {
    throw new TypeError("The first argument must be a connection: await amqplib's `connect`.");
  }
}

export interface Publication {
  readonly exchange: string;
  readonly routingKey: string;
  readonly body: Buffer;
  readonly properties: Options.Publish;
  /** What must be declared first. It is done once for each channel and exchange. */
  readonly declare?: (channel: ConfirmChannel) => Promise<void>;
}

interface Link {
  readonly channel: ConfirmChannel;
  readonly declared: Map<string, Promise<void>>;
  /** How many messages with each id have come back unrouted and are not yet confirmed. */
  readonly returned: Map<string | undefined, number>;
  /** Why the broker closed the channel. */
  fault?: AmqpError;
}

type AmqpError = Error & { readonly code?: unknown };

/** Publishes persistent, mandatory and confirmed messages, on a channel that it reopens. */
export class Publisher {
  readonly #connection: Connection;
  #link: Promise<Link> | undefined;

  constructor(connection: Connection) {
    this.#connection = connection;
  }

  /** Resolves once a queue has the message, and otherwise rejects with a `TransportError`. */
  async publish({ exchange, routingKey, body, properties, declare }: Publication): Promise<void> {
    let link: Link | undefined;
    try {
      this.#link ??= this.#open();
      link = await this.#link;
      const { channel, declared } = link;
      if (declare && !declared.has(exchange)) declared.set(exchange, declare(channel));
      await declared.get(exchange);
      await new Promise<void>((resolve, reject) => {
        const options = { ...properties, persistent: true, mandatory: true };
        channel.publish(exchange, routingKey, body, options, (error) =>
          error ? reject(error) : resolve(),
        );
      });
    } catch (error) {
      throw explain(link?.fault ?? (error as AmqpError), body);
    }
    // RabbitMQ confirms an unroutable message too, just after returning it.
    if (takeOne(link.returned, properties.messageId)) {
      const route = exchange ? `bound to "${exchange}" for "${routingKey}"` : `"${routingKey}"`;
      throw new TransportError('BROKER_REJECTED', `RabbitMQ has no queue ${route}.`);
    }
  }

  /** Does not wait for a channel that is still opening: its connection may be down for long. */
  close(): void {
    this.#link?.then(({ channel }) => channel.close()).catch(() => {});
  }

  async #open(): Promise<Link> {
    const forget = () => {
      this.#link = undefined;
    };
    const channel = await this.#connection.createConfirmChannel().catch((error) => {
      forget();
      throw error;
    });
    const link: Link = { channel, declared: new Map(), returned: new Map() };
    channel.on('close', forget);
    channel.on('error', (error) => {
      link.fault = error;
    });
    channel.on('return', ({ properties: { messageId } }: Message) => {
      link.returned.set(messageId, (link.returned.get(messageId) ?? 0) + 1);
    });
    return link;
  }
}

function takeOne<Key>(counts: Map<Key, number>, key: Key): boolean {
  const count = counts.get(key) ?? 0;
  if (count > 1) counts.set(key, count - 1);
  else counts.delete(key);
  return count > 0;
}

/** Access refused, not found, and precondition failed. */
const REFUSALS: readonly unknown[] = [403, 404, 406];

function explain(cause: AmqpError, body: Buffer): TransportError {
  // One oversized message closes the channel under all that are in flight. The rest may go again.
  const limit = Number(/larger than (?:configured )?max size (\d+)/.exec(cause.message)?.[1]);
  if (body.length > limit) {
    const problem = `The message is ${body.length} bytes, and RabbitMQ's max_message_size is ${limit}.`;
    return new TransportError('TOO_LARGE_FOR_BROKER', problem, { cause });
  }
  const code = !limit && REFUSALS.includes(cause.code) ? 'BROKER_REJECTED' : 'BROKER_UNAVAILABLE';
  const problem = `RabbitMQ did not take the message: ${cause.message}`;
  return new TransportError(code, problem, { cause });
}
