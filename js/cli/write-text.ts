import { readFile, realpath, stat, writeFile } from 'node:fs/promises';
import { fileError } from '../files/file-errors.js';
import { parseLocation } from '../files/load-contract.js';
import { printable } from '../printable.js';
import type { Output } from './output.js';

export const OUT_OPTION = {
  out: { type: 'string', short: 'o', placeholder: 'FILE', help: 'Write to this file' },
} as const;

interface Destination {
  out: string | undefined;
  facts: object;
  output: Output;
  mustBeNew?: boolean;
  /** The operand that the text was made from, which may end in a `#fragment`. */
  input?: string;
}

/** Generated code starts with a comment that says so, and only such code is replaced. */
export const WRITTEN_BY = 'Written by `queue-contract';

/** Prints generated text, or writes the same bytes to `out`. `--json` prints `facts` with either. */
export async function writeText(text: string, destination: Destination): Promise<void> {
  const { out, facts, output } = destination;
  const lines = text.trimEnd().split('\n').map(printable);
  const whole = `${lines.join('\n')}\n`;
  if (out === undefined) return output.result({ ...facts, text: whole }, lines);
  await save(whole, { ...destination, out });
}

/** Prints a contract file, or writes it to `out`. `--json` prints the file, or else `facts`. */
export function writeContract(file: object, { out, ...rest }: Destination): Promise<void> {
  const text = JSON.stringify(file, null, 2);
  if (out === undefined) return rest.output.result(file, text.split('\n'));
  return save(`${text}\n`, { out, ...rest });
}

async function save(
  text: string,
  { out, facts, output, mustBeNew, input }: Destination & { out: string },
) {
  if (input !== undefined) await refuseToReplace(out, input, text);
  await writeFile(out, text, { flag: mustBeNew ? 'wx' : 'w' }).catch((error) => {
    throw fileError(out, error);
  });
  await output.result({ ...facts, file: out }, [`Wrote ${out}`]);
}

async function refuseToReplace(out: string, input: string, text: string): Promise<void> {
  const paths = [out, parseLocation(input).path];
  const [target, source] = await Promise.all(paths.map((it) => realpath(it).catch(() => {})));
  if (target === undefined) return;
  if (target === source) throw new Error(`${out} is the input, and is not replaced`);
  // A pipe or a device has nothing to lose, and reading it could block.
  if (!text.startsWith(`// ${WRITTEN_BY}`) || !(await stat(target)).isFile()) return;
  const old = await readFile(target, 'utf8');
  if (old.trim() !== '' && !old.includes(WRITTEN_BY)) {
    throw new Error(`${out} was not written by this command, and is not replaced`);
  }
}
