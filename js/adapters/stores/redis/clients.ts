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

export interface ScriptCall {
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
   * Runs scripts and then WAIT, and returns every reply. They are sent together, because WAIT
   * covers only the writes of its own connection.
   */
  evaluateAndWait(calls: ScriptCall[], replicas: number, waitMs: number): Promise<unknown[]>;
  /** False if the client may send a script and its WAIT on different connections. */
  readonly canWait: boolean;
  links(): ServerLink[];
  /** Makes a cluster client learn which node holds `absentKey` now, if it would not by itself. */
  findOwnerOf?(absentKey: string): void;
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
    async evaluateAndWait(calls, replicas, waitMs) {
      const pipeline = calls.reduce((on, call) => evaluate(on, call), client.pipeline());
      const answers = await pipeline.wait(replicas, waitMs).exec();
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

type NodeRedisScripts<Result> = Record<
  'evalSha' | 'eval',
  (script: string, given: { keys: string[]; arguments: Argument[] }) => Result
>;

interface NodeRedisPipeline extends NodeRedisScripts<NodeRedisPipeline> {
  wait(replicas: number, ms: number): NodeRedisPipeline;
  execAsPipeline(): Promise<unknown[]>;
}

interface NodeRedisClient extends NodeRedis, Emitter, NodeRedisScripts<Promise<unknown>> {
  readonly isReady?: boolean;
  readonly masters?: { readonly client?: NodeRedisClient }[];
  withCommandOptions(options: object): NodeRedisClient;
  multi(): NodeRedisPipeline;
  ping(): Promise<unknown>;
  sendCommand(...args: unknown[]): Promise<unknown>;
  connect(): Promise<unknown>;
  destroy(): unknown;
}

/** node-redis identifies a reply type by its RESP prefix, which is `$` for a string. */
const STRINGS_AS_BUFFERS = { ['$'.charCodeAt(0)]: Buffer };

/** One may be silent, and one the new owner, which has no reason to answer MOVED. */
const NODES_TO_ASK = 3;

function nodeRedisDriver(client: NodeRedisClient): RedisDriver {
  // The store has its own deadline. The client's timeout would cost a timer and a signal for each
  // call.
  const binary = client.withCommandOptions({ typeMapping: STRINGS_AS_BUFFERS, timeout: undefined });
  const links = () =>
    (client.masters?.flatMap((master) => master.client ?? []) ?? [client]).map(nodeRedisLink);
  // Create the links now, because a link tracks its client's state from events.
  links();
  const evaluate = <Result>(on: NodeRedisScripts<Result>, { by, script, keys, args }: ScriptCall) =>
    on[by === 'sha' ? 'evalSha' : 'eval'](script, { keys, arguments: args });
  return {
    evaluate: (call) => evaluate(binary, call),
    // A pool spreads commands over its connections, and a Sentinel client resends each by itself.
    canWait: !('totalClients' in client || 'getSentinelNode' in client),
    // Outside a pipeline, a cluster client would send WAIT to every primary.
    evaluateAndWait: (calls, replicas, waitMs) =>
      calls
        .reduce((on, call) => evaluate(on, call), binary.multi())
        .wait(replicas, waitMs)
        .execAsPipeline(),
    links,
    // The client reads the cluster's slots again only when a node answers MOVED. A silent node never
    // does, and nor does a former primary to a script under `useReplicas`. So a write that changes
    // nothing goes to a few nodes in turn, as a command without a key does.
    findOwnerOf(absentKey) {
      if (!client.masters) return;
      for (let asked = 0; asked < NODES_TO_ASK; asked++) {
        binary.sendCommand(undefined, false, ['PERSIST', absentKey]).catch(() => {});
      }
    },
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
