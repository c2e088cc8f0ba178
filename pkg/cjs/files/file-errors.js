"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.FileFault = void 0;
exports.fileError = fileError;
exports.refuseOtherEncodings = refuseOtherEncodings;
exports.lineAndColumn = lineAndColumn;
exports.strayTextHint = strayTextHint;
// Says what is wrong with a file: one that cannot be opened, or was saved in the wrong form.
const node_util_1 = require("node:util");
const errors_js_1 = require("../boundary/errors.js");
/** A fault in a file of contracts. Its message starts with the position, as a compiler's does. */
class FileFault extends errors_js_1.ContractDefinitionError {
    constructor(position, reason, options) {
        const { file, line, column } = position;
        super(`${[file, line, column].filter(Boolean).join(':')}: ${reason}`, options);
        this.position = position;
    }
}
exports.FileFault = FileFault;
/** Node's own message adds the error's code and the system call, and may leave out the file. */
function fileError(file, cause) {
    const reason = (0, node_util_1.getSystemErrorMap)().get(cause.errno ?? 0)?.[1];
    return reason ? new FileFault({ file }, reason, { cause }) : cause;
}
const SIGNATURES = {
    fffe: 'is UTF-16, as Windows PowerShell writes by default: save it as UTF-8',
    feff: 'is UTF-16: save it as UTF-8',
    '1f8b': 'is compressed with gzip: pipe it through gunzip',
};
/** Such a file has no lines to speak of, so it gets one message and not one for each line. */
function refuseOtherEncodings(start, file) {
    const fault = SIGNATURES[start.toString('hex', 0, 2)];
    if (fault)
        throw new errors_js_1.ContractDefinitionError(`${file} ${fault}`);
}
const utf8 = new TextDecoder();
/** The line and column of a byte, from 1. Columns count characters, as editors do. */
function lineAndColumn(bytes, offset = 0) {
    const lines = utf8.decode(bytes.subarray(0, offset)).split('\n');
    let column = 1;
    for (const _ of lines[lines.length - 1])
        column += 1;
    return { line: lines.length, column };
}
/** For text that people put around JSON. `offset` is where the scanner stopped. */
function strayTextHint(bytes, offset) {
    const found = bytes.toString('latin1', offset, offset + 7);
    if (found.startsWith('```'))
        return 'This is a Markdown fence. Save the JSON alone.';
    if (/^(#|\/[/*])/.test(found))
        return 'JSON has no comments.';
    return found === '<<<<<<<' ? 'This is an unresolved merge conflict.' : undefined;
}
