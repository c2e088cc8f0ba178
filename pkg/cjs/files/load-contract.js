"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.loadContract = loadContract;
exports.checkOptions = checkOptions;
exports.parseLocation = parseLocation;
exports.readSource = readSource;
exports.definitionsIn = definitionsIn;
// Loads the one contract that `FILE`, `FILE#/pointer` or `FILE#MessageName` names.
const node_fs_1 = require("node:fs");
const promises_1 = require("node:fs/promises");
const node_path_1 = require("node:path");
const node_querystring_1 = require("node:querystring");
const node_url_1 = require("node:url");
const options_js_1 = require("../options.js");
const asyncapi_js_1 = require("./asyncapi.js");
const document_js_1 = require("./document.js");
const drafts_js_1 = require("./drafts.js");
const file_errors_js_1 = require("./file-errors.js");
const kinds_js_1 = require("./kinds.js");
const repository_js_1 = require("./repository.js");
const source_js_1 = require("./source.js");
const CHOICES_SHOWN = 20;
/**
 * Reads a contract file, a JSON Schema or an AsyncAPI message, in JSON or YAML, with the files that
 * it refers to. Nothing is fetched.
 * @throws {ContractDefinitionError} naming the file and line, if one is missing or mistaken.
 */
async function loadContract(location, options = {}) {
    await checkOptions(options);
    const named = parseLocation(location);
    const source = await readSource(named, new repository_js_1.Repository(options));
    return (await (0, source_js_1.contractOf)(source, named.path));
}
async function checkOptions(options) {
    (0, options_js_1.optionalObject)(options, 'options', "{ refs: 'schemas' }");
    const { refs = [], draft, strict, ...rest } = options;
    (0, options_js_1.refuseUnknown)(rest, 'loadContract');
    (0, options_js_1.optionalType)(strict, 'boolean', 'strict');
    if (draft !== undefined && !(0, drafts_js_1.isDraft)(draft))
        throw new TypeError(`draft must be ${drafts_js_1.DRAFT_NAMES}.`);
    for (const folder of [refs].flat()) {
        if (typeof folder !== 'string')
            throw new TypeError("refs must be a folder's path, or a list.");
        await (0, promises_1.readdir)(folder).catch((error) => {
            throw (0, file_errors_js_1.fileError)(folder, error);
        });
    }
}
function parseLocation(location) {
    if (location instanceof URL) {
        return { path: (0, node_url_1.fileURLToPath)(location), fragment: (0, node_querystring_1.unescape)(location.hash.slice(1)) };
    }
    if (typeof location !== 'string')
        throw new TypeError('The location must be a path or a URL.');
    if (/^https?:\/\//.test(location)) {
        throw new file_errors_js_1.FileFault({ file: location }, 'nothing is fetched: name a file');
    }
    // A file or a folder may have # in its name.
    const marks = [...location.matchAll(/#|$/g)].map(({ index }) => index);
    const end = marks.findLast((mark) => (0, node_fs_1.existsSync)(location.slice(0, mark))) ?? marks[0];
    return { path: location.slice(0, end), fragment: location.slice(end + 1) };
}
async function readSource(location, repository) {
    const { path, fragment } = location;
    // A pipe, as in `<(git show ...)`, has no real path. A missing file is reported on reading it.
    const document = await repository.read(await (0, promises_1.realpath)(path).catch(() => (0, node_path_1.resolve)(path)));
    if (document.fault)
        throw document.fault;
    const { file, value } = document;
    const top = { document, pointer: '' };
    const kind = (0, kinds_js_1.kindWhenNamed)(value, file);
    if (kind === 'AsyncAPI') {
        const messages = await (0, asyncapi_js_1.messagesOf)(document, repository);
        const exact = messages.filter((message) => message.fragment === fragment);
        const named = messages.filter(({ names }) => fragment === '' || names.includes(fragment));
        const matches = exact.length > 0 ? exact : named;
        if (matches.length === 1)
            return (0, source_js_1.fromMessage)(matches[0], repository);
        const within = messages.filter(({ names }) => names.some((name) => name.startsWith(`${fragment}/`)));
        if (matches.length > 0 || within.length > 0 || !fragment.startsWith('/')) {
            const choices = [matches, within, messages].find(({ length }) => length > 0) ?? [];
            throw choose(document, 'message', choices.map((message) => message.fragment));
        }
    }
    if (fragment !== '')
        return (0, source_js_1.fromSchema)(await findSchema(top, fragment), repository);
    if (kind === 'contract file')
        return (0, source_js_1.fromContractFile)(document, repository);
    const isTyped = kind === 'definitions' && 'type' in value;
    if (kind === 'schema' || isTyped || (0, kinds_js_1.isAvro)(value))
        return (0, source_js_1.fromSchema)(top, repository);
    const definitions = definitionsIn(top);
    if (definitions.length > 0)
        throw chooseSchema(top);
    const shape = '{ "name": "...", "versions": { "1": <JSON Schema> } }';
    const kinds = `a JSON Schema, an AsyncAPI document or a contract file, which has the form ${shape}`;
    throw new file_errors_js_1.FileFault({ file }, `this is not ${kinds}`);
}
function definitionsIn(top) {
    const holders = [
        ...kinds_js_1.DEFINITIONS.map((key) => (0, document_js_1.inside)(top, key)),
        (0, document_js_1.inside)(top, 'components', 'schemas'),
    ];
    return holders.flatMap(document_js_1.placesIn);
}
async function findSchema(top, fragment) {
    const defined = definitionsIn(top).find(([name]) => name === fragment)?.[1];
    const place = (0, repository_js_1.placeOfFragment)(top, fragment) ?? defined;
    if (!place)
        throw chooseSchema(top, `#${fragment} is not in the file`);
    const value = (0, document_js_1.valueAt)(place);
    if ((0, kinds_js_1.isSchemaWhenNamed)(value) || (0, kinds_js_1.isAvro)(value) || 'schemaFormat' in Object(value))
        return place;
    throw await (0, document_js_1.faultAt)(place, `#${fragment} is not a schema`);
}
function chooseSchema(top, fault) {
    const pointers = definitionsIn(top).map(([, { pointer }]) => pointer);
    return choose(top.document, 'schema', pointers, fault);
}
function choose({ file }, what, fragments, fault) {
    if (fragments.length === 0)
        return new file_errors_js_1.FileFault({ file }, fault ?? `it has no ${what}`);
    const shown = fragments.slice(0, CHOICES_SHOWN).map((fragment) => `#${fragment}`);
    const more = fragments.length - shown.length;
    const choices = `choose a ${what} with ${shown.join(' or ')}${more > 0 ? `, or ${more} more` : ''}`;
    return new file_errors_js_1.FileFault({ file }, fault ? `${fault}: ${choices}` : choices);
}
