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

/** SQL for a row of each write, numbered `n` from 1. */
export function rowsOf(columns: Columns): string {
  // Told how short the arrays are, the server would plan the statement anew each time.
  const arrays = Object.entries(columns).map(([name, type]) => `(select $${name}::${type}[])`);
  return `select * from unnest(${arrays}) with ordinality as given (${Object.keys(columns)}, n)`;
}

/**
 * SQL for those rows whose job meets `condition`, and could be locked at once. The planner expects
 * one row from such a comparison, and so an update finds each job again by its key.
 */
export function lockJobs(columns: Columns, condition: string, lock: string): string {
  return `select * from (${rowsOf(columns)}) given
    where given.key = (
      select key from queue_contract.jobs where key = given.key and ${condition}
      for ${lock} skip locked)`;
}

export function arraysOf(columns: Columns, writes: object[]): Record<string, unknown> {
  const arrays: Record<string, unknown> = {};
  for (const [name, type] of Object.entries(columns)) {
    const items = writes.map((write) => (write as Record<string, unknown>)[name] ?? null);
    arrays[name] = new BinaryArray(type, items);
  }
  return arrays;
}

/** What a statement returns for a write that it has done. */
export interface Done {
  readonly n: number;
}

/** An answer in the place of each write for which the statement returned a row. */
export function answersOf<Row extends Done, Answer>(
  rows: Row[],
  answerOf: (row: Row) => Answer,
): Answer[] {
  const answers: Answer[] = [];
  for (const row of rows) answers[row.n - 1] = answerOf(row);
  return answers;
}
