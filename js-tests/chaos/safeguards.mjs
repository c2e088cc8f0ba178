// How to take each safeguard out of the built package, and the failure that a chaos run must then
// report. An edit is a text that pkg/esm holds once, and what replaces it.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesUnder } from '../../scripts/files.mjs';
import { root } from '../../scripts/shell.mjs';

export const SAFEGUARDS = {
  fencing: {
    failure: 'written twice',
    edits: [
      ['job?.token === token ? job : undefined', 'job'],
      [" && !('isInTransaction' in command)", ''],
    ],
  },
  renewal: {
    failure: 'taken from a live worker',
    edits: [['RENEWALS_IN_A_LEASE) {', 'RENEWALS_IN_A_LEASE) { return () => {};']],
  },
  // The step is then on record only once its call has returned.
  decision: {
    failure: 'sent twice',
    edits: [
      ['value = await fn(key);', 'await writes.send(cancel).catch(stop); value = await fn(key);'],
    ],
  },
  tombstone: {
    failure: 'ran after erasure',
    edits: [
      [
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
      ['withDeadline(answer, ms,', 'withDeadline(answer, Infinity,'],
      [
        'withDeadline(connection.query(statement), ms,',
        'withDeadline(connection.query(statement), Infinity,',
      ],
    ],
  },
};

/** The file that an edit changes, and its new text. It throws if the code has moved on, and the edit must follow. */
export function edited([from, to], folder = join(root, 'pkg/esm')) {
  const files = filesUnder(folder).filter((file) => file.endsWith('.js'));
  const split = files.map((file) => [file, readFileSync(join(folder, file), 'utf8').split(from)]);
  const count = split.reduce((sum, [, parts]) => sum + parts.length - 1, 0);
  if (count !== 1) throw new Error(`pkg/esm holds "${from}" ${count} times.`);
  const [file, parts] = split.find(([, parts]) => parts.length === 2);
  return [join(folder, file), parts.join(to)];
}
