// The two ways in which anything leaves a store: erasure and pruning.
import { optionalObject, refuseUnknown, spanMs, wholeNumber } from '../options.js';
import { laterActionOf } from './action.js';
import { checkedSubjectHash, tombstoneOf } from './keys.js';
export function eraseCommand(subject, options) {
    const subjectHash = checkedSubjectHash(subject);
    // In a body that could not be read, a number may as well be a quantity as an id.
    const isDistinctive = Number.isNaN(Number(subject));
    const mention = isDistinctive ? Buffer.from(JSON.stringify(subject)) : undefined;
    const tombstone = tombstoneOf(subjectHash);
    return { subjectHash, mention, tombstone, ...laterActionOf(options, 'erase') };
}
const THIRTY_DAYS_MS = 30 * 86_400_000;
export function pruneCommand(retention = {}) {
    optionalObject(retention, 'retention', '{ jobsMs: 86_400_000 }');
    const { jobsMs = THIRTY_DAYS_MS, deadLettersMs = THIRTY_DAYS_MS, batchSize = 1000, ...rest } = retention;
    refuseUnknown(rest, 'prune');
    return {
        jobsMs: spanMs(jobsMs, 'jobsMs', 0),
        deadLettersMs: spanMs(deadLettersMs, 'deadLettersMs', 0),
        batchSize: wholeNumber(batchSize, 'batchSize', 1, 1_000_000),
    };
}
