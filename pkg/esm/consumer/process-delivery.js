import { DeliveryRun } from './delivery-run.js';
import { JobRun } from './job-run.js';
import { createReport } from './report.js';
import { observe } from './telemetry.js';
/** Takes one message to a recorded outcome. A router's routes share its `isolation`. */
export function processDelivery(state, read, delivery, isolation = state.isolation) {
    const observation = observe(state.settings.name, delivery);
    const message = read();
    const report = createReport(state, message.facts, observation);
    const run = () => message.refusal
        ? new DeliveryRun(state, message, report).refuse()
        : new JobRun(state, message, report).run(isolation);
    return observation ? observation.within(run) : run();
}
