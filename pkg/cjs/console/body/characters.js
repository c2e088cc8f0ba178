"use strict";
// Bytes as text that a person can trust: whatever cannot be seen is spelled out.
Object.defineProperty(exports, "__esModule", { value: true });
exports.textOf = textOf;
exports.visible = visible;
exports.characterStart = characterStart;
exports.looksBinary = looksBinary;
const printable_js_1 = require("../../printable.js");
const markup_js_1 = require("../markup.js");
/** One well-formed UTF-8 character beyond ASCII, or else one stray byte, in a Latin-1 reading. */
const BEYOND_ASCII = /([\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2})|[\x80-\xff]/g;
/**
 * A byte that is not UTF-8 reads `\xe9`. That is not JSON, so a correction cannot pass with the
 * byte silently replaced.
 */
function textOf(bytes) {
    return bytes
        .toString('latin1')
        .replace(BEYOND_ASCII, (found, character) => character
        ? Buffer.from(found, 'latin1').toString()
        : `\\x${found.charCodeAt(0).toString(16)}`);
}
/** Spelled-out characters are tinted, to tell them from an escape that the body itself has. */
function visible(text) {
    return text.split(/([^\t\n -~])/u).map((part, at) => {
        const isHidden = at % 2 === 1 && (0, printable_js_1.printable)(part) !== part;
        return isHidden ? (0, markup_js_1.html) `<span class="escape">${part}</span>` : (0, markup_js_1.verbatim)(part);
    });
}
/** The start of the character that holds this byte. */
function characterStart(bytes, offset) {
    let start = Math.max(0, Math.min(offset, bytes.length));
    while (start > 0 && offset - start < 3 && (bytes[start] & 0xc0) === 0x80)
        start -= 1;
    return start;
}
function looksBinary(bytes) {
    const sample = new TextDecoder().decode(bytes.subarray(0, 1024));
    const odd = sample.match(/[^\P{Cc}\t\r\n]|\ufffd/gu) ?? [];
    return odd.length > Math.max(3, sample.length / 5);
}
