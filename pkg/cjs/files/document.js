"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.isMembers = void 0;
exports.readDocument = readDocument;
exports.innerDocument = innerDocument;
exports.stemOf = stemOf;
exports.keysOf = keysOf;
exports.memberOf = memberOf;
exports.valueAt = valueAt;
exports.inside = inside;
exports.placesIn = placesIn;
exports.positionOf = positionOf;
exports.faultAt = faultAt;
// One file of JSON or YAML, and places in it.
const node_buffer_1 = require("node:buffer");
const node_fs_1 = require("node:fs");
const node_path_1 = require("node:path");
const consumers_1 = require("node:stream/consumers");
const built_in_js_1 = require("../boundary/contract/built-in.js");
const plain_schema_js_1 = require("../boundary/contract/plain-schema.js");
const file_errors_js_1 = require("./file-errors.js");
const json_js_1 = require("./json.js");
const yaml_js_1 = require("./yaml.js");
const isMembers = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
exports.isMembers = isMembers;
async function readDocument(path, file) {
    const bytes = await (0, consumers_1.buffer)((0, node_fs_1.createReadStream)(path, { end: built_in_js_1.anyJson.maxBytes })).catch((error) => {
        throw (0, file_errors_js_1.fileError)(file, error);
    });
    if (bytes.length > built_in_js_1.anyJson.maxBytes)
        throw new file_errors_js_1.FileFault({ file }, 'the file is over 16 MiB');
    (0, file_errors_js_1.refuseOtherEncodings)(bytes, file);
    // YAML takes a lone CR as a line end, and the library does not.
    const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
    const isYaml = /\.ya?ml$/i.test(path) || !(/\.json$/i.test(path) || /^\s*[{[]/.test(text));
    if (isYaml && !(0, node_buffer_1.isUtf8)(bytes))
        throw new file_errors_js_1.FileFault({ file }, 'save the file as UTF-8');
    const parsed = isYaml ? await (0, yaml_js_1.parseYaml)(text, file) : (0, json_js_1.parseJson)(bytes, file);
    let finder;
    async function lineOf(pointer) {
        if (pointer === '')
            return 1;
        finder ??= (0, yaml_js_1.lineFinder)(text);
        return (await finder)(keysOf(pointer));
    }
    return { ...parsed, path, file, isYaml, lineOf };
}
/** A part of a file that counts as a document of its own, as each schema of a contract file does. */
function innerDocument(place) {
    const { document, pointer } = place;
    const lineOf = (inner) => document.lineOf(pointer + inner);
    return { ...document, value: valueAt(place), lineOf };
}
/** What names a schema or a message that has no name but its file's. */
function stemOf({ path }) {
    return (0, node_path_1.basename)(path).replace(/(\.schema)?\.(json|ya?ml)$/i, '');
}
function keysOf(pointer) {
    const keys = pointer.split('/').slice(1);
    if (!pointer.includes('~'))
        return keys;
    return keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}
function memberOf(value, key) {
    const has = typeof value === 'object' && value !== null && Object.hasOwn(value, key);
    return has ? value[key] : undefined;
}
function valueAt({ document, pointer }) {
    return keysOf(pointer).reduce(memberOf, document.value);
}
function inside({ document, pointer }, ...keys) {
    return { document, pointer: keys.reduce(plain_schema_js_1.child, pointer) };
}
/** The members of an object or the items of an array, by key. */
function placesIn(place) {
    const value = valueAt(place);
    const keys = typeof value === 'object' ? Object.keys(value ?? {}) : [];
    return keys.map((key) => [key, inside(place, key)]);
}
async function positionOf({ document, pointer }) {
    return { file: document.file, line: await document.lineOf(pointer) };
}
async function faultAt(place, reason) {
    return new file_errors_js_1.FileFault(await positionOf(place), reason);
}
