// Decides how many replicas must confirm a write, so that a failover cannot lose it.
import { StoreError } from '../../../errors.js';
import type { RedisSettings } from './durability.js';

/**
 * A replica that leaves may have been promoted. Sentinel then takes the others away one by one, and
 * until it has, they confirm writes that the new primary will never have.
 */
const DOUBT_MS = 10_000;

export class Replication {
  /** Every replica that answers is waited for, since any of them may be the next primary. */
  awaited = 0;
  /** Why no write is safe at present. */
  danger: StoreError | undefined;
  /** The run id of the server, if its writes wait for replicas. */
  #server: string | undefined;
  #replicas = 0;
  #doubt: { readonly until: number; readonly replicas: number } | undefined;

  update(settings: RedisSettings): void {
    const { replicas, heardReplicas } = settings;
    const server = replicatedServer(settings, this.#server);
    const now = performance.now();
    if (server !== this.#server) this.#doubt = undefined;
    else if (replicas < this.#replicas) {
      this.#doubt = { until: now + DOUBT_MS, replicas: this.#replicas };
    }
    [this.#server, this.#replicas] = [server, replicas];
    const isInDoubt = this.#doubt && now < this.#doubt.until && replicas < this.#doubt.replicas;
    this.awaited = server === undefined ? 0 : heardReplicas;
    const isUnsafe = server !== undefined && (heardReplicas === 0 || isInDoubt);
    this.danger = isUnsafe ? notReplicated() : undefined;
  }
}

/**
 * Returns the server's run id if its writes must wait for a replica. `before` is the last such id.
 * A server that has lost its replica goes on waiting, even after a restart. A promoted replica does
 * not, since a failover is meant to restore the service.
 */
function replicatedServer(settings: RedisSettings, before: string | undefined) {
  const { server = '', role, replicas, formerPrimary = '' } = settings;
  // A replica must get the write and refuse it, which is what makes the store reconnect.
  if (role === 'slave') return undefined;
  const wasNotPromoted = /^0+$/.test(formerPrimary);
  const isSamePrimary = before !== undefined && (server === before || wasNotPromoted);
  return replicas > 0 || isSamePrimary ? server : undefined;
}

export function notReplicated(): StoreError {
  const text = 'A replica of Redis has not confirmed the write, so a failover could lose it.';
  const cure = 'Bring the replica back, or restart the workers if this Redis is to have none.';
  return new StoreError(`${text} ${cure}`, { code: 'NOT_REPLICATED' });
}
