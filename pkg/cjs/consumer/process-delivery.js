"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.processDelivery = processDelivery;
const delivery_run_js_1 = require("./delivery-run.js");
const job_run_js_1 = require("./job-run.js");
const report_js_1 = require("./report.js");
const telemetry_js_1 = require("./telemetry.js");
/** Takes one message to a recorded outcome. A router's routes share its `isolation`. */
function processDelivery(state, read, delivery, isolation = state.isolation) {
    const observation = (0, telemetry_js_1.observe)(state.settings.name, delivery);
    const message = read();
    const report = (0, report_js_1.createReport)(state, message.facts, observation);
    const run = () => message.refusal
        ? new delivery_run_js_1.DeliveryRun(state, message, report).refuse()
        : new job_run_js_1.JobRun(state, message, report).run(isolation);
    return observation ? observation.within(run) : run();
}
