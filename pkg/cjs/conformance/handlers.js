"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.REVIEW = exports.DAY_MS = void 0;
exports.digest = digest;
exports.throwing = throwing;
exports.unreachable = unreachable;
exports.sendingBy = sendingBy;
exports.spy = spy;
exports.createGate = createGate;
exports.DAY_MS = 86_400_000;
exports.REVIEW = { ifUncertain: 'review' };
/** A body that the built-in contract `weeklyDigest` takes, unless `fields` spoil it. */
function digest(job_id = 'j1', fields = {}) {
    const command = { schema_version: 1, job_id, customer_id: 'c1', digest_ref: 'r1', ...fields };
    return JSON.stringify(command);
}
function throwing(error) {
    return () => {
        throw error;
    };
}
/** Fails whatever calls it. */
function unreachable() {
    throw new Error('This function must not be called.');
}
/** A transport to redrive through. */
function sendingBy(send) {
    return {
        async send(message) {
            await send(message);
            return {};
        },
    };
}
/** `act`, with the arguments of each call so far as `calls`. */
function spy(act) {
    const calls = [];
    function call(...given) {
        calls.push(given);
        return act?.(...given);
    }
    return Object.assign(call, { calls });
}
function createGate() {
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
