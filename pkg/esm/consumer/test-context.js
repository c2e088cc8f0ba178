import { is, OutcomeUnknownError } from '../errors.js';
import { optionalObject, refuseUnknown, wholeNumber } from '../options.js';
import { jobKey, stepKey } from '../store/keys.js';
import { fromStored, toStored } from '../store/results.js';
import { checkTransaction } from '../transaction.js';
import { checkStep, hadNoEffect, inDoubt, repeated } from './once.js';
/** A `ctx` for calling a handler alone, with no consumer and no store. */
export function testContext(options = {}) {
    optionalObject(options, "testContext's options", '{ attempt: 2 }');
    const { attempt = 1, version, delivery = {}, signal, steps, transaction, ...rest } = options;
    refuseUnknown(rest, 'testContext');
    const finished = new Map(Object.entries(steps ?? {}));
    const used = new Set();
    const inDoubtBy = new Map();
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
            if (used.has(name))
                throw inDoubtBy.get(name) ?? repeated(name);
            used.add(name);
            try {
                const value = finished.has(name) ? finished.get(name) : await fn(stepKey(job, name));
                finished.set(name, recorded(value));
                return finished.get(name);
            }
            catch (thrown) {
                const error = hadNoEffect(step, thrown) ? thrown : inDoubt(step, thrown);
                if (is(error, OutcomeUnknownError))
                    inDoubtBy.set(name, error);
                else
                    used.delete(name);
                throw error;
            }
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
function recorded(value) {
    try {
        return fromStored(toStored(value));
    }
    catch {
        return undefined;
    }
}
