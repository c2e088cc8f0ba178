import { writeFile } from 'node:fs/promises';
import { fileError } from '../files/file-errors.js';
import { printable } from '../printable.js';
import type { Output } from './output.js';

export const OUT_OPTION = {
  out: { type: 'string', short: 'o', placeholder: 'FILE', help: 'Write to this file' },
} as const;

/** Prints generated text, or writes the same bytes to `out`. `--json` prints `facts` with either. */
export async function writeText(
  text: string,
  { out, facts, output }: { out: string | undefined; facts: object; output: Output },
): Promise<void> {
  const lines = text.trimEnd().split('\n').map(printable);
  const whole = `${lines.join('\n')}\n`;
  if (out === undefined) return output.result({ ...facts, text: whole }, lines);
  await writeFile(out, whole).catch((error) => {
    throw fileError(out, error);
  });
  await output.result({ ...facts, file: out }, [`Wrote ${out}`]);
}
