import type { Outcome } from '../transport/delivery.js';
import { DeliveryRun } from './delivery-run.js';
import type { Isolation } from './isolation.js';
import { JobRun } from './job-run.js';
import type { ReadMessage } from './message.js';
import { createReport } from './report.js';
import type { ConsumerState } from './state.js';
import { observe } from './telemetry.js';

/** Takes one message to a recorded outcome. A router's routes share its `isolation`. */
export function processDelivery(
  state: ConsumerState,
  read: () => ReadMessage,
  delivery: ReadMessage['delivery'],
  isolation: Isolation = state.isolation,
): Promise<Outcome> {
  const observation = observe(state.settings.name, delivery, state.heart);
  const message = read();
  const report = createReport(state, message.facts, observation);
  const run = () =>
    message.refusal
      ? new DeliveryRun(state, message, report).refuse()
      : new JobRun(state, message, report).run(isolation);
  return observation ? observation.within(run) : run();
}
