// How the writes of a batch cross to one statement: as an array for each parameter.
//
// A plan outlives the small table that it was made for. So such a statement finds its jobs by a
// subquery for each key, never by a join that the planner could turn into a scan of the table.
import { BinaryArray, type ItemType } from './binary-array.js';

/** A larger result crosses alone, so that no other job waits for it. */
export const MOST_RESULT_BYTES = 8 * 1024;

/** The parameters that each write has a value of, with their types. */
export type Columns = Readonly<Record<string, ItemType>>;

export const LEASE = { key: 'bytea', token: 'uuid' } as const;
export const MESSAGE = {
  consumer: 'text',
  version: 'bigint',
  bytes: 'bigint',
  messageId: 'text',
} as const;

/** SQL for a row of each write, numbered `n` from 0. */
export function rowsOf(columns: Columns): string {
  // Told how short the arrays are, the server would plan the statement anew each time.
  const items = Object.entries({ ...columns, n: 'integer' }).map(
    ([name, type]) => `unnest((select $${name}::${type}[])) as ${name}`,
  );
  return `select ${items}`;
}

/**
 * SQL for those writes whose row in `table` meets `condition` and could be locked at once, with that
 * row's `place`. The limit limits nothing, but the planner then expects one row, and so an update goes
 * straight to each place. It misses a row that has changed since the statement began.
 */
export function lockRows(columns: Columns, table: string, condition: string, lock: string): string {
  return `select * from (${rowsOf(columns)}) given, lateral (
      select ctid as place from queue_contract.${table} where ${condition}
      for ${lock} skip locked) locked
    limit (select null::bigint)`;
}

export function lockJobs(columns: Columns, condition: string, lock: string): string {
  return lockRows(columns, 'jobs', `key = given.key and ${condition}`, lock);
}

export function arraysOf(columns: Columns, writes: object[]): Record<string, BinaryArray> {
  const arrays: Record<string, BinaryArray> = { n: new BinaryArray('integer', [...writes.keys()]) };
  for (const [name, type] of Object.entries(columns)) {
    const items = writes.map((write) => (write as Record<string, unknown>)[name] ?? null);
    // The server fills a short array up with nulls.
    arrays[name] = new BinaryArray(type, items.some((item) => item !== null) ? items : []);
  }
  return arrays;
}

/** SQL for the one row in which a statement tells that it has done the writes in `source`. */
export function selectDone(source: string): string {
  return `select coalesce(json_agg(n), '[]')::text as done from ${source}`;
}

export interface Done {
  readonly done: string;
}

/** `answer` in the place of each write that was done. */
export function answersOf<Answer>([{ done }]: Done[], answer: Answer): Answer[] {
  const answers: Answer[] = [];
  for (const n of JSON.parse(done)) answers[n] = answer;
  return answers;
}
