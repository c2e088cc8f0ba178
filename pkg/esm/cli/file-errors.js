import { getSystemErrorMap } from 'node:util';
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
