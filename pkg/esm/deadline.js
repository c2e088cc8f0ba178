// Ways to stop waiting for a promise. The work behind it goes on, unless the caller ends it.
import { systemClock } from './clock.js';
/** Settles as `work` does, or after `ms` rejects with what `onMissed` returns. */
export function withDeadline(work, ms, onMissed, clock = systemClock) {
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
export function unlessAborted(work, signal) {
    return new Promise((resolve, reject) => {
        const abort = () => reject(signal.reason);
        if (signal.aborted)
            abort();
        signal.addEventListener('abort', abort);
        work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
    });
}
