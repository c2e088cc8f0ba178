import type { OffloadRecords } from '../../../store/offloads.js';
import type { Query } from './sql.js';
import { base64, interval } from './sql.js';

const NEEDED_UNTIL = `now() + ${interval('$forMs')}`;
const NAMED = 'name = any ($names::text[])';
const OF_SUBJECT = "where subject_hash = decode($subjectHash, 'hex')";

const ADD = `
  insert into queue_contract.offloads (name, home, subject_hash, data, needed_until)
  values ($name::text, $home::text, decode($subjectHash, 'hex'), $data, ${NEEDED_UNTIL})
  on conflict (name) do nothing`;
const READ = `select ${base64('data')} as data from queue_contract.offloads where name = $name::text`;
const KEEP = `
  update queue_contract.offloads set needed_until = greatest(needed_until, ${NEEDED_UNTIL})
  where ${NAMED} and needed_until > 'epoch'`;
const FIND_OF_SUBJECT = `select home from queue_contract.offloads ${OF_SUBJECT}`;
const RELEASE = `
  update queue_contract.offloads set subject_hash = null, data = null, needed_until = 'epoch'
  ${OF_SUBJECT} returning home`;
const FIND_SPENT = `
  select name from queue_contract.offloads
  where home = $home::text and needed_until <= to_timestamp($until::float8 / 1000) limit $limit::int`;
const REMOVE = `delete from queue_contract.offloads where ${NAMED}`;

export function offloadRecords(query: Query): OffloadRecords {
  return {
    add: async (record, forMs) => void (await query(ADD, { ...record, forMs })),
    isEmpty: async () => (await query('select from queue_contract.offloads limit 1')).length === 0,
    async readData(name) {
      const [row] = await query<{ data: string | null }>(READ, { name });
      return row?.data ? Buffer.from(row.data, 'base64') : undefined;
    },
    keep: async (names, forMs) => void (await query(KEEP, { names, forMs })),
    async release(subjectHash, isDryRun) {
      const rows = await query<{ home: string }>(isDryRun ? FIND_OF_SUBJECT : RELEASE, {
        subjectHash,
      });
      return rows.map(({ home }) => home);
    },
    findSpent: async (home, until, limit) =>
      (await query<{ name: string }>(FIND_SPENT, { home, until, limit })).map(({ name }) => name),
    remove: async (names) => void (await query(REMOVE, { names })),
  };
}
