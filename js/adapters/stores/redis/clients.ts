// What differs between ioredis and node-redis. Neither is imported: a client is recognized by its
// methods.
import { errorMonitor } from 'node:events';
import { setImmediate as nextTurn } from 'node:timers/promises';

/** A `Redis` or a `Cluster` of ioredis. */
export interface IoRedis {
  readonly status: string;
  callBuffer: unknown;
}

/** A client or a cluster of node-redis, from version 5. */
export interface NodeRedis {
  readonly isOpen: boolean;
  withCommandOptions: unknown;
}

export type Argument = string | Buffer;

/** One connection to one server. */
export interface ServerLink {
  ping(): Promise<unknown>;
  /** Closes the socket, and makes the client open a new one. */
  reconnect(): unknown;
}

interface ScriptCall {
  readonly by: 'sha' | 'text';
  readonly script: string;
  /** The client puts its own `keyPrefix` before these. */
  readonly keys: string[];
  readonly args: Argument[];
}

export interface RedisDriver {
  /** Runs a script. Strings in the reply come back as Buffers. */
  evaluate(call: ScriptCall): Promise<unknown>;
  /**
   * Runs a script and then WAIT, and returns both replies. They are sent together, because WAIT
   * covers only the writes of its own connection.
   */
  evaluateAndWait(call: ScriptCall, waitMs: number): Promise<unknown[]>;
  /** False if the client may send a script and its WAIT on different connections. */
  readonly canWait: boolean;
  links(): ServerLink[];
  /** Listens for connection errors, without counting as an `error` listener of the client. */
  onConnectionError(listener: (error: unknown) => void): void;
}

export function driverOf(client: IoRedis | NodeRedis): RedisDriver {
  if (typeof client === 'object' && client !== null) {
    if ('callBuffer' in client && 'status' in client) return ioredisDriver(client as IoRedisClient);
    if ('withCommandOptions' in client) return nodeRedisDriver(client as NodeRedisClient);
  }
  throw new TypeError(
    'redisStore takes a client or a cluster of ioredis, or of node-redis 5 or later: not a URL, options or a promise.',
  );
}

interface Emitter {
  on(event: string | symbol, listener: (error: unknown) => void): unknown;
}

interface IoRedisClient extends IoRedis, Emitter, IoRedisScripts<Promise<unknown>> {
  readonly stream?: { destroy(): void };
  nodes?(role: 'master'): IoRedisClient[];
  ping(): Promise<unknown>;
  pipeline(): IoRedisPipeline;
}

type IoRedisScripts<Result> = Record<
  'evalshaBuffer' | 'evalBuffer',
  (...args: unknown[]) => Result
>;

interface IoRedisPipeline extends IoRedisScripts<IoRedisPipeline> {
  wait(replicas: number, ms: number): IoRedisPipeline;
  exec(): Promise<[error: Error | null, reply: unknown][]>;
}

function ioredisDriver(client: IoRedisClient): RedisDriver {
  const evaluate = <Result>(on: IoRedisScripts<Result>, { by, script, keys, args }: ScriptCall) =>
    on[by === 'sha' ? 'evalshaBuffer' : 'evalBuffer'](script, keys.length, ...keys, ...args);
  return {
    evaluate: (call) => evaluate(client, call),
    canWait: true,
    async evaluateAndWait(call, waitMs) {
      const answers = await evaluate(client.pipeline(), call).wait(1, waitMs).exec();
      return answers.map(([error, reply]) => {
        if (error) throw error;
        return reply;
      });
    },
    links: () =>
      (client.nodes?.('master') ?? [client]).map((node) => ({
        ping: () => node.ping(),
        reconnect: () => node.stream?.destroy(),
      })),
    onConnectionError(listener) {
      client.on(errorMonitor, listener);
      client.on('node error', listener);
    },
  };
}

interface ScriptArguments {
  keys: string[];
  arguments: Argument[];
}

interface NodeRedisClient extends NodeRedis, Emitter {
  readonly isReady?: boolean;
  readonly masters?: { readonly client?: NodeRedisClient }[];
  withCommandOptions(options: object): NodeRedisClient;
  evalSha(sha: string, given: ScriptArguments): Promise<unknown>;
  eval(text: string, given: ScriptArguments): Promise<unknown>;
  ping(): Promise<unknown>;
  sendCommand(...args: unknown[]): Promise<unknown>;
  connect(): Promise<unknown>;
  destroy(): unknown;
}

/** node-redis identifies a reply type by its RESP prefix, which is `$` for a string. */
const STRINGS_AS_BUFFERS = { ['$'.charCodeAt(0)]: Buffer };

function nodeRedisDriver(client: NodeRedisClient): RedisDriver {
  // The store has its own deadline. The client's timeout would cost a timer and a signal for each
  // call.
  const binary = client.withCommandOptions({ typeMapping: STRINGS_AS_BUFFERS, timeout: undefined });
  const links = () =>
    (client.masters?.flatMap((master) => master.client ?? []) ?? [client]).map(nodeRedisLink);
  // Create the links now, because a link tracks its client's state from events.
  links();
  const evaluate = ({ by, script, keys, args }: ScriptCall) =>
    binary[by === 'sha' ? 'evalSha' : 'eval'](script, { keys, arguments: args });
  return {
    evaluate,
    // A pool spreads commands over its connections, and a Sentinel client resends each by itself.
    canWait: !('totalClients' in client || 'getSentinelNode' in client),
    async evaluateAndWait(call, waitMs) {
      const route = client.masters ? [call.keys[0], false] : [];
      const replies = [evaluate(call), binary.sendCommand(...route, ['WAIT', '1', String(waitMs)])];
      // On a replica both fail, and the script's error is the one that says why.
      await Promise.allSettled(replies);
      return [await replies[0], await replies[1]];
    },
    links,
    onConnectionError(listener) {
      client.on(errorMonitor, listener);
      client.on('node-error', listener);
    },
  };
}

const nodeRedisLinks = new WeakMap<NodeRedisClient, ServerLink>();

/**
 * node-redis hides its socket, so to reconnect, the whole client is closed and reopened. That is
 * skipped while the client is waiting to reconnect by itself, or it would end up with two sockets.
 */
function nodeRedisLink(client: NodeRedisClient): ServerLink {
  const known = nodeRedisLinks.get(client);
  if (known) return known;
  let hasSocket = client.isReady === true;
  client.on('connect', () => {
    hasSocket = true;
  });
  client.on(errorMonitor, () => {
    hasSocket = client.isReady === true;
  });
  async function reopen(): Promise<void> {
    hasSocket = false;
    await client.destroy();
    // Let any handshake that was in progress notice that the client is closed.
    await nextTurn();
    // The client reports a failure to connect as an `error` event too.
    client.connect().catch(() => {});
  }
  const link = {
    ping: () => client.withCommandOptions({ timeout: undefined }).ping(),
    reconnect: () => client.isOpen && hasSocket && reopen().catch(() => {}),
  };
  nodeRedisLinks.set(client, link);
  return link;
}
