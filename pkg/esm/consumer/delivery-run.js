import { backoffMs } from '../backoff.js';
import { auditEntryOf } from '../store/audit.js';
import { explain, summarize } from './failure.js';
import { WriteQueue } from './store-link.js';
const NO_DETAILS = { reason: undefined, delayMs: undefined, deadLetterId: undefined };
/** What can become of any message: a dead letter, or a deferral. */
export class DeliveryRun {
    constructor(state, message, report) {
        this.state = state;
        this.settings = state.settings;
        this.message = message;
        this.report = report;
        this.writes = new WriteQueue(state.link);
    }
    refuse() {
        const { error, ...cause } = this.message.refusal;
        const errorMessage = explain(error);
        return this.withStore(() => this.deadLetter({ ...cause, errorMessage }, { thrown: error }));
    }
    async withStore(work) {
        const { link } = this.state;
        try {
            if (!link.isUp)
                await link.probe();
            const outcome = await work();
            if (!('reason' in outcome && outcome.reason === 'STORE_UNAVAILABLE'))
                link.markServed();
            return outcome;
        }
        catch (error) {
            const { retry, clock } = this.settings;
            return this.defer('STORE_UNAVAILABLE', backoffMs(1, retry, clock.random), { thrown: error });
        }
    }
    defer(reason, delayMs, failure) {
        const error = failure && summarize(failure.thrown);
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
            error: failure && summarize(failure.thrown),
            letter: { ...letter, ...diagnosis },
            letters,
        };
        const write = () => this.settings.records.deadLetter(command);
        const stored = await (lease ? this.writes.send(write) : this.writes.tryOnce(write));
        if (!stored)
            return this.leaseLost(lease, attempt, failure);
        const { id: deadLetterId, isNew: isNewDeadLetter } = stored;
        this.report({ ...auditEntryOf(command), deadLetterId, isNewDeadLetter, ...failure });
        return { status: 'dead-lettered', reason, deadLetterId };
    }
    async leaseLost({ key, leaseMs }, attempt, failure) {
        const hasEnded = await this.writes.tryOnce(() => this.settings.records.hasEnded(key));
        const delayMs = hasEnded ? 0 : leaseMs;
        return this.answer({ status: 'deferred', reason: 'LEASE_LOST', delayMs }, { attempt }, failure);
    }
    /**
     * For an outcome that is already true. A deferral stands even if its audit record cannot be stored.
     * Any other ends the message, and that record's commit is the proof that the outcome will last.
     */
    async answer(outcome, details, failure) {
        const { status, reason, delayMs, deadLetterId } = { ...NO_DETAILS, ...outcome };
        const { facts: message } = this.message;
        const error = failure && summarize(failure.thrown);
        const command = {
            type: 'note',
            message,
            status,
            reason,
            delayMs,
            error,
            ...details,
        };
        const noting = this.writes.tryOnce(() => this.settings.records.note(command, this.claimedWith));
        if (status === 'deferred')
            await noting.catch(() => { });
        else if (!(await noting))
            return this.defer('IN_PROGRESS', 0);
        this.report({ ...auditEntryOf(command), deadLetterId, ...failure });
        return outcome;
    }
}
