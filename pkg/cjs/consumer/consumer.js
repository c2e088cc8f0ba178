"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.createConsumer = createConsumer;
const promises_1 = require("node:timers/promises");
const message_js_1 = require("./message.js");
const options_js_1 = require("./options.js");
const pause_js_1 = require("./pause.js");
const processing_js_1 = require("./processing.js");
const report_js_1 = require("./report.js");
const store_link_js_1 = require("./store-link.js");
const telemetry_js_1 = require("./telemetry.js");
const warnings_js_1 = require("./warnings.js");
const READY_POLL_MS = 50;
/** Runs `handler` once for each job, however often and in however many processes it is delivered. */
function createConsumer(options) {
    const settings = (0, options_js_1.resolveSettings)(options);
    const { name, contract, retry, leaseMs, timeoutMs } = settings;
    const warn = (0, warnings_js_1.createWarn)(name);
    const link = new store_link_js_1.StoreLink(settings, warn);
    const pause = new pause_js_1.Pause();
    const shared = { settings, link, pause, warn, running: new Set() };
    const isReady = () => link.isUp && pause.remainingMs === 0;
    async function process(body, delivery) {
        const bytes = (0, message_js_1.bytesOf)(body);
        if (!bytes) {
            // The fault is the caller's, not the message's: the broker keeps it until the code is mended.
            warn('WRONG_CALL', 'process() takes the body as bytes or a string, not as a parsed value.');
            return { status: 'deferred', reason: 'WRONG_CALL', delayMs: retry.maxMs };
        }
        const observation = (0, telemetry_js_1.observe)(name, delivery ?? {});
        const message = (0, message_js_1.readMessage)(bytes, name, contract);
        const messageId = delivery?.messageId?.toString();
        const report = (0, report_js_1.createReport)(shared, message, messageId, observation);
        const run = () => new processing_js_1.Processing(shared, report).run(message);
        return observation ? observation.within(run) : run();
    }
    return {
        name,
        contract,
        retry,
        leaseMs,
        timeoutMs,
        get isReady() {
            return isReady();
        },
        async ready({ signal } = {}) {
            signal?.throwIfAborted();
            while (!isReady()) {
                await (0, promises_1.setTimeout)(READY_POLL_MS, undefined, { signal }).catch(() => signal?.throwIfAborted());
            }
        },
        process: process,
    };
}
