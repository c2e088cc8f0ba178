import type { PrunedConsumers } from '../store/upkeep.js';
import { nameAndCodeOf } from './failure.js';
import type { ConsumerState } from './state.js';

const SHORTEST_WAIT_MS = 60_000;

/**
 * Prunes if that is due. Each delivery calls it, and so does an idle worker. It has no timer of its
 * own, since a timer would outlive the store's connections.
 */
export type Pruner = (signal?: AbortSignal) => Promise<void>;

/** Returns undefined unless the consumer has the option `prune`. */
export function prunerOf(
  { settings: { name, pruning, clock }, warn }: ConsumerState,
  consumers: PrunedConsumers = { name },
): Pruner | undefined {
  if (!pruning) return undefined;
  const { retention, run } = pruning;
  let dueAt = Number.NEGATIVE_INFINITY;
  let running = Promise.resolve();
  /** The stop signal of the last worker that called. It also ends a run that a delivery started. */
  let stopping: AbortSignal | undefined;

  async function prune(): Promise<void> {
    let waitMs = 0;
    try {
      waitMs = await run(retention, consumers, () => stopping?.aborted === true);
    } catch (error) {
      warn('PRUNE_FAILED', `pruning failed, with ${nameAndCodeOf(error)}.`);
    }
    dueAt = clock.monotonic() + Math.max(waitMs, SHORTEST_WAIT_MS);
  }

  return (signal) => {
    stopping = signal ?? stopping;
    if (clock.monotonic() >= dueAt && !stopping?.aborted) {
      dueAt = Number.POSITIVE_INFINITY;
      running = prune();
    }
    return running;
  };
}

/** A router prunes for its routes, but a route that has the option itself keeps its retention. */
export function prunerOfRouter(
  router: ConsumerState,
  routes: readonly ConsumerState[],
): Pruner | undefined {
  const selfPruning = routes.filter(({ settings }) => settings.pruning);
  const consumers = {
    name: router.settings.name,
    routes: router.heart.routes.toSorted(),
    except: selfPruning.map(({ settings }) => settings.name).sort(),
  };
  const all = [prunerOf(router, consumers), ...selfPruning.map((route) => prunerOf(route))];
  const pruners = all.filter((pruner) => pruner !== undefined);
  if (pruners.length <= 1) return pruners[0];
  return async (signal) => void (await Promise.all(pruners.map((pruner) => pruner(signal))));
}
