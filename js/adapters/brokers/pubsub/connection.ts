import { type PubSub, v1 } from '@google-cloud/pubsub';
import { answerOf, type Timing } from '../../../transport/watchdog.js';

/** gRPC's codes. */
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

/** Resolves to undefined where the role may use a topic or a subscription, but not read about it. */
export function ifPermitted<T>(call: Promise<T>): Promise<T | undefined> {
  return call.catch((error) =>
    codeOf(error) === PERMISSION_DENIED ? undefined : Promise.reject(error),
  );
}

interface Clients {
  readonly publisher: v1.PublisherClient;
  readonly subscriber: v1.SubscriberClient;
}

/** The client library would otherwise retry for a minute, unseen. */
export const ONE_TRY = { retry: null };
/** gRPC ends a call this long after we have given it up, so that its connection can close. */
const ENDING_MS = 500;

type GrpcCallOptions = typeof ONE_TRY & { readonly timeout: number };

/**
 * Low-level clients with the settings of the user's `PubSub`. Its streams lease as many messages as
 * they like, and its connections cannot be replaced when they go silent.
 */
export class PubsubConnection {
  readonly #pubsub: PubSub;
  readonly #timing: Timing;
  #clients: Promise<Clients> | undefined;

  constructor(pubsub: PubSub, timing: Timing) {
    [this.#pubsub, this.#timing] = [pubsub, timing];
  }

  /** A short name is in the client's own project. */
  async fullName(kind: 'topics' | 'subscriptions', name: string): Promise<string> {
    if (name.startsWith('projects/')) return name;
    await this.clients();
    return `projects/${this.#pubsub.projectId}/${kind}/${name}`;
  }

  /** Each connects when it is first used. */
  clients(): Promise<Clients> {
    this.#clients ??= this.#pubsub.getClientConfig().then(
      (config) => {
        const own = { ...config, 'grpc.use_local_subchannel_pool': 1 } as never;
        return { publisher: new v1.PublisherClient(own), subscriber: new v1.SubscriberClient(own) };
      },
      (error) => {
        this.#clients = undefined;
        throw error;
      },
    );
    return this.#clients;
  }

  /** After a call that gets no answer, the next has a new connection. */
  async call<T>(use: (clients: Clients, options: GrpcCallOptions) => Promise<T>): Promise<T> {
    const used = this.clients();
    const options = { ...ONE_TRY, timeout: this.#timing.brokerTimeoutMs + ENDING_MS };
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

  /** Calls that are under way go on. */
  async close(): Promise<void> {
    const closing = this.#clients?.then((all) =>
      Promise.all(Object.values(all).map((it) => it.close())),
    );
    this.#clients = undefined;
    await closing?.catch(() => {});
  }
}
