import { type PubSub, v1 } from '@google-cloud/pubsub';
import { answerOf, type Timing } from '../../../transport/watchdog.js';

/** gRPC status codes. */
export const INVALID_ARGUMENT = 3;
export const DEADLINE_EXCEEDED = 4;
export const NOT_FOUND = 5;
export const PERMISSION_DENIED = 7;
export const RESOURCE_EXHAUSTED = 8;

export const codeOf = (error: unknown): unknown => Object(error).code;

export function checkPubSub(pubsub: PubSub): void {
  if (typeof pubsub?.getClientConfig === 'function') return;
  throw new TypeError('The first argument must be a PubSub, from @google-cloud/pubsub.');
}

/**
 * Resolves to undefined if permission is denied. A role may be allowed to use a topic or a
 * subscription, but not to read its settings.
 */
export function ifPermitted<T>(call: Promise<T>): Promise<T | undefined> {
  return call.catch((error) =>
    codeOf(error) === PERMISSION_DENIED ? undefined : Promise.reject(error),
  );
}

interface Clients {
  readonly publisher: v1.PublisherClient;
  readonly subscriber: v1.SubscriberClient;
}

/** Turns off the client library's retries, which would hide a failure for a minute. */
export const ONE_TRY = { retry: null };
/**
 * gRPC's own deadline is this much later than ours. It ends a call that we have given up on, so
 * that the connection can close.
 */
const GRPC_GRACE_MS = 500;

type GrpcCallOptions = typeof ONE_TRY & { readonly timeout: number };

/**
 * Low-level gRPC clients that have the settings of the user's `PubSub`. The `PubSub` is not used
 * directly, because its streams lease any number of messages, and its connections cannot be
 * replaced when they go silent.
 */
export class PubsubConnection {
  readonly #pubsub: PubSub;
  readonly #timing: Timing;
  #clients: Promise<Clients> | undefined;

  constructor(pubsub: PubSub, timing: Timing) {
    [this.#pubsub, this.#timing] = [pubsub, timing];
  }

  /** The full resource name. A short name is taken to be in the client's own project. */
  async fullName(kind: 'topics' | 'subscriptions', name: string): Promise<string> {
    if (name.startsWith('projects/')) return name;
    // The client learns its project while it looks for its credentials.
    await this.call(async () => {});
    return `projects/${this.#pubsub.projectId}/${kind}/${name}`;
  }

  /** Creates the clients if there are none. Each client connects when it is first used. */
  #connect(): Promise<Clients> {
    this.#clients ??= this.#pubsub.getClientConfig().then(
      (config) => {
        const ownConfig = { ...config, 'grpc.use_local_subchannel_pool': 1 } as never;
        return {
          publisher: new v1.PublisherClient(ownConfig),
          subscriber: new v1.SubscriberClient(ownConfig),
        };
      },
      (error) => {
        this.#clients = undefined;
        throw error;
      },
    );
    return this.#clients;
  }

  /** Makes one call under a deadline. If it gets no answer, the next call uses a new connection. */
  async call<T>(use: (clients: Clients, options: GrpcCallOptions) => Promise<T>): Promise<T> {
    const used = this.#connect();
    const options = { ...ONE_TRY, timeout: this.#timing.brokerTimeoutMs + GRPC_GRACE_MS };
    try {
      return await answerOf(
        'Pub/Sub',
        used.then((clients) => use(clients, options)),
        this.#timing,
      );
    } catch (error) {
      if (codeOf(error) === undefined && this.#clients === used) void this.close();
      throw error;
    }
  }

  /** Closes the clients. Calls that are in flight are allowed to finish. */
  async close(): Promise<void> {
    const closing = this.#clients?.then((all) =>
      Promise.all(Object.values(all).map((client) => client.close())),
    );
    this.#clients = undefined;
    await closing?.catch(() => {});
  }
}
