export const figure = (number) =>
  number.toLocaleString('en', { maximumSignificantDigits: number < 1000 ? 3 : 4 });

/** Prints rows, which are objects with the same keys, as a Markdown table. */
export function printTable(title, rows) {
  const columns = [...new Set(rows.flatMap(Object.keys))];
  const cell = (value = '') => (typeof value === 'number' ? figure(value) : value);
  const cells = rows.map((row) => columns.map((column) => cell(row[column])));
  console.log(`\n${title}\n`);
  for (const line of [columns, columns.map(() => '---'), ...cells]) {
    console.log(`| ${line.join(' | ')} |`);
  }
}
