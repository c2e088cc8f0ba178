import { writeFile } from 'node:fs/promises';
import { fileError } from '../files/file-errors.js';
import { printable } from '../printable.js';
export const OUT_OPTION = {
    out: { type: 'string', short: 'o', placeholder: 'FILE', help: 'Write to this file' },
};
/** Prints generated text, or writes the same bytes to `out`. `--json` prints `facts` with either. */
export async function writeText(text, { out, facts, output }) {
    const lines = text.trimEnd().split('\n').map(printable);
    const whole = `${lines.join('\n')}\n`;
    if (out === undefined)
        return output.result({ ...facts, text: whole }, lines);
    await save(whole, { out, facts, output });
}
/** Prints a contract file, or writes it to `out`. `--json` prints the file, or else `facts`. */
export function writeContract(file, { out, ...rest }) {
    const text = JSON.stringify(file, null, 2);
    if (out === undefined)
        return rest.output.result(file, text.split('\n'));
    return save(`${text}\n`, { out, ...rest });
}
async function save(text, { out, facts, output, mustBeNew }) {
    await writeFile(out, text, { flag: mustBeNew ? 'wx' : 'w' }).catch((error) => {
        throw fileError(out, error);
    });
    await output.result({ ...facts, file: out }, [`Wrote ${out}`]);
}
