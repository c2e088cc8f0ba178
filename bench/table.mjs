export const figure = (number) =>
  number.toLocaleString('en', { maximumSignificantDigits: number < 1000 ? 3 : 4 });

/** Prints rows, which are objects with the same keys, as a Markdown table. */
export function printTable(title, rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const cell = (value = '') => (typeof value === 'number' ? figure(value) : value);
  const lines = [columns, ...rows.map((row) => columns.map((column) => cell(row[column])))];
  const widths = columns.map((_, at) => Math.max(...lines.map((line) => line[at].length)));
  lines.splice(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  console.log(`\n${title}\n`);
  for (const line of lines) {
    console.log(`| ${line.map((text, at) => text.padEnd(widths[at])).join(' | ')} |`);
  }
}
