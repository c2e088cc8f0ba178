// How to take each safeguard out of the built package, and the failure that a chaos run must then
// report. An edit is a file under pkg/esm, a text that it holds once, and what replaces that text.
import { readFileSync } from 'node:fs';

export const SAFEGUARDS = {
  fencing: {
    failure: 'written twice',
    edits: [
      ['store/rules/decision.js', 'job?.token === token ? job : undefined', 'job'],
      ['store/rules/attempt.js', " && !('isInTransaction' in command)", ''],
    ],
  },
  renewal: {
    failure: 'taken from a live worker',
    edits: [
      ['consumer/lease.js', 'RENEWALS_IN_A_LEASE) {', 'RENEWALS_IN_A_LEASE) { return () => {};'],
    ],
  },
  // The step is then on record only once its call has returned.
  decision: {
    failure: 'sent twice',
    edits: [
      ['consumer/once.js', 'let value;', 'await writes.send(cancel).catch(stop); let value;'],
    ],
  },
  tombstone: {
    failure: 'ran after erasure',
    edits: [
      [
        'store/erasure.js',
        'const notSearched =',
        `for (const key of jobs.keys()) await adapter.removeJobs([(await ledger.read({ key })).job]);
        await adapter.removeExpired({ tombstonesMs: 0, countsMs: 1e9, batchSize: 1 });
        const notSearched =`,
      ],
    ],
  },
  deadline: {
    failure: 'stuck on a silent store',
    edits: [
      [
        'adapters/stores/postgres/loan.js',
        'withDeadline(answer, ms,',
        'withDeadline(answer, Infinity,',
      ],
      [
        'adapters/stores/postgres/database.js',
        'withDeadline(connection.query(statement), ms,',
        'withDeadline(connection.query(statement), Infinity,',
      ],
    ],
  },
};

/** The file's text after an edit. It throws if the code has moved on, and the edit must follow. */
export function edited([file, from, to]) {
  const parts = readFileSync(new URL(`../../pkg/esm/${file}`, import.meta.url), 'utf8').split(from);
  if (parts.length !== 2) throw new Error(`${file} holds "${from}" ${parts.length - 1} times.`);
  return parts.join(to);
}
