"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.MAX_OUTLINED_BYTES = void 0;
exports.outline = outline;
exports.indent = indent;
exports.indented = indented;
exports.compact = compact;
// Lays JSON out in lines without parsing its values, which would round numbers and drop repeated keys.
const node_buffer_1 = require("node:buffer");
/** Larger bodies are shown in part, as they are, and cannot be edited. */
exports.MAX_OUTLINED_BYTES = 1024 * 1024;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[\w.+-]+/g;
const DEEPEST_INDENT = 24;
/** Undefined unless the body is JSON of a modest size. */
function outline(body, maxBytes = exports.MAX_OUTLINED_BYTES) {
    if (body.length > maxBytes || !isJson(body))
        return undefined;
    const lines = [];
    // Read as Latin-1, a character's index is its byte's offset.
    const bytes = body.toString('latin1');
    let depth = 0;
    let key;
    for (const { 0: token, index } of bytes.matchAll(TOKEN)) {
        if (token === ':')
            key = lines.pop();
        else if (token === ',')
            lines[lines.length - 1].comma = ',';
        else {
            if (token === '}' || token === ']')
                depth -= 1;
            const value = token[0] === '"'
                ? body.toString('utf8', index, index + token.length)
                : token.replace(/\s/g, '');
            const offset = key?.offset ?? index;
            lines.push({ depth, offset, key: key?.value, value, valueOffset: index, comma: '' });
            key = undefined;
            if (token === '{' || token === '[')
                depth += 1;
        }
    }
    return lines;
}
function isJson(body) {
    try {
        JSON.parse(new TextDecoder().decode(body));
        return (0, node_buffer_1.isUtf8)(body);
    }
    catch {
        return false;
    }
}
function indent(depth) {
    return '  '.repeat(Math.min(depth, DEEPEST_INDENT));
}
function indented(lines) {
    return lines
        .map(({ depth, key, value, comma }) => `${indent(depth)}${key ? `${key}: ` : ''}${value}${comma}`)
        .join('\n');
}
function compact(lines) {
    return lines.map(({ key, value, comma }) => `${key ? `${key}:` : ''}${value}${comma}`).join('');
}
