import type { ConfirmChannel, Message, Options } from 'amqplib';
import { extended } from '../../../extended.js';
import { TransportError } from '../../../transport/transport.js';
import type { Timing, Watchdog } from '../../../transport/watchdog.js';
import {
  type AmqpConnection,
  amqpWatchdog,
  type ConnectionSource,
  isBlocked,
} from './connection.js';
import { encodedSizeOf, MOST_HEADER_BYTES } from './header-size.js';

type DeclareRoute = (channel: ConfirmChannel) => Promise<void>;

export interface Publication {
  readonly exchange: string;
  readonly routingKey: string;
  readonly body: Buffer;
  readonly properties: Options.Publish;
  /**
   * Declares the exchanges and queues that the message needs. Publications to the same exchange
   * share one declaration for `DECLARED_FOR_MS`.
   */
  readonly declare?: DeclareRoute;
}

interface OpenChannel {
  readonly channel: ConfirmChannel;
  readonly watchdog: Watchdog;
  release(): void;
  readonly declared: Map<string, Promise<void>>;
  /**
   * For each message id, how many messages the broker has returned as unroutable but not yet
   * confirmed.
   */
  readonly returned: Map<string | undefined, number>;
  /** Why the broker closed the channel. */
  fault?: AmqpError;
}

type AmqpError = Error & { readonly code?: unknown };

/**
 * How long a declaration is trusted. Nothing tells a publisher that a queue or a binding was
 * deleted, so the publisher declares them again after this time.
 */
const DECLARED_FOR_MS = 1000;

/**
 * Publishes persistent, mandatory messages on a confirm channel, which it reopens after a failure.
 */
export class AmqpPublisher {
  readonly #source: ConnectionSource;
  readonly #timing: Timing;
  #connection: AmqpConnection | undefined;
  #link: Promise<OpenChannel> | undefined;

  constructor(source: ConnectionSource, timing: Timing) {
    this.#source = source;
    this.#timing = timing;
  }

  get isBlocked(): boolean {
    return this.#connection !== undefined && isBlocked(this.#connection);
  }

  /** Resolves once a queue has the message, and otherwise rejects with a `TransportError`. */
  async publish(publication: Publication): Promise<void> {
    const { exchange, routingKey, body, properties, declare } = publication;
    if (encodedSizeOf(properties.headers) > MOST_HEADER_BYTES) {
      const problem = "The message's headers are over the 64 KiB that amqplib can send.";
      throw new TransportError('BROKER_REJECTED', problem, { blamesMessage: true });
    }
    let link: OpenChannel | undefined;
    try {
      this.#link ??= this.#open();
      link = await this.#link;
      if (declare) await link.watchdog.during(this.#declare(link, exchange, declare));
      await link.watchdog.during(confirmed(link.channel, publication));
    } catch (error) {
      // After a property that it cannot encode, an older amqplib matches confirms to the wrong
      // messages. So the channel must be replaced.
      if (error instanceof TypeError)
        await link?.watchdog.during(link.channel.close()).catch(() => {});
      throw explain(link?.fault ?? (error as AmqpError), body);
    }
    // RabbitMQ confirms an unroutable message too, just after returning it.
    if (takeOne(link.returned, properties.messageId)) {
      const route = exchange ? `bound to "${exchange}" for "${routingKey}"` : `"${routingKey}"`;
      throw new TransportError('BROKER_REJECTED', `RabbitMQ has no queue ${route}.`, {
        blamesMessage: false,
      });
    }
  }

  /**
   * Does not wait for a channel that is still opening, because the connection may be down for a
   * long time.
   */
  close(): void {
    this.#link
      ?.then(({ channel, release }) => Promise.all([channel.close(), release()]))
      .catch(() => {});
  }

  async #declare({ channel, declared }: OpenChannel, exchange: string, declare: DeclareRoute) {
    if (!declared.has(exchange)) {
      const forget = () => declared.delete(exchange);
      const forgetLater = () => {
        this.#timing.clock.setTimer(DECLARED_FOR_MS, forget, { isBackground: true });
      };
      declared.set(exchange, declare(channel).then(forgetLater));
    }
    await declared.get(exchange);
  }

  async #open(): Promise<OpenChannel> {
    let release = () => {};
    const forget = () => {
      this.#link = this.#connection = undefined;
      release();
    };
    try {
      const taken = await this.#source();
      const { connection } = taken;
      release = taken.release;
      this.#connection = connection;
      const watchdog = amqpWatchdog(connection, this.#timing);
      const channel = await watchdog.during(connection.createConfirmChannel());
      channel.on('close', forget);
      return linkOver(channel, watchdog, release);
    } catch (error) {
      forget();
      throw error;
    }
  }
}

function confirmed(channel: ConfirmChannel, publication: Publication): Promise<void> {
  const { exchange, routingKey, body, properties } = publication;
  return new Promise((resolve, reject) => {
    const options = extended(properties, { persistent: true, mandatory: true });
    channel.publish(exchange, routingKey, body, options, (error) =>
      error ? reject(error) : resolve(),
    );
  });
}

function linkOver(channel: ConfirmChannel, watchdog: Watchdog, release: () => void): OpenChannel {
  const link: OpenChannel = {
    channel,
    watchdog,
    release,
    declared: new Map(),
    returned: new Map(),
  };
  channel.on('error', (error) => {
    link.fault = error;
  });
  channel.on('return', ({ properties: { messageId } }: Message) => {
    link.returned.set(messageId, (link.returned.get(messageId) ?? 0) + 1);
  });
  return link;
}

function takeOne<Key>(counts: Map<Key, number>, key: Key): boolean {
  const count = counts.get(key) ?? 0;
  if (count > 1) counts.set(key, count - 1);
  else counts.delete(key);
  return count > 0;
}

/** AMQP's reply codes for access refused, not found, and precondition failed. */
const REFUSALS: readonly unknown[] = [403, 404, 406];

const NACKED = 'a queue has refused it, as one does at its length limit or without a leader.';

function explain(cause: AmqpError, body: Buffer): TransportError {
  // One oversized message closes the channel, which fails every message in flight with the same
  // error. The messages that are within the limit may be retried.
  const limit = Number(/larger than (?:configured )?max size (\d+)/.exec(cause.message)?.[1]);
  if (body.length > limit) {
    const problem = `The message is ${body.length} bytes, and RabbitMQ's max_message_size is ${limit}.`;
    return new TransportError('TOO_LARGE_FOR_BROKER', problem, { cause });
  }
  // amqplib throws a TypeError for a property that it cannot encode.
  const isRefusal = cause instanceof TypeError || (!limit && REFUSALS.includes(cause.code));
  const code = isRefusal ? 'BROKER_REJECTED' : 'BROKER_UNAVAILABLE';
  const why = cause.message === 'message nacked' ? NACKED : cause.message;
  const problem = `RabbitMQ did not take the message: ${why}`;
  return new TransportError(code, problem, {
    cause,
    blamesMessage: cause instanceof TypeError || undefined,
  });
}
