// Schemas for the tests of `compat` on folders, and a short form of its report.

export const state = (...names) => `title: State\nenum: [${names}]\n`;
export const withState = ($ref, more) => ({
  type: 'object',
  required: ['state'],
  properties: { state: { $ref } },
  ...more,
});
export const under = (folder, files) =>
  Object.fromEntries(
    Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]),
  );

/** Each reported contract's location, with what is said about it. */
export function outcomes(result) {
  const rows = result.json().filter(({ type }) => type === 'contract');
  const words = ({ status, deployOrder, through = [], movedFrom }) =>
    [status, deployOrder, ...through, movedFrom].filter(Boolean).join(' ');
  return Object.fromEntries(rows.map((row) => [row.location, words(row)]));
}
