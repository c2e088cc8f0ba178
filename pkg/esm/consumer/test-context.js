import { is, OutcomeUnknownError } from '../errors.js';
import { optionalObject, refuseUnknown, wholeNumber } from '../options.js';
import { jobKey, stepKey } from '../store/keys.js';
import { checkTransaction } from '../transaction.js';
import { checkStep, hadNoEffect, inDoubt } from './once.js';
/** A `ctx` for calling a handler alone, with no consumer and no store. */
export function testContext(options = {}) {
    optionalObject(options, "testContext's options", '{ attempt: 2 }');
    const { attempt = 1, version, delivery = {}, signal, steps, transaction, ...rest } = options;
    refuseUnknown(rest, 'testContext');
    const finished = new Map(Object.entries(steps ?? {}));
    const running = new Map();
    const job = jobKey('test', []);
    let hasTransacted = false;
    let completion;
    function refuseIfClosed(call) {
        if (completion)
            throw new TypeError(`${call} is refused: ctx.completeIn has been called.`);
        if (!hasTransacted)
            return;
        throw new TypeError(`${call} is refused: ctx.transaction is the handler's last act.`);
    }
    return {
        attempt: wholeNumber(attempt, 'attempt', 1),
        version,
        delivery,
        signal: signal ?? new AbortController().signal,
        get steps() {
            return Object.fromEntries(finished);
        },
        get completion() {
            return completion;
        },
        async completeIn(handle, result) {
            checkTransaction(handle, "ctx.completeIn's transaction");
            completion = { result };
        },
        async once(name, fn, choices) {
            refuseIfClosed('ctx.once');
            const step = checkStep(name, fn, choices);
            if (finished.has(name))
                return finished.get(name);
            const run = async () => {
                try {
                    finished.set(name, await Promise.resolve(stepKey(job, name)).then(fn));
                    return finished.get(name);
                }
                catch (thrown) {
                    const error = hadNoEffect(step, thrown) ? thrown : inDoubt(step, thrown);
                    // A step in doubt stays so.
                    if (!is(error, OutcomeUnknownError))
                        running.delete(name);
                    throw error;
                }
            };
            if (!running.has(name))
                running.set(name, run());
            return running.get(name);
        },
        async transaction(fn) {
            refuseIfClosed('ctx.transaction');
            if (!transaction)
                throw new TypeError('Give testContext a `transaction`, with a query method.');
            hasTransacted = true;
            return fn(transaction);
        },
    };
}
