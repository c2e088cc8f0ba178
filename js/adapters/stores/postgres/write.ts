// Sends changes to the statement in write-statement.ts: as an array for each column, or one as it is.
import type { Change, Written } from '../../../store/adapter.js';
import { BinaryArray, plainItem } from './binary-array.js';
import type { Query } from './database.js';
import { COLUMNS, type Column, HAS, shapeOf } from './write-columns.js';
import { writeStatement } from './write-statement.js';

const statements = new Map<string | number, { sql: string; columns: Column[] }>();

/** Nothing is written unless `guard` holds. */
export async function write(query: Query, changes: readonly Change[], guard?: string) {
  let shape = 0;
  for (const change of changes) shape |= shapeOf(change);
  const isLone = changes.length === 1;
  const { sql, columns } = statementFor(shape, isLone, guard);
  const parameters: Record<string, unknown> = shape & HAS.newJob ? signsIn(changes) : {};
  for (const { name, type, of } of columns) {
    const items = changes.map(of);
    // The server fills a short array up with nulls.
    const isNeeded = items.some((item) => item !== undefined);
    parameters[name] = isLone
      ? plainItem(type, items[0])
      : new BinaryArray(type, isNeeded ? items : []);
  }
  const [{ now, done } = { now: 0, done: '[]' }] = await query<{ now: number; done: string }>(
    sql,
    parameters,
  );
  const written: Written[] = changes.map(() => undefined);
  for (const place of JSON.parse(done)) written[place] = Number(now);
  return written;
}

function statementFor(shape: number, isLone: boolean, guard: string | undefined) {
  const variant = 2 * shape + Number(isLone);
  const name = guard === undefined ? variant : variant + guard;
  const statement = statements.get(name) ?? {
    sql: writeStatement(shape, isLone, guard),
    columns: COLUMNS.filter(({ parts }) => parts & shape),
  };
  statements.set(name, statement);
  return statement;
}

function signsIn(changes: readonly Change[]) {
  const consumers = new Set<string>();
  const [hashes, tombstones]: string[][] = [[], []];
  for (const { unlessErased } of changes) {
    for (const consumer of unlessErased?.lettersAt?.consumers ?? []) consumers.add(consumer);
    for (const hash of unlessErased?.lettersAt?.hashes ?? []) hashes.push(hash);
    for (const hash of unlessErased?.tombstones ?? []) tombstones.push(hash);
  }
  return {
    consumers: new BinaryArray('text', [...consumers]),
    hashes: new BinaryArray('hash', hashes),
    tombstones: new BinaryArray('hash', tombstones),
  };
}
