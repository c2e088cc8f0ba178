import { setImmediate as nextTurn } from 'node:timers/promises';
/** Time passes only when it is told to, and chance follows from `seed`. */
export function virtualClock({ seed = 1, startsAt = Date.now() } = {}) {
    /** The next one last. */
    const timers = [];
    let elapsed = 0;
    let state = seed;
    let uuids = 0;
    /** Mulberry32. */
    function random() {
        state = (state + 0x6d2b79f5) | 0;
        let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
        mixed ^= mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed);
        return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
    }
    async function runNextTimer() {
        const { at, callback } = timers.pop();
        elapsed = Math.max(elapsed, at);
        callback();
        await nextTurn();
    }
    return {
        now: () => startsAt + elapsed,
        monotonic: () => elapsed,
        random,
        uuid: () => `00000000-0000-4000-8000-${String(++uuids).padStart(12, '0')}`,
        setTimer(ms, callback) {
            const timer = { at: elapsed + Math.max(0, Math.ceil(ms)), callback };
            timers.splice(timers.findLastIndex(({ at }) => at > timer.at) + 1, 0, timer);
            return () => void (timers.includes(timer) && timers.splice(timers.indexOf(timer), 1));
        },
        jump(ms) {
            elapsed += ms;
        },
        async advance(ms) {
            const end = elapsed + ms;
            await nextTurn();
            while ((timers.at(-1)?.at ?? Number.POSITIVE_INFINITY) <= end)
                await runNextTimer();
            elapsed = Math.max(elapsed, end);
        },
        async run(promise) {
            let isSettled = false;
            Promise.allSettled([promise]).then(() => {
                isSettled = true;
            });
            await nextTurn();
            while (!isSettled) {
                if (timers.length === 0)
                    throw new Error('It waits for something that no timer brings.');
                await runNextTimer();
            }
            return promise;
        },
    };
}
