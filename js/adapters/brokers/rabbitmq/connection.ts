// Everything that this adapter uses of amqplib's internals: a connection's socket, and the function
// that opens another connection.
import { type EventEmitter, errorMonitor } from 'node:events';
import type { ChannelModel } from 'amqplib';
import { withDeadline } from '../../../deadline.js';
import { type Timing, Watchdog } from '../../../transport/watchdog.js';

/** What amqplib's `connect` resolves to, with or without its `recovery` option. */
export type AmqpConnection = Pick<ChannelModel, 'createChannel' | 'createConfirmChannel'>;

interface AmqplibInternals {
  readonly connection?: {
    readonly blocked?: boolean;
    readonly stream?: { destroy(error?: Error): void };
  };
  /**
   * Exists with `recovery`. It holds the current connection, and the function that opens the next.
   */
  readonly _core?: { readonly _model?: AmqplibInternals; _openModel?(): Promise<ChannelModel> };
}

export function requireConnection(connection: AmqpConnection, what = 'The first argument'): void {
  if (typeof connection?.createConfirmChannel !== 'function') {
    throw new TypeError(`${what} must be a connection: await amqplib's \`connect\`.`);
  }
}

function socketOf(connection: AmqpConnection): AmqplibInternals['connection'] {
  const internals = connection as AmqplibInternals;
  return (internals._core?._model ?? internals).connection;
}

/** Under a memory or disk alarm, RabbitMQ stops reading from a connection that has published. */
export function isBlocked(connection: AmqpConnection): boolean {
  return socketOf(connection)?.blocked === true;
}

export const BLOCKED = 'RabbitMQ has blocked the connection, because of a memory or disk alarm.';

/** Why each connection last failed, until it is open again. */
const lastFaults = new WeakMap<AmqpConnection, Error | undefined>();

/** amqplib tells only a connection's own listeners why it has closed, or cannot recover. */
function listenForFaults(connection: AmqpConnection): void {
  if (lastFaults.has(connection)) return;
  lastFaults.set(connection, undefined);
  const events = connection as Partial<EventEmitter>;
  for (const event of [errorMonitor, 'disconnect', 'connect-failed'])
    events.on?.(event, (fault: Error) => lastFaults.set(connection, fault));
  events.on?.('connect', () => lastFaults.set(connection, undefined));
}

export function withLastFault(text: string, connection: AmqpConnection): string {
  const fault = lastFaults.get(connection);
  return fault ? `${text} The connection's last error: ${fault.message}` : text;
}

/**
 * A watchdog that destroys the socket when RabbitMQ stops answering. To amqplib that is a network
 * failure, which starts its recovery.
 */
export function amqpWatchdog(
  connection: AmqpConnection,
  timing: Timing,
  report?: (error: Error) => void,
): Watchdog {
  listenForFaults(connection);
  return new Watchdog(() => {
    const socket = socketOf(connection);
    if (socket?.blocked) {
      report?.(new Error(BLOCKED));
      return { answer: Promise.resolve(), onSilence() {} };
    }
    const ping = async () => (await connection.createChannel()).on('error', () => {}).close();
    return {
      answer: ping(),
      onSilence() {
        const silence = `RabbitMQ has not answered for ${timing.brokerTimeoutMs} ms.`;
        const error = new Error(socket?.blocked ? BLOCKED : withLastFault(silence, connection));
        report?.(error);
        // A blocked connection is healthy, so it is kept. Older releases of amqplib do not say
        // whether a connection is blocked, so theirs is kept too.
        if (socket?.blocked === false) socket.stream?.destroy(error);
      },
    };
  }, timing);
}

/** Provides a connection to publish on, and a function to call when it is no longer needed. */
export type ConnectionSource = () => Promise<{ connection: AmqpConnection; release(): void }>;

export function sharing(connection: AmqpConnection): ConnectionSource {
  return async () => ({ connection, release() {} });
}

/**
 * Opens further connections with the address and credentials of a connection that has `recovery`.
 * Returns undefined for any other connection, because amqplib keeps neither for it.
 */
export function siblingsOf(
  connection: AmqpConnection,
  timing: Timing,
): ConnectionSource | undefined {
  const open = (connection as AmqplibInternals)._core?._openModel;
  if (!open) return undefined;
  const { brokerTimeoutMs, clock } = timing;
  const missed = () => new Error(`RabbitMQ has not answered for ${brokerTimeoutMs} ms.`);

  function release(sibling: ChannelModel): void {
    // A blocked or silent socket would otherwise keep the process alive.
    const destroy = () => socketOf(sibling)?.stream?.destroy();
    withDeadline(sibling.close(), brokerTimeoutMs, missed, clock).then(destroy, destroy);
  }

  return async () => {
    // The error event can be ignored: a fault also closes the channel, which the caller notices.
    const opening = open().then((sibling) => sibling.on('error', () => {}));
    try {
      const sibling = await withDeadline(opening, brokerTimeoutMs, missed, clock);
      let isReleased = false;
      return {
        connection: sibling,
        release() {
          if (!isReleased) release(sibling);
          isReleased = true;
        },
      };
    } catch (error) {
      opening.then(release, () => {});
      const text = `The second connection, for retries, has failed: ${Object(error).message}`;
      const advice = 'If RabbitMQ limits your connections, pass one as retryConnection.';
      throw new Error(`${text}. ${advice}`, { cause: error });
    }
  };
}
