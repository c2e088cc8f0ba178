"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.pause = pause;
exports.pauseAfter = pauseAfter;
exports.controllerUnder = controllerUnder;
exports.unlessAborted = unlessAborted;
const node_events_1 = require("node:events");
const promises_1 = require("node:timers/promises");
const checks_js_1 = require("../options/checks.js");
const backoff_js_1 = require("../retry/backoff.js");
/** Waits for `ms`, or until `signal` aborts. */
function pause(ms, signal) {
    return (0, promises_1.setTimeout)(Math.min(Math.max(Math.ceil(ms), 0), checks_js_1.LONGEST_TIMER_MS), undefined, { signal }).catch(() => { });
}
/** The wait before a worker tries its broker again, after `failures` in a row. */
function pauseAfter(failures, signal) {
    return pause((0, backoff_js_1.backoffMs)(failures, { baseMs: 200, maxMs: 10_000 }), signal);
}
/**
 * A controller that any number of messages may listen to, and that aborts when `parent` does.
 * Abort it when done. `AbortSignal.any` would leak here, on Node 20, for as long as `parent` lives.
 */
function controllerUnder(parent) {
    const controller = new AbortController();
    (0, node_events_1.setMaxListeners)(0, controller.signal);
    if (parent?.aborted)
        controller.abort();
    else
        parent?.addEventListener('abort', () => controller.abort(), { signal: controller.signal });
    return controller;
}
/** Settles as `work` does, or rejects when `signal` aborts. The work itself goes on. */
function unlessAborted(work, signal) {
    return new Promise((resolve, reject) => {
        const abort = () => reject(signal.reason);
        if (signal.aborted)
            abort();
        signal.addEventListener('abort', abort);
        work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
    });
}
