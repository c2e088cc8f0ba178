// Tables of results: printed as Markdown, and written into docs/reference/performance.md.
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
  const [node] = process.versions.node.split('.');
  if (BENCH_TABLES) appendFileSync(BENCH_TABLES, `${JSON.stringify({ node, rows })}\n`);
}

/** One table from the same one of several runs. A column whose figures differ comes once for each Node. */
function merge(runs) {
  // A time says little on another machine, and a range is for whoever runs the benchmark.
  const shown = (value) => cell(value).replace(/ \([\d.]+-[\d.]+\)$/, '');
  const [{ rows: first }] = runs;
  const merged = first.map(() => ({}));
  for (const [position, column] of columnsOf(first).entries()) {
    if (column === 'Our µs') continue;
    const cellsIn = ({ rows }) => rows.map((row) => shown(row[column]));
    const isShared = position === 0 || new Set(runs.map((run) => cellsIn(run).join())).size === 1;
    for (const run of isShared ? [runs[0]] : runs) {
      const heading = isShared ? column : `${column}, Node ${run.node}`;
      for (const [at, text] of cellsIn(run).entries()) merged[at][heading] = text;
    }
  }
  return merged;
}

/** Replaces each table of the page that was measured. Returns the page, and the names it lacks. */
export function rewriteTables(page, tables) {
  const nameOf = ({ rows }) => columnsOf(rows)[0];
  const left = new Set(tables.map(nameOf));
  const text = page.replace(/^\| (.+?) \|.*(?:\n\|.*)+/gm, (old, name) =>
    left.delete(name) ? markdown(merge(tables.filter((run) => nameOf(run) === name))) : old,
  );
  return { text, lacking: [...left] };
}
