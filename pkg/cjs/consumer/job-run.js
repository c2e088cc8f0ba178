"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.JobRun = void 0;
const errors_js_1 = require("../errors.js");
const audit_js_1 = require("../store/audit.js");
const results_js_1 = require("../store/results.js");
const attempt_js_1 = require("./attempt.js");
const delivery_run_js_1 = require("./delivery-run.js");
const failure_js_1 = require("./failure.js");
const lease_js_1 = require("./lease.js");
/** A valid message's way through its claim and its attempt. */
class JobRun extends delivery_run_js_1.DeliveryRun {
    #job = this.message.facts.key;
    #verdict;
    async run(isolation) {
        const { breaker, rateLimitedMs } = this.state;
        if (rateLimitedMs > 0)
            return this.defer('RATE_LIMITED', rateLimitedMs);
        const pausedMs = this.message.delivery.deferIfPaused ? breaker?.remainingMs : 0;
        if (pausedMs)
            return this.defer('PAUSED', pausedMs);
        const tellBreaker = breaker?.watch(this.#job);
        const outcome = await this.withStore(async () => (await isolation.run(false, () => this.#claimBesideOthers())) ??
            isolation.run(true, () => this.#claimAlone()));
        tellBreaker?.(this.#verdict);
        return outcome;
    }
    /** Undefined for a job that must run alone. It is not claimed yet, so waiting costs it nothing. */
    async #claimBesideOthers() {
        if (this.message.asSpelled)
            await this.#adoptSpelledKey();
        const first = await this.#claim(false);
        const { claim } = first;
        if (claim.found !== 'running' || claim.dueInMs > 0 || !this.#mayTakeOver()) {
            return await this.#carryOut(first);
        }
        return this.#isSuspect(claim) ? undefined : this.#carryOut(await this.#claim(true));
    }
    /** A job that is on record under its key as it was spelled stays that job, with its steps. */
    async #adoptSpelledKey() {
        const { facts, letter, letters } = this.message.asSpelled;
        if (!(await this.writes.tryOnce(() => this.settings.records.exists(facts.key))))
            return;
        // The report holds the same facts.
        Object.assign(this.message.facts, facts);
        Object.assign(this.message, { letter, letters });
    }
    async #claimAlone() {
        return this.#carryOut(await this.#claim(this.#mayTakeOver()));
    }
    #mayTakeOver() {
        return !this.state.running.has(this.#job) && !this.state.link.hasJustRecovered;
    }
    /** Its lease has expired for the second time, or a neighbour could cost it its last attempt. */
    #isSuspect({ attempts, takeovers }) {
        const attemptsLeft = this.settings.retry.maxAttempts - attempts;
        return attemptsLeft === 1 || (attemptsLeft > 1 && takeovers > 0);
    }
    async #claim(takesOver) {
        const { records, clock, contract, leaseMs, ignoresConflicts } = this.settings;
        const { facts, contentHash, comparableHash, spelledComparableHash, letter, letters } = this.message;
        const lease = { key: facts.key, token: clock.uuid(), leaseMs, memory: undefined };
        const command = {
            type: 'claim',
            message: facts,
            lease,
            contract: (0, audit_js_1.asStoredName)(contract.name),
            formerNames: contract.formerNames,
            jobType: letter.jobType && (0, audit_js_1.asStoredName)(letter.jobType),
            spelledComparableHash,
            contentHash,
            comparableHash,
            ignoresConflicts,
            takesOver,
            letters,
        };
        const sentAt = clock.monotonic();
        try {
            return { lease, sentAt, claim: await this.writes.tryOnce(() => records.claim(command)) };
        }
        catch (error) {
            // The claim may have been committed although its reply was lost.
            this.#giveBack(lease, error);
            throw error;
        }
    }
    #carryOut({ lease, sentAt, claim }) {
        this.claimedWith = lease;
        if (claim.found !== 'claimed')
            return this.#turnAway(claim);
        const { attempt, reason } = claim;
        this.report({ event: 'claimed', attempt, reason });
        if (attempt > this.settings.retry.maxAttempts) {
            // The job may be what kills its workers.
            const errorMessage = 'The last attempt ended without a word from its worker.';
            return this.deadLetter({ lease, reason: 'RETRIES_EXHAUSTED', errorMessage });
        }
        return this.#attempt(lease, sentAt, claim);
    }
    /** For a delivery that found its job in other hands, or ended. */
    #turnAway(claim) {
        switch (claim.found) {
            case 'conflict':
                return this.deadLetter({ reason: 'KEY_CONFLICT', hint: hintOn(claim) });
            case 'completed':
                return this.answer({ status: 'duplicate', result: (0, results_js_1.fromStored)(claim.result) });
            case 'erased':
                return this.answer({ status: 'duplicate', result: undefined }, { reason: 'ERASED' });
            case 'dead-lettered': {
                const { reason, deadLetterId } = claim;
                return this.answer({ status: 'dead-lettered', reason, deadLetterId });
            }
            default: {
                const isDue = claim.dueInMs <= 0;
                const reason = claim.found === 'waiting' && !isDue ? 'NOT_DUE' : 'IN_PROGRESS';
                const delayMs = isDue ? this.settings.leaseMs : claim.dueInMs;
                return this.answer({ status: 'deferred', reason, delayMs });
            }
        }
    }
    async #attempt(lease, sentAt, claim) {
        const { settings, writes } = this;
        const { attempt } = claim;
        const { job, facts, delivery } = this.message;
        const completion = (value) => {
            const { result, error } = this.#toStored(value);
            return { type: 'complete', message: facts, lease, attempt, result, error };
        };
        const claimedAt = settings.clock.monotonic();
        const held = new lease_js_1.HeldLease(lease, sentAt, settings, () => running.interrupt(new errors_js_1.LeaseLostError()));
        const toStored = (value) => this.#toStored(value).result;
        const running = new attempt_js_1.Attempt({ settings, held, writes, toStored, completion });
        this.state.running.add(this.#job);
        try {
            if (claim.deferredFor === 'SERIALIZATION_FAILURE') {
                const isHeld = await writes.send(() => held.holdFor(settings.timeoutMs));
                if (!isHeld)
                    return await this.leaseLost(lease, attempt);
            }
            const ending = await running.run(job, { attempt, version: facts.version, delivery });
            if (!ending.failed)
                return await this.#complete(ending.committed ?? completion(ending.value), ending);
            const ageMs = claim.ageMs + settings.clock.monotonic() - claimedAt;
            return await this.#fail(lease, { ...claim, ageMs }, ending.error, running.hasTransacted);
        }
        finally {
            held.release();
            this.state.running.delete(this.#job);
        }
    }
    async #complete(command, ending) {
        this.#verdict = 'completed';
        const write = () => this.settings.records.complete(command);
        const isHeld = ending.committed || (await this.writes.send(write));
        if (!isHeld)
            return this.leaseLost(command.lease, command.attempt);
        this.report((0, audit_js_1.auditEntryOf)(command));
        return { status: 'completed', result: ending.value };
    }
    async #fail(lease, claim, error, hasTransacted) {
        const { attempt } = claim;
        const response = (0, failure_js_1.respondTo)(error, claim, this.settings, hasTransacted);
        const thrown = (0, errors_js_1.is)(error, errors_js_1.OutcomeUnknownError) ? (error.cause ?? error) : error;
        if (response.action === 'lease-lost')
            return this.leaseLost(lease, attempt);
        if (response.action === 'dead-letter') {
            const { reason, pauseMs = 0 } = response;
            if (reason === 'RETRIES_EXHAUSTED' || reason === 'OUTCOME_UNKNOWN')
                this.#verdict = 'failed';
            this.state.pauseForRateLimit(pauseMs);
            const words = { errorMessage: (0, failure_js_1.explain)(error), stack: (0, failure_js_1.stackOf)(thrown) };
            return this.deadLetter({ lease, attempt, reason, ...words }, { thrown });
        }
        const { action, delayMs } = response;
        if (action === 'store-down') {
            this.state.link.markDown(thrown);
            this.#giveBack(lease, thrown);
            return this.defer('STORE_UNAVAILABLE', delayMs, { thrown });
        }
        if (action === 'retry')
            this.#verdict = 'failed';
        if (action === 'wait')
            this.state.pauseForRateLimit(delayMs);
        const { records } = this.settings;
        const fields = {
            message: this.message.facts,
            lease,
            attempt,
            delayMs,
            error: (0, failure_js_1.summarize)(thrown),
        };
        const command = action === 'retry'
            ? { type: 'retry', ...fields }
            : {
                type: 'defer',
                reason: action === 'wait' ? 'RATE_LIMITED' : 'SERIALIZATION_FAILURE',
                ...fields,
            };
        const isHeld = await this.writes.send(() => command.type === 'retry' ? records.retry(command) : records.defer(command));
        if (!isHeld)
            return this.leaseLost(lease, attempt, { thrown });
        this.report({ ...(0, audit_js_1.auditEntryOf)(command), thrown });
        return command.type === 'retry'
            ? { status: 'retry', delayMs }
            : { status: 'deferred', reason: command.reason, delayMs };
    }
    /** Refunds the attempt once the store is back. The broker has done the waiting by then. */
    #giveBack(lease, thrown) {
        this.writes.sendInBackground(() => this.settings.records.defer({
            type: 'defer',
            message: this.message.facts,
            lease,
            reason: 'STORE_UNAVAILABLE',
            delayMs: 0,
            error: (0, failure_js_1.summarize)(thrown),
        }));
    }
    /** A value that cannot be stored is stored as none: the work is done all the same. */
    #toStored(value) {
        try {
            return { result: (0, results_js_1.toStored)(value) };
        }
        catch (problem) {
            const text = 'a handler or step returned what cannot be recorded. It is recorded as undefined.';
            this.state.warn('RESULT_NOT_STORED', text);
            return { result: null, error: (0, failure_js_1.summarize)(problem) };
        }
    }
}
exports.JobRun = JobRun;
function hintOn({ otherContract, isOtherType }) {
    if (otherContract !== undefined) {
        const renamed = `If this contract was renamed, give it formerNames: ['${otherContract}'] and redrive: the job keeps its steps.`;
        const other = 'Only if they are different kinds of job, give each a consumer name of its own.';
        return `A job of the contract '${otherContract}' has this key. ${renamed} ${other}`;
    }
    if (!isOtherType)
        return undefined;
    return 'A job of another type has this key. If they are different jobs, give each type a consumer of its own.';
}
