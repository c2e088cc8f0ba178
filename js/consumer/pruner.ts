import { summarize } from './failure.js';
import type { ConsumerSettings, Pruning } from './options.js';
import type { Warn } from './report.js';

const SHORTEST_WAIT_MS = 60_000;

/**
 * Returns a function that prunes the store if pruning is due. Each delivery calls it, and so does
 * an idle worker. It has no timer of its own, since a timer would outlive the store's connections.
 */
export function createPruner({ retention, run }: Pruning, { clock }: ConsumerSettings, warn: Warn) {
  let dueAt = Number.NEGATIVE_INFINITY;
  let running = Promise.resolve();
  /** The stop signal of the last worker that called. It also ends a run that a delivery started. */
  let stopping: AbortSignal | undefined;

  async function prune(): Promise<void> {
    let waitMs = 0;
    try {
      waitMs = await run(retention, () => stopping?.aborted === true);
    } catch (error) {
      const { name, code = '' } = summarize(error);
      warn('PRUNE_FAILED', `pruning failed, with ${`${name} ${code}`.trim()}.`);
    }
    dueAt = clock.monotonic() + Math.max(waitMs, SHORTEST_WAIT_MS);
  }

  return (signal?: AbortSignal): Promise<void> => {
    stopping = signal ?? stopping;
    if (clock.monotonic() >= dueAt && !stopping?.aborted) {
      dueAt = Number.POSITIVE_INFINITY;
      running = prune();
    }
    return running;
  };
}
