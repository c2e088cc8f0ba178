"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.processDelivery = processDelivery;
const backoff_js_1 = require("../backoff.js");
const errors_js_1 = require("../errors.js");
const audit_js_1 = require("../store/audit.js");
const results_js_1 = require("../store/results.js");
const attempt_js_1 = require("./attempt.js");
const failure_js_1 = require("./failure.js");
const lease_js_1 = require("./lease.js");
const report_js_1 = require("./report.js");
const store_link_js_1 = require("./store-link.js");
const telemetry_js_1 = require("./telemetry.js");
/** Takes one message to a recorded outcome. A router's routes share its `isolation`. */
function processDelivery(state, read, delivery, isolation = state.isolation) {
    const observation = (0, telemetry_js_1.observe)(state.settings.name, delivery);
    const message = read();
    const report = (0, report_js_1.createReport)(state, message.facts, observation);
    const run = () => message.refusal
        ? new DeliveryRun(state, message, report).refuse()
        : new JobRun(state, message, report).run(isolation);
    return observation ? observation.within(run) : run();
}
const NO_DETAILS = { reason: undefined, delayMs: undefined, deadLetterId: undefined };
/** What can become of any message: a dead letter, or a deferral. */
class DeliveryRun {
    constructor(state, message, report) {
        this.state = state;
        this.settings = state.settings;
        this.message = message;
        this.report = report;
        this.writes = new store_link_js_1.WriteQueue(state.link);
    }
    refuse() {
        const { error, ...cause } = this.message.refusal;
        const errorMessage = (0, failure_js_1.explain)(error);
        return this.withStore(() => this.deadLetter({ ...cause, errorMessage }, { thrown: error }));
    }
    async withStore(work) {
        const { link } = this.state;
        try {
            if (!link.isUp)
                await link.probe();
            return await work();
        }
        catch (error) {
            const { retry, clock } = this.settings;
            return this.defer('STORE_UNAVAILABLE', (0, backoff_js_1.backoffMs)(1, retry, clock.random), { thrown: error });
        }
    }
    defer(reason, delayMs, failure) {
        const error = failure && (0, failure_js_1.summarize)(failure.thrown);
        this.report({ event: 'deferred', reason, delayMs, error, ...failure });
        return { status: 'deferred', reason, delayMs };
    }
    async deadLetter({ lease, attempt, reason, ...diagnosis }, failure) {
        const { facts, letter, letters } = this.message;
        const command = {
            type: 'deadLetter',
            message: facts,
            lease,
            attempt,
            reason,
            error: failure && (0, failure_js_1.summarize)(failure.thrown),
            letter: { ...letter, ...diagnosis },
            letters,
        };
        const write = () => this.settings.records.deadLetter(command);
        const stored = await (lease ? this.writes.send(write) : this.writes.tryOnce(write));
        if (!stored)
            return this.leaseLost(lease, attempt, failure);
        const { id: deadLetterId, isNew: isNewDeadLetter } = stored;
        this.report({ ...(0, audit_js_1.auditEntryOf)(command), deadLetterId, isNewDeadLetter, ...failure });
        return { status: 'dead-lettered', reason, deadLetterId };
    }
    async leaseLost({ key, leaseMs }, attempt, failure) {
        const hasEnded = await this.writes.tryOnce(() => this.settings.records.hasEnded(key));
        const delayMs = hasEnded ? 0 : leaseMs;
        return this.answer({ status: 'deferred', reason: 'LEASE_LOST', delayMs }, { attempt }, failure);
    }
    /** For an outcome that is already true, and stands even if its audit record cannot be stored. */
    async answer(outcome, details, failure) {
        const { status, reason, delayMs, deadLetterId } = { ...NO_DETAILS, ...outcome };
        const { facts: message } = this.message;
        const error = failure && (0, failure_js_1.summarize)(failure.thrown);
        const command = {
            type: 'note',
            message,
            status,
            reason,
            delayMs,
            error,
            ...details,
        };
        await this.writes.tryOnce(() => this.settings.records.note(command)).catch(() => { });
        this.report({ ...(0, audit_js_1.auditEntryOf)(command), deadLetterId, ...failure });
        return outcome;
    }
}
/** A valid message's way through its claim and its attempt. */
class JobRun extends DeliveryRun {
    #job = this.message.facts.key.toString('hex');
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
        const first = await this.#claim(false);
        const { claim } = first;
        if (claim.found !== 'running' || claim.dueInMs > 0 || !this.#mayTakeOver()) {
            return await this.#carryOut(first);
        }
        return this.#isSuspect(claim) ? undefined : this.#carryOut(await this.#claim(true));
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
        const { facts, contentHash, comparableHash, letters } = this.message;
        const lease = { key: facts.key, token: clock.uuid(), leaseMs };
        const command = {
            type: 'claim',
            message: facts,
            lease,
            contract: contract.name,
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
            case 'conflict': {
                const hint = claim.otherContract &&
                    `A job of the contract '${claim.otherContract}' has this key. Give each contract a consumer name of its own.`;
                return this.deadLetter({ reason: 'KEY_CONFLICT', hint });
            }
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
        const completion = (value) => ({
            type: 'complete',
            message: facts,
            lease,
            attempt,
            ...this.#toStored(value),
        });
        const claimedAt = settings.clock.monotonic();
        const held = new lease_js_1.HeldLease(lease, sentAt, settings, () => running.interrupt(new errors_js_1.LeaseLostError()));
        const toStored = (value) => this.#toStored(value).result;
        const running = new attempt_js_1.Attempt({ settings, held, writes, toStored, completion });
        this.state.running.add(this.#job);
        try {
            const ending = await running.run(job, { attempt, version: facts.version, delivery });
            if (!ending.failed)
                return await this.#complete(ending.committed ?? completion(ending.value), ending);
            const ageMs = claim.ageMs + settings.clock.monotonic() - claimedAt;
            return await this.#fail(lease, { ...claim, ageMs }, ending.error);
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
    async #fail(lease, claim, error) {
        const { attempt } = claim;
        const response = (0, failure_js_1.respondTo)(error, claim, this.settings);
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
        else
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
            : { type: 'defer', reason: 'RATE_LIMITED', ...fields };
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
            const text = 'a handler or step returned what is not plain data. It is recorded as undefined.';
            this.state.warn('RESULT_NOT_STORED', text);
            return { result: null, error: (0, failure_js_1.summarize)(problem) };
        }
    }
}
