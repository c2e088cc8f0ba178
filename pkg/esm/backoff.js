/**
 * The wait after failure number `failures` (from 1), in whole milliseconds. The ceiling doubles from
 * `baseMs` to `maxMs`, and the wait is drawn from its upper half: jobs that failed together spread
 * out, and none comes straight back.
 */
export function backoffMs(failures, { baseMs, maxMs }, random = Math.random) {
    // The exponent is capped so that a base of 0 never meets Infinity.
    const ceiling = Math.min(maxMs, baseMs * 2 ** Math.min(failures - 1, 64));
    return Math.ceil((ceiling * (1 + random())) / 2);
}
