import type { OffloadRecords } from '../../../store/offloads.js';
import type { Query } from './sql.js';
import { base64, DURABLY, interval } from './sql.js';

const NEEDED_UNTIL = `now() + ${interval('$forMs')}`;
const NAMED = 'name = any ($names::text[])';
const OF_SUBJECT = "where decode($subjectHash, 'hex') in (subject_hash, seen_subject_hash)";

const ADD = `
  insert into queue_contract.offloads (name, home, subject_hash, seen_subject_hash, data, needed_until)
  values ($name::text, $home::text, decode($sent, 'hex'), decode($seen, 'hex'), $data, ${NEEDED_UNTIL})
  on conflict (name) do nothing returning ${DURABLY}`;
const READ = `select ${base64('data')} as data from queue_contract.offloads where name = $name::text`;
const KEEP = `
  update queue_contract.offloads set needed_until = greatest(needed_until, ${NEEDED_UNTIL})
  where ${NAMED} and needed_until > 'epoch'`;
const FIND_OF_SUBJECT = `select name, home from queue_contract.offloads ${OF_SUBJECT}`;
const RELEASE = `
  update queue_contract.offloads
  set subject_hash = null, seen_subject_hash = null, data = null, needed_until = 'epoch'
  ${OF_SUBJECT} returning name, home, ${DURABLY}`;
const FIND_SPENT = `
  select name from queue_contract.offloads
  where home = $home::text and needed_until <= to_timestamp($until::float8 / 1000) limit $limit::int`;
const REMOVE = `delete from queue_contract.offloads where ${NAMED}`;

export function offloadRecords(query: Query): OffloadRecords {
  return {
    async add({ subjectHashes: [sent, seen], ...record }, forMs) {
      await query(ADD, { ...record, sent, seen, forMs });
    },
    isEmpty: async () => (await query('select from queue_contract.offloads limit 1')).length === 0,
    async readData(name) {
      const [row] = await query<{ data: string | null }>(READ, { name });
      return row?.data ? Buffer.from(row.data, 'base64') : undefined;
    },
    keep: async (names, forMs) => void (await query(KEEP, { names, forMs })),
    release: (subjectHash, isDryRun) =>
      query(isDryRun ? FIND_OF_SUBJECT : RELEASE, { subjectHash }),
    findSpent: async (home, until, limit) =>
      (await query<{ name: string }>(FIND_SPENT, { home, until, limit })).map(({ name }) => name),
    remove: async (names) => void (await query(REMOVE, { names })),
  };
}
