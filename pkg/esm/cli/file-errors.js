// Says what is wrong with a file: one that cannot be opened, or was saved in the wrong form.
import { getSystemErrorMap } from 'node:util';
import { tryDecodeForConsume } from '../boundary/codec/calls.js';
import { anyJson } from '../boundary/contract/built-in.js';
/** Node's own message adds the error's code and the system call, and may leave out the file. */
export function fileError(file, cause) {
    const reason = getSystemErrorMap().get(cause.errno ?? 0)?.[1];
    return reason ? new Error(`${file}: ${reason}`, { cause }) : cause;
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
        throw new Error(`${file} ${fault}`);
}
export const LIST_HINT = "This array is read as one message. If it is a list of them, pipe it through jq -c '.[]'.";
export function looksLikeList(body) {
    return /^\s*\[\s*\{/.test(body.toString('latin1', 0, 64));
}
/** The boundary's hints are about producers. These are about how a file was saved. */
export function fileHint(body, error) {
    const { code, issues, offset = 0 } = error;
    if (code === 'EMPTY_MESSAGE')
        return 'The file is empty.';
    if (code === 'MALFORMED_JSON')
        return syntaxHint(body, offset);
    const isAboutTheWhole = code === 'MESSAGE_TOO_LARGE' || (code === 'SCHEMA_VIOLATION' && issues[0]?.path === '');
    return isAboutTheWhole && looksLikeList(body) ? LIST_HINT : undefined;
}
function syntaxHint(body, offset) {
    const found = body.toString('latin1', offset, offset + 3);
    if (found === '```')
        return 'This is a Markdown fence. Save the JSON alone.';
    if (/^(#|\/[/*])/.test(found))
        return 'JSON has no comments.';
    if (/^[{[,]/.test(found) && tryDecodeForConsume(body.subarray(0, offset), anyJson).ok) {
        return 'Save one message a line, with LF or CRLF between them and no commas.';
    }
    return undefined;
}
