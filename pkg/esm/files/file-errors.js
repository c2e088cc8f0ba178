// Says what is wrong with a file: one that cannot be opened, or was saved in the wrong form.
import { getSystemErrorMap } from 'node:util';
import { ContractDefinitionError } from '../boundary/errors.js';
/** A fault in a file of contracts. Its message starts with the position, as a compiler's does. */
export class FileFault extends ContractDefinitionError {
    constructor(position, reason, options) {
        const { file, line, column } = position;
        super(`${[file, line, column].filter(Boolean).join(':')}: ${reason}`, options);
        this.position = position;
    }
}
/** Node's own message adds the error's code and the system call, and may leave out the file. */
export function fileError(file, cause) {
    const reason = getSystemErrorMap().get(cause.errno ?? 0)?.[1];
    return reason ? new FileFault({ file }, reason, { cause }) : cause;
}
const SIGNATURES = {
    fffe: 'is UTF-16, as Windows PowerShell writes by default: save it as UTF-8',
    feff: 'is UTF-16: save it as UTF-8',
    '1f8b': 'is compressed with gzip: pipe it through gunzip',
};
/** Such a file has no lines to speak of, so it gets one message and not one for each line. */
export function refuseOtherEncodings(start, file) {
    const fault = SIGNATURES[start.toString('hex', 0, 2)];
    if (fault)
        throw new ContractDefinitionError(`${file} ${fault}`);
}
const utf8 = new TextDecoder();
/** The line and column of a byte, from 1. Columns count characters, as editors do. */
export function lineAndColumn(bytes, offset = 0) {
    const lines = utf8.decode(bytes.subarray(0, offset)).split('\n');
    let column = 1;
    for (const _ of lines[lines.length - 1])
        column += 1;
    return { line: lines.length, column };
}
/** For text that people put around JSON. `offset` is where the scanner stopped. */
export function strayTextHint(bytes, offset) {
    const found = bytes.toString('latin1', offset, offset + 7);
    if (found.startsWith('```'))
        return 'This is a Markdown fence. Save the JSON alone.';
    if (/^(#|\/[/*])/.test(found))
        return 'JSON has no comments.';
    return found === '<<<<<<<' ? 'This is an unresolved merge conflict.' : undefined;
}
