// A store as its users see it.
import { systemClock } from '../clock.js';
import { optionalFunction, optionalObject, refuseUnknown } from '../options.js';
import { correct } from './correction.js';
import { discard, letterHistory, list, show, summary, } from './dead-letters.js';
import { Desk } from './desk.js';
import { erase } from './erasure.js';
import { history, selectedKey, subjectHistory, } from './history.js';
import { jobRecords } from './jobs.js';
import { createOutbox } from './outbox.js';
import { countsByStep, outcomesQuery, } from './outcomes.js';
import { payloads } from './payloads.js';
import { prune } from './pruning.js';
import { redrive } from './redrive.js';
import { resolve, resolveAll } from './resolution.js';
import { healthOf, healthQuery, statusQuery, } from './status.js';
/** Makes a store of your own database. It checks what callers pass, and holds the shared rules. */
export function createStore(adapter, 
/** @internal It paces a redrive, and ends the default span of `outcomes`. */
clock = systemClock) {
    const jobs = jobRecords(adapter, clock);
    const desk = () => new Desk(adapter, clock);
    return {
        '~records': jobs,
        async migrate(options) {
            optionalObject(options, "migrate's options", '{ onProgress }');
            const { onProgress = () => { }, ...rest } = options ?? {};
            refuseUnknown(rest, 'migrate');
            optionalFunction(onProgress, 'onProgress');
            return adapter.migrate(onProgress);
        },
        payloads: payloads(adapter.payloads),
        deadLetters: {
            summary: (filter) => summary(desk(), filter),
            list: (options) => list(desk(), options),
            show: (id, options) => show(desk(), id, options),
            history: (id) => letterHistory(desk(), id),
            discard: (filter, options) => discard(desk(), filter, options),
            resolve: (id, resolution) => resolve(desk(), id, resolution),
            resolveAll: (filter, options) => resolveAll(desk(), filter, options),
            redrive: (filter, options) => redrive(desk(), filter, options),
            correct: (id, correction) => correct(desk(), id, correction),
        },
        outbox: (options) => createOutbox({ records: adapter.outbox, jobs, clock }, options),
        history: async (job) => history(desk(), selectedKey(job)),
        subjectHistory: (subject, options) => subjectHistory(desk(), subject, options),
        status: async (options) => adapter.status(statusQuery(options)),
        health: async (options) => (await adapter.status(healthQuery(options))).map(healthOf),
        async outcomes(options) {
            const query = outcomesQuery(options, clock.now());
            return countsByStep(query, await adapter.outcomes(query));
        },
        erase: (subject, options) => erase(desk(), subject, options),
        prune: (retention) => prune(desk(), retention),
    };
}
