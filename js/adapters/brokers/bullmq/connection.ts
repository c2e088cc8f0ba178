// BullMQ waits forever on a Redis that is silent or that refuses the password. This file detects
// both cases and ends the wait.
import { type EventEmitter, errorMonitor } from 'node:events';
import { Job, type MinimalQueue, type Worker } from 'bullmq';
import { sleep } from '../../../clock.js';
import { unlessAborted } from '../../../deadline.js';
import { TransportError } from '../../../transport/transport.js';
import { type Timing, Watchdog } from '../../../transport/watchdog.js';
import { controllerUnder } from '../../../transport/worker.js';

/**
 * The part of BullMQ's Redis client that this adapter uses. Only ioredis has `stream`, and only an
 * ioredis cluster has `nodes`.
 */
interface BullmqClient {
  readonly status?: string;
  readonly stream?: { destroy(): void };
  nodes?(): BullmqClient[];
  zscore(key: string, member: string): Promise<unknown>;
  hset(key: string, fields: Record<string, number>): Promise<unknown>;
  defineCommand(name: string, definition: { numberOfKeys: number; lua: string }): void;
  /** Exists from BullMQ 6. In earlier releases, a defined command becomes a method of the client. */
  runCommand?(name: string, args: unknown[]): Promise<unknown>;
}

/** A BullMQ Queue or Worker. From BullMQ 6, the connections are on the object's backend. */
interface ConnectionHolder {
  getBackend?(): ConnectionHolder;
  readonly connection?: BullmqConnection;
  readonly blockingConnection?: BullmqConnection;
}

interface BullmqConnection extends EventEmitter {
  readonly _client?: BullmqClient;
}

function connectionsOf(queue: object): BullmqConnection[] {
  const holder: ConnectionHolder = queue;
  const { connection, blockingConnection } = holder.getBackend?.() ?? holder;
  return [connection, blockingConnection].flatMap((each) => each ?? []);
}

/**
 * The Redis clients of a Queue or Worker, the main client first. They are read from a private
 * field, because BullMQ's public `client` resolves only once Redis has answered.
 */
export function clientsOf(queue: object): BullmqClient[] {
  return connectionsOf(queue).flatMap(({ _client }) => _client ?? []);
}

/**
 * Closes a worker that never connected. BullMQ 5 removes all listeners on close and then emits an
 * error, which would end the process if nothing listened.
 */
export async function closeUnconnected(worker: Worker): Promise<void> {
  await worker.close(true);
  for (const connection of connectionsOf(worker)) connection.on('error', () => {});
}

/**
 * A watchdog that destroys the sockets when Redis stops answering. ioredis then reconnects and
 * resends the commands that had no reply.
 */
export function redisWatchdog(queue: object, timing: Timing, report?: (error: Error) => void) {
  const { brokerTimeoutMs, clock } = timing;
  const clients = () => clientsOf(queue).flatMap((client) => client.nodes?.() ?? client);

  async function ping(): Promise<void> {
    await Job.fromId(queue as MinimalQueue, 'queue-contract-ping');
    // A worker's second connection runs blocking commands, so it cannot be pinged. It may still be
    // stuck in its handshake, which its status shows.
    while (clients().some(({ status }) => status === 'connect')) {
      await sleep(100, { clock, isBackground: true });
    }
  }

  function onSilence(): void {
    report?.(new Error(`Redis has not answered for ${brokerTimeoutMs} ms.`));
    for (const { stream } of clients()) stream?.destroy();
  }

  return new Watchdog(() => ({ answer: ping(), onSilence }), timing);
}

const LOGIN_REFUSAL = /^(NOAUTH|WRONGPASS|ERR invalid password)\b/;

/** For each queue, a controller that aborts when Redis refuses its login. */
const logins = new WeakMap<object, AbortController>();

/**
 * Starts to watch for a refused login. The client does not reject its commands in that case. It
 * only emits an error event at each attempt to connect.
 */
export function monitorLogin(queue: object): void {
  if (logins.has(queue)) return;
  logins.set(queue, controllerUnder());
  (queue as Partial<EventEmitter>).on?.(errorMonitor, (error) => {
    const code = LOGIN_REFUSAL.exec(error?.message)?.[0];
    if (!code) return;
    const problem = `Redis refused the user name or the password: ${code}.`;
    logins
      .get(queue)
      ?.abort(new TransportError('BROKER_REJECTED', problem, { blamesMessage: false }));
  });
}

/**
 * Makes a call, and rejects if Redis has refused the login or refuses it during the call.
 * `monitorLogin` must be watching the queue.
 */
export async function unlessLoginRefused<T>(queue: object, call: () => Promise<T>): Promise<T> {
  let login = logins.get(queue);
  if (!login || (login.signal.aborted && clientsOf(queue)[0]?.status === 'ready')) {
    login = controllerUnder();
    logins.set(queue, login);
  }
  login.signal.throwIfAborted();
  return unlessAborted(call(), login.signal);
}
