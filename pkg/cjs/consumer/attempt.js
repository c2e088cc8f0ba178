"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.Attempt = void 0;
const clock_js_1 = require("../clock.js");
const errors_js_1 = require("../errors.js");
const transaction_js_1 = require("../transaction.js");
const once_js_1 = require("./once.js");
const OPEN_TRANSACTION_POLL_MS = 50;
const COMPLETE_IN_CALLED = 'ctx.completeIn has been called';
/** A promise that tells when something stands ready for its rejection, as an `await` does. */
class WatchedPromise extends Promise {
    // biome-ignore lint/suspicious/noThenProperty: it is a promise.
    then(onValue, onError) {
        const next = super.then(onValue, onError);
        if (onError)
            this.onHeard?.();
        else
            next.onHeard = this.onHeard;
        return next;
    }
}
const ABORT = Symbol('abort');
/**
 * Node builds a signal on first use, and most handlers never ask. The getter is each context's own,
 * so that `{ ...ctx }` has a signal, but all share its function, so that V8 gives them one shape.
 */
const LAZY_SIGNAL = {
    enumerable: true,
    configurable: true,
    get() {
        return this[ABORT].signal;
    },
};
/** One run of the handler, and the rules for its `ctx`. */
class Attempt {
    #scope;
    #abort;
    /** Those that are running, or have returned. */
    #steps;
    #inFlight;
    /** The `ctx` calls that nothing awaits or catches. A forgotten `await` must not complete a job. */
    #unheard;
    /** Set by what decides the attempt whatever the handler goes on to catch, throw or return. */
    #verdict;
    #closedBecause;
    /** What `ctx.completeIn` last wrote. Only the store knows whether it was committed. */
    #written;
    #hasCalledCompleteIn;
    /** Why `ctx.completeIn` last failed. */
    #refusal;
    /** The argument of `ctx.transaction`'s function, while that runs. */
    #ownTransaction;
    #stopWaiting;
    constructor(scope) {
        this.#abort = new AbortController();
        this.#inFlight = new Set();
        /** The `ctx` calls that nothing awaits or catches. A forgotten `await` must not complete a job. */
        this.#unheard = new Set();
        this.#hasCalledCompleteIn = false;
        /** Whether the job's completion was to be written in a transaction. */
        this.hasTransacted = false;
        this.#scope = scope;
    }
    /** Resolves when the handler has ended or is interrupted. A hung one is left behind. */
    async run(job, { attempt, version, delivery }) {
        const { timeoutMs, clock } = this.#scope.settings;
        const cancel = clock.setTimer(timeoutMs, () => this.interrupt(new errors_js_1.TimeoutError(timeoutMs)));
        const members = {
            attempt,
            version,
            delivery,
            once: (step, fn, options) => this.#track(this.#once(step, fn, options)),
            transaction: (fn) => this.#track(this.#transaction(fn)),
            completeIn: (transaction, result) => this.#track(this.#completeIn(transaction, result)),
        };
        Object.defineProperty(members, ABORT, { value: this.#abort });
        const ctx = Object.defineProperty(members, 'signal', LAZY_SIGNAL);
        const ending = await new Promise((resolve) => {
            this.#stopWaiting = resolve;
            this.#callHandler(job, ctx).then((end) => resolve(this.#hasCalledCompleteIn ? this.#findCommit(end) : end));
        });
        cancel();
        return this.#verdict ?? ending;
    }
    interrupt(error) {
        this.#verdict ??= { failed: true, error };
        this.interruption ??= error;
        this.#abort.abort(error);
        this.#stopWaiting?.(this.#verdict);
    }
    async #callHandler(job, ctx) {
        let ending;
        try {
            ending = { failed: false, value: await this.#scope.settings.handler(job, ctx) };
        }
        catch (error) {
            ending = { failed: true, error };
        }
        this.#closedBecause = 'the handler has ended';
        // A step that Promise.all left behind would look uncertain to the next attempt.
        const leftBehind = this.#inFlight.size > 0 ? await Promise.allSettled(this.#inFlight) : [];
        if (ending.failed)
            return ending;
        // The handler cannot have dealt with a failure that came after its end.
        const late = leftBehind.find((call) => call.status === 'rejected');
        return this.#unheardFailure() ?? (late ? { failed: true, error: late.reason } : ending);
    }
    async #once(name, fn, options) {
        this.#refuseIfClosed('ctx.once');
        const step = (0, once_js_1.checkStep)(name, fn, options);
        this.#steps ??= new Set();
        if (this.#steps.has(name)) {
            const error = (0, once_js_1.repeated)(name);
            this.#verdict ??= { failed: true, error };
            throw error;
        }
        this.#steps.add(name);
        try {
            return (await (0, once_js_1.runStep)(this.#scope, step, this));
        }
        catch (error) {
            this.#steps.delete(name);
            // Caught or not, a job with a step in doubt must not pass for completed.
            if ((0, errors_js_1.is)(error, errors_js_1.OutcomeUnknownError))
                this.#verdict ??= { failed: true, error };
            throw error;
        }
    }
    async #transaction(fn) {
        this.#refuseIfClosed('ctx.transaction');
        if (this.#inFlight.size > 0) {
            throw new TypeError('ctx.transaction was called while a ctx.once step is still running.');
        }
        const { settings, held, completion } = this.#scope;
        const { records, timeoutMs } = settings;
        if (!records.transact) {
            throw new TypeError('ctx.transaction needs a store in your database, such as postgresStore.');
        }
        const unheard = this.#unheardFailure();
        if (unheard)
            throw unheard.error;
        this.#closedBecause = "ctx.transaction is the handler's last act";
        this.hasTransacted = true;
        let value;
        let committed;
        const work = async (transaction) => {
            this.#ownTransaction = transaction;
            value = await fn(transaction);
            committed = this.#written?.committed ?? completion(value);
            held.isCommitting = true;
            return committed;
        };
        try {
            await records.transact({ lease: held.lease, signal: this.#abort.signal, timeoutMs, work });
        }
        catch (error) {
            if ((0, errors_js_1.is)(error, errors_js_1.StoreError) || (0, errors_js_1.is)(error, errors_js_1.LeaseLostError))
                this.interrupt(error);
            throw error;
        }
        finally {
            held.isCommitting = false;
            this.#ownTransaction = undefined;
        }
        this.#verdict = this.#written ?? { failed: false, value, committed };
        return value;
    }
    /** It may be called again, as when a transaction that lost a race is run anew. */
    async #completeIn(transaction, value) {
        (0, transaction_js_1.checkTransaction)(transaction, "ctx.completeIn's transaction");
        const { settings, completion } = this.#scope;
        const written = { failed: false, value, committed: completion(value) };
        // `ctx.transaction` writes the completion itself, when its function returns.
        if (transaction !== this.#ownTransaction) {
            if (this.#verdict?.failed || this.#closedBecause !== COMPLETE_IN_CALLED) {
                this.#refuseIfClosed('ctx.completeIn');
            }
            if (this.#inFlight.size > 0) {
                throw new TypeError('ctx.completeIn was called while another ctx call is still running.');
            }
            if (!settings.records.completeIn) {
                throw new TypeError('ctx.completeIn needs a store in your database, such as postgresStore.');
            }
            const unheard = this.#unheardFailure();
            if (unheard)
                throw unheard.error;
            this.#closedBecause = COMPLETE_IN_CALLED;
            this.#hasCalledCompleteIn = true;
            this.hasTransacted = true;
            try {
                await settings.records.completeIn(transaction, written.committed);
            }
            catch (error) {
                // Caught or not, the work that it belonged to is not done.
                this.#refusal = { failed: true, error };
                throw error;
            }
            // An attempt that ended meanwhile has been reported as failed.
            if (this.#verdict?.failed)
                throw this.#verdict.error;
        }
        this.#written = written;
    }
    /** The database decides, whatever the handler returned or threw. */
    async #findCommit(ending) {
        const { settings, held, writes } = this.#scope;
        const find = async () => settings.records.findCommit?.(held.lease);
        try {
            while (!this.interruption) {
                const commit = await writes.tryOnce(find);
                if (commit === 'committed' && this.#written)
                    return this.#written;
                if (commit === 'lease-lost')
                    throw new errors_js_1.LeaseLostError();
                if (commit !== 'open')
                    break;
                await (0, clock_js_1.sleep)(OPEN_TRANSACTION_POLL_MS, { clock: settings.clock });
            }
        }
        catch (error) {
            return { failed: true, error };
        }
        if (ending.failed)
            return ending;
        const error = new Error('The transaction that was given to ctx.completeIn did not commit.');
        return this.#refusal ?? { failed: true, error };
    }
    #refuseIfClosed(call) {
        if (this.#verdict?.failed)
            throw this.#verdict.error;
        if (this.#closedBecause)
            throw new TypeError(`${call} is refused: ${this.#closedBecause}.`);
    }
    #unheardFailure() {
        for (const { failure } of this.#unheard)
            if (failure)
                return failure;
        return undefined;
    }
    #track(call) {
        const record = {};
        this.#inFlight.add(call);
        this.#unheard.add(record);
        call.then(() => this.#inFlight.delete(call), (error) => {
            this.#inFlight.delete(call);
            record.failure = { failed: true, error };
        });
        const watched = new WatchedPromise((resolve) => resolve(call));
        // The attempt reports a failure that nobody hears, so it need not end the process.
        watched.catch(() => { });
        watched.onHeard = () => this.#unheard.delete(record);
        return watched;
    }
}
exports.Attempt = Attempt;
