// A store as its users see it, and what an adapter supplies to make one.
import { systemClock } from '../clock.js';
import { correct } from './correction.js';
import { checkId } from './dead-letter-filter.js';
import { discard, list, show, summary, } from './dead-letters.js';
import { limitOf, selectedKey, withStepKeys, } from './history.js';
import { checkedSubjectHash } from './keys.js';
import { createOutbox } from './outbox.js';
import { countsByStep, outcomesQuery, } from './outcomes.js';
import { payloads } from './payloads.js';
import { redrive } from './redrive.js';
import { eraseCommand, pruneCommand, } from './removal.js';
import { resolve, resolveAll } from './resolution.js';
import { healthOf, healthQuery, statusQuery, } from './status.js';
/** Makes a store of your own database. It checks what callers pass, and holds the shared rules. */
export function createStore(adapter, 
/** @internal It paces a redrive, and ends the default span of `outcomes`. */
clock = systemClock) {
    const letters = adapter.deadLetters;
    return {
        '~records': adapter.jobs,
        migrate: () => adapter.migrate(),
        payloads: payloads(adapter.payloads),
        deadLetters: {
            summary: summary.bind(null, letters),
            list: list.bind(null, letters),
            show: show.bind(null, letters),
            history: async (id) => letters.events(checkId(id)),
            discard: discard.bind(null, letters),
            resolve: resolve.bind(null, letters),
            resolveAll: resolveAll.bind(null, letters),
            redrive: redrive.bind(null, letters, clock),
            correct: correct.bind(null, adapter, clock),
        },
        outbox: (options) => createOutbox(adapter.outbox, clock, options),
        async history(job) {
            const found = await adapter.history(selectedKey(job));
            return found && withStepKeys(found);
        },
        subjectHistory: async (subject, options) => (await adapter.subjectHistory(checkedSubjectHash(subject), limitOf(options))).map(withStepKeys),
        status: async (options) => adapter.status(statusQuery(options)),
        health: async (options) => (await adapter.status(healthQuery(options))).map(healthOf),
        async outcomes(options) {
            const query = outcomesQuery(options, clock.now());
            return countsByStep(query, await adapter.outcomes(query));
        },
        erase: async (subject, options) => adapter.erase(eraseCommand(subject, options)),
        prune: async (retention) => adapter.prune(pruneCommand(retention)),
    };
}
