"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.withDeadline = withDeadline;
exports.unlessAborted = unlessAborted;
// Ways to stop waiting for a promise. The work behind it goes on, unless the caller ends it.
const clock_js_1 = require("./clock.js");
/** Settles as `work` does, or after `ms` rejects with what `onMissed` returns. */
function withDeadline(work, ms, onMissed, clock = clock_js_1.systemClock) {
    return new Promise((resolve, reject) => {
        const cancel = clock.setTimer(ms, () => reject(onMissed()));
        Promise.resolve(work).then((value) => {
            cancel();
            resolve(value);
        }, (error) => {
            cancel();
            reject(error);
        });
    });
}
/** Settles as `work` does, or rejects with the reason when `signal` aborts. */
function unlessAborted(work, signal) {
    return new Promise((resolve, reject) => {
        const abort = () => reject(signal.reason);
        if (signal.aborted)
            abort();
        signal.addEventListener('abort', abort);
        work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
    });
}
