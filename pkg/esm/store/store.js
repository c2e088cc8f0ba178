// A store as its users see it, and what an adapter supplies to make one.
import { systemClock } from '../clock.js';
import { selectionOf } from './dead-letter-filter.js';
import { discard, list, resolve, show, } from './dead-letters.js';
import { selectedKey, withStepKeys, } from './history.js';
import { checkedSubjectHash } from './keys.js';
import { createOutbox } from './outbox.js';
import { payloads } from './payloads.js';
import { redrive } from './redrive.js';
import { eraseCommand, pruneCommand, } from './removal.js';
import { statusQuery, } from './status.js';
/** `clock` times a redrive's sends. */
export function createStore(adapter, clock = systemClock) {
    const letters = adapter.deadLetters;
    return {
        '~records': adapter.jobs,
        migrate: () => adapter.migrate(),
        payloads: payloads(adapter.payloads),
        deadLetters: {
            summary: async (filter = {}) => letters.summary(selectionOf(filter)),
            list: list.bind(null, letters),
            show: show.bind(null, letters),
            discard: discard.bind(null, letters),
            resolve: resolve.bind(null, letters),
            redrive: redrive.bind(null, letters, clock),
        },
        outbox: (options) => createOutbox(adapter.outbox, clock, options),
        async history(job) {
            const found = await adapter.history(selectedKey(job));
            return found && withStepKeys(found);
        },
        subjectHistory: async (subject) => (await adapter.subjectHistory(checkedSubjectHash(subject))).map(withStepKeys),
        status: async (options) => adapter.status(statusQuery(options)),
        erase: async (subject) => adapter.erase(eraseCommand(subject)),
        prune: async (retention) => adapter.prune(pruneCommand(retention)),
    };
}
