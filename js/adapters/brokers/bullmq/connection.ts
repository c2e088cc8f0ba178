// BullMQ waits for ever on a Redis that is silent or refuses the password. This ends both waits.
import { type EventEmitter, errorMonitor } from 'node:events';
import { Job, type MinimalQueue, type Worker } from 'bullmq';
import { sleep } from '../../../clock.js';
import { unlessAborted } from '../../../deadline.js';
import { TransportError } from '../../../transport/transport.js';
import { type Timing, Watchdog } from '../../../transport/watchdog.js';
import { controllerUnder } from '../../../transport/worker.js';

/** What is used of BullMQ's client. Only ioredis has `stream`, and only its cluster `nodes`. */
interface BullmqClient {
  readonly status?: string;
  readonly stream?: { destroy(): void };
  nodes?(): BullmqClient[];
  zscore(key: string, member: string): Promise<unknown>;
  hset(key: string, fields: Record<string, number>): Promise<unknown>;
  defineCommand(name: string, definition: { numberOfKeys: number; lua: string }): void;
  /** From BullMQ 6. Before that, a defined command is a method of the client. */
  runCommand?(name: string, args: unknown[]): Promise<unknown>;
}

/** A Queue or a Worker. From BullMQ 6 its connections are in its backend. */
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

/** The main client comes first. BullMQ's public `client` gives it only once Redis has answered. */
export function clientsOf(queue: object): BullmqClient[] {
  return connectionsOf(queue).flatMap(({ _client }) => _client ?? []);
}

/** Closes a worker that never connected. BullMQ 5 then emits an error, having dropped all listeners. */
export async function closeUnconnected(worker: Worker): Promise<void> {
  await worker.close(true);
  for (const connection of connectionsOf(worker)) connection.on('error', () => {});
}

/** On silence it destroys the sockets. ioredis then connects again, and repeats what was open. */
export function redisWatchdog(queue: object, timing: Timing, report?: (error: Error) => void) {
  const { brokerTimeoutMs, clock } = timing;
  const clients = () => clientsOf(queue).flatMap((client) => client.nodes?.() ?? client);

  async function ping(): Promise<void> {
    await Job.fromId(queue as MinimalQueue, 'queue-contract-ping');
    // A worker's second connection blocks and cannot be asked, but may be stuck in its handshake.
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

/** The client reports a refused login only as an event, at each of its attempts to connect. */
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

/** Makes a call, unless Redis has refused the login that `monitorLogin` watches, or then does. */
export async function unlessLoginRefused<T>(queue: object, call: () => Promise<T>): Promise<T> {
  let login = logins.get(queue);
  if (!login || (login.signal.aborted && clientsOf(queue)[0]?.status === 'ready')) {
    login = controllerUnder();
    logins.set(queue, login);
  }
  login.signal.throwIfAborted();
  return unlessAborted(call(), login.signal);
}
