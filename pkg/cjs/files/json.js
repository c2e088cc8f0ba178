"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.TOO_DEEP = exports.MAX_DEPTH = void 0;
exports.parseJson = parseJson;
const calls_js_1 = require("../boundary/codec/calls.js");
const built_in_js_1 = require("../boundary/contract/built-in.js");
const errors_js_1 = require("../boundary/errors.js");
const file_errors_js_1 = require("./file-errors.js");
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?/gi;
/** Deeper files would exhaust the stack of the code that walks them. */
exports.MAX_DEPTH = 500;
exports.TOO_DEEP = `it is nested over ${exports.MAX_DEPTH} levels deep`;
/** `JSON.parse` would take the last of two equal keys, so the scanner reads the file first. */
function parseJson(bytes, file) {
    const fault = firstFault(bytes, file);
    let value;
    try {
        value = JSON.parse(new TextDecoder().decode(bytes));
    }
    catch (cause) {
        throw fault ?? new file_errors_js_1.FileFault({ file }, 'this is not JSON', { cause });
    }
    if (isDeeperThan(exports.MAX_DEPTH, value))
        throw new file_errors_js_1.FileFault({ file }, exports.TOO_DEEP);
    return { value, fault };
}
function isDeeperThan(levels, value) {
    if (typeof value !== 'object' || value === null)
        return false;
    return levels === 0 || Object.values(value).some((part) => isDeeperThan(levels - 1, part));
}
function firstFault(bytes, file) {
    let scanned = (0, calls_js_1.tryDecodeForConsume)(bytes, built_in_js_1.anyJson);
    // A schema may hold what a message may not, such as the bounds of a 64-bit integer.
    if (!scanned.ok && scanned.error.code === 'UNSAFE_NUMBER') {
        const blanked = bytes
            .toString('latin1')
            .replace(STRING_OR_NUMBER, (token) => (token[0] === '"' ? token : '0'.padEnd(token.length)));
        scanned = (0, calls_js_1.tryDecodeForConsume)(Buffer.from(blanked, 'latin1'), built_in_js_1.anyJson);
    }
    // It may also be nested deeper.
    if (scanned.ok || scanned.error.code === 'TOO_DEEP')
        return undefined;
    const { error } = scanned;
    if (error.code === 'EMPTY_MESSAGE')
        return new file_errors_js_1.FileFault({ file }, 'the file is empty');
    const offset = (0, errors_js_1.issueDetails)(error)[0]?.offset ?? error.offset ?? 0;
    const { path, message } = error.issues[0] ?? { path: '', message: error.message };
    const hint = (0, file_errors_js_1.strayTextHint)(bytes, offset);
    return new file_errors_js_1.FileFault({ file, ...(0, file_errors_js_1.lineAndColumn)(bytes, offset) }, `${error.code}${path && ` at ${path}`}: ${message}${hint ? `. ${hint}` : ''}`);
}
