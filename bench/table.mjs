// Tables of results: printed as Markdown, and written into docs/performance.md.
import { appendFileSync } from 'node:fs';

export const figure = (number) =>
  number.toLocaleString('en', { maximumSignificantDigits: number < 1000 ? 3 : 4 });

const columnsOf = (rows) => [...new Set(rows.flatMap(Object.keys))];
const cell = (value = '') => (typeof value === 'number' ? figure(value) : value);

function markdown(rows) {
  const columns = columnsOf(rows);
  const cells = rows.map((row) => columns.map((column) => cell(row[column])));
  const lines = [columns, columns.map(() => '---'), ...cells];
  return lines.map((line) => `| ${line.join(' | ')} |`.replaceAll('|  |', '| |')).join('\n');
}

/** Rows are objects, with a key for each column. The first column's name identifies the table. */
export function printTable(title, rows) {
  console.log(`\n${title}\n\n${markdown(rows)}`);
  const { BENCH_TABLES } = process.env;
  if (BENCH_TABLES) appendFileSync(BENCH_TABLES, `${JSON.stringify(rows)}\n`);
}

/** One table from the same one of several runs. A cell has each run's figure, or one if all agree. */
function merge(runs) {
  const merged = (at, column) => {
    const cells = runs.map((rows) => cell(rows[at][column]));
    return new Set(cells).size === 1 ? cells[0] : cells.join('/');
  };
  // A time says little on another machine, so the page keeps the ratios alone.
  const columns = columnsOf(runs[0]).filter((column) => column !== 'Our µs');
  return runs[0].map((_, at) => Object.fromEntries(columns.map((it) => [it, merged(at, it)])));
}

/** Replaces each table of the page that was measured. Returns the page, and the names it lacks. */
export function rewriteTables(page, tables) {
  const nameOf = (rows) => columnsOf(rows)[0];
  const left = new Set(tables.map(nameOf));
  const text = page.replace(/^\| (.+?) \|.*(?:\n\|.*)+/gm, (old, name) =>
    left.delete(name) ? markdown(merge(tables.filter((rows) => nameOf(rows) === name))) : old,
  );
  return { text, lacking: [...left] };
}
