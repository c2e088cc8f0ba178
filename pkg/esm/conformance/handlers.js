export const DAY_MS = 86_400_000;
export const REVIEW = { ifUncertain: 'review' };
/** A body that the built-in contract `weeklyDigest` takes, unless `fields` spoil it. */
export function digest(job_id = 'j1', fields = {}) {
    const command = { schema_version: 1, job_id, customer_id: 'c1', digest_ref: 'r1', ...fields };
    return JSON.stringify(command);
}
export function throwing(error) {
    return () => {
        throw error;
    };
}
/** Fails whatever calls it. */
export function unreachable() {
    throw new Error('This function must not be called.');
}
/** A transport to redrive through. */
export function sendingBy(send) {
    return {
        async send(message) {
            await send(message);
            return {};
        },
    };
}
/** `act`, with the arguments of each call so far as `calls`. */
export function spy(act) {
    const calls = [];
    function call(...given) {
        calls.push(given);
        return act?.(...given);
    }
    return Object.assign(call, { calls });
}
export function createGate() {
    let arrive;
    let open;
    const opened = new Promise((resolve) => {
        open = resolve;
    });
    return {
        reached: new Promise((resolve) => {
            arrive = resolve;
        }),
        pass(seen) {
            arrive(seen);
            return opened;
        },
        open: (result) => open(result),
    };
}
