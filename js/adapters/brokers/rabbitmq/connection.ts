// All that this adapter takes from amqplib's insides: the socket, and the way to open a second one.
import type { ChannelModel } from 'amqplib';
import { withDeadline } from '../../../deadline.js';
import { type Timing, Watchdog } from '../../../transport/watchdog.js';

/** What amqplib's `connect` resolves to, with or without its `recovery` option. */
export type AmqpConnection = Pick<ChannelModel, 'createChannel' | 'createConfirmChannel'>;

interface Insides {
  readonly connection?: {
    readonly blocked?: boolean;
    readonly stream?: { destroy(error?: Error): void };
  };
  /** With `recovery`: the present connection, and what opens the next. */
  readonly _core?: { readonly _model?: Insides; _openModel?(): Promise<ChannelModel> };
}

export function requireConnection(connection: AmqpConnection, what = 'The first argument'): void {
  if (typeof connection?.createConfirmChannel !== 'function') {
    throw new TypeError(`${what} must be a connection: await amqplib's \`connect\`.`);
  }
}

function socketOf(connection: AmqpConnection): Insides['connection'] {
  const insides = connection as Insides;
  return (insides._core?._model ?? insides).connection;
}

/** Under a memory or disk alarm, RabbitMQ stops reading from a connection that has published. */
export function isBlocked(connection: AmqpConnection): boolean {
  return socketOf(connection)?.blocked === true;
}

export const BLOCKED = 'RabbitMQ has blocked the connection, because of a memory or disk alarm.';

/** On silence it fails the socket as the network would, which starts amqplib's recovery. */
export function amqpWatchdog(
  connection: AmqpConnection,
  timing: Timing,
  report?: (error: Error) => void,
): Watchdog {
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
        const error = new Error(socket?.blocked ? BLOCKED : silence);
        report?.(error);
        // A blocked connection is sound. Older releases of amqplib do not say which this is.
        if (socket?.blocked === false) socket.stream?.destroy(error);
      },
    };
  }, timing);
}

/** A connection to publish on, and what to call when done with it. */
export type ConnectionSource = () => Promise<{ connection: AmqpConnection; release(): void }>;

export function sharing(connection: AmqpConnection): ConnectionSource {
  return async () => ({ connection, release() {} });
}

/** Opens connections with the address and credentials of one that recovers. Others keep neither. */
export function siblingsOf(
  connection: AmqpConnection,
  timing: Timing,
): ConnectionSource | undefined {
  const open = (connection as Insides)._core?._openModel;
  if (!open) return undefined;
  const { brokerTimeoutMs, clock } = timing;
  const missed = () => new Error(`RabbitMQ has not answered for ${brokerTimeoutMs} ms.`);

  function release(sibling: ChannelModel): void {
    // A blocked or silent socket would otherwise keep the process alive.
    const destroy = () => socketOf(sibling)?.stream?.destroy();
    withDeadline(sibling.close(), brokerTimeoutMs, missed, clock).then(destroy, destroy);
  }

  return async () => {
    // Its faults also close its channel, and reach the caller that way.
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
      throw error;
    }
  };
}
