'use strict';

var node_fs = require('node:fs');
var promises = require('node:fs/promises');
var node_path = require('node:path');
var node_querystring = require('node:querystring');
var node_url = require('node:url');
var boundary = require('./boundary.js');
var node_buffer = require('node:buffer');
var consumers = require('node:stream/consumers');
var node_util = require('node:util');

function _interopNamespace(e) {
    if (e && e.__esModule) return e;
    var n = Object.create(null);
    if (e) {
        Object.keys(e).forEach(function (k) {
            if (k !== 'default') {
                var d = Object.getOwnPropertyDescriptor(e, k);
                Object.defineProperty(n, k, d.get ? d : {
                    enumerable: true,
                    get: function () { return e[k]; }
                });
            }
        });
    }
    n.default = e;
    return Object.freeze(n);
}

// Says what is wrong with a file: one that cannot be opened, or was saved in the wrong form.
/** A fault in a file of contracts. Its message starts with the position, as a compiler's does. */
class FileFault extends boundary.ContractDefinitionError {
    constructor(position, reason, options) {
        const { file, line, column } = position;
        super(`${[file, line, column].filter(Boolean).join(':')}: ${reason}`, options);
        this.position = position;
    }
}
/**
 * Rewords a file system error. Node's message adds a code and a system call, and may omit the file.
 */
function fileError(file, cause) {
    const reason = node_util.getSystemErrorMap().get(cause.errno ?? 0)?.[1];
    return reason ? new FileFault({ file }, reason, { cause }) : cause;
}
const SIGNATURES = {
    fffe: 'is UTF-16, as Windows PowerShell writes by default: save it as UTF-8',
    feff: 'is UTF-16: save it as UTF-8',
    '1f8b': 'is compressed with gzip: pipe it through gunzip',
};
/** Refuses a UTF-16 or gzip file as a whole. Otherwise each of its "lines" would get an error. */
function refuseOtherEncodings(start, file) {
    const fault = SIGNATURES[start.toString('hex', 0, 2)];
    if (fault)
        throw new boundary.ContractDefinitionError(`${file} ${fault}`);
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
/**
 * Returns a hint for non-JSON text, such as a comment, at the `offset` where the scanner stopped.
 */
function strayTextHint(bytes, offset) {
    const found = bytes.toString('latin1', offset, offset + 7);
    if (found.startsWith('```'))
        return 'This is a Markdown fence. Save the JSON alone.';
    if (/^(#|\/[/*])/.test(found))
        return 'JSON has no comments.';
    return found === '<<<<<<<' ? 'This is an unresolved merge conflict.' : undefined;
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?/gi;
/** Deeper files would exhaust the stack of the code that walks them. */
const MAX_DEPTH = 500;
const TOO_DEEP = `it is nested over ${MAX_DEPTH} levels deep`;
/** Our scanner reads the file first, because `JSON.parse` silently accepts duplicate keys. */
function parseJson(bytes, file) {
    const fault = firstFault(bytes, file);
    let value;
    try {
        value = JSON.parse(new TextDecoder().decode(bytes));
    }
    catch (cause) {
        throw fault ?? new FileFault({ file }, 'this is not JSON', { cause });
    }
    if (isDeeperThan(MAX_DEPTH, value))
        throw new FileFault({ file }, TOO_DEEP);
    return { value, fault };
}
function isDeeperThan(levels, value) {
    if (typeof value !== 'object' || value === null)
        return false;
    return levels === 0 || Object.values(value).some((part) => isDeeperThan(levels - 1, part));
}
function firstFault(bytes, file) {
    let scanned = boundary.tryDecodeForConsume(bytes, boundary.anyJson);
    // A schema may hold what a message may not, such as the bounds of a 64-bit integer.
    if (!scanned.ok && scanned.error.code === 'UNSAFE_NUMBER') {
        const blanked = bytes
            .toString('latin1')
            .replace(STRING_OR_NUMBER, (token) => (token[0] === '"' ? token : '0'.padEnd(token.length)));
        scanned = boundary.tryDecodeForConsume(Buffer.from(blanked, 'latin1'), boundary.anyJson);
    }
    // A schema may also be nested deeper than a message may.
    if (scanned.ok || scanned.error.code === 'TOO_DEEP')
        return undefined;
    const { error } = scanned;
    if (error.code === 'EMPTY_MESSAGE')
        return new FileFault({ file }, 'the file is empty');
    const offset = boundary.issueDetails(error)[0]?.offset ?? error.offset ?? 0;
    const { path, message } = error.issues[0] ?? { path: '', message: error.message };
    const hint = strayTextHint(bytes, offset);
    return new FileFault({ file, ...lineAndColumn(bytes, offset) }, `${error.code}${path && ` at ${path}`}: ${message}${hint ? `. ${hint}` : ''}`);
}

/** Aliases may add this many values and characters to a file. */
const MAX_ALIASED = 2_000_000;
const OPTIONS = {
    // Dates and `no` stay strings, also under a `%YAML 1.1` line.
    schema: 'core',
    resolveKnownTags: false,
    uniqueKeys: false,
    // The library's own messages would quote the file.
    prettyErrors: false,
};
const NO_BREAK_SPACE = 'a no-break space stands where YAML needs a space';
/** Common causes of a syntax error that the parser's own message would not explain. */
const STRAY_TEXT = [
    [/^<{7} /m, 'it has an unresolved merge conflict'],
    [/^```/m, 'it has a Markdown fence'],
    [/^ *-?\u00a0|:\u00a0/m, NO_BREAK_SPACE],
];
const sourceTexts = new WeakMap();
/**
 * Returns the source text of a member that YAML read as a number, boolean or null, such as `1.10`.
 */
function textOf(holder, key) {
    return sourceTexts.get(holder)?.get(String(key));
}
async function parseYaml(text, file) {
    const yaml = await Promise.resolve().then(function () { return /*#__PURE__*/_interopNamespace(require('yaml')); });
    const faultAt = (offset, reason) => new FileFault({ file, line: lineAt(text, offset) }, reason);
    const documents = yaml.parseAllDocuments(text, OPTIONS);
    const [error] = documents.flatMap(({ errors }) => errors);
    if (error?.code === 'RESOURCE_EXHAUSTION')
        throw faultAt(error.pos[0], TOO_DEEP);
    if (error) {
        const [stray, what] = STRAY_TEXT.find(([pattern]) => pattern.test(text)) ?? [];
        const offset = stray ? text.search(stray) : error.pos[0];
        throw faultAt(offset, `this is not YAML: ${what ?? error.message}`);
    }
    const [first, second] = documents.filter(({ contents }) => contents && !(yaml.isScalar(contents) && contents.value === null));
    if (!first)
        return { value: undefined, fault: new FileFault({ file }, 'the file is empty') };
    const reader = new YamlReader(yaml, faultAt);
    if (second)
        reader.note(second.range[0], 'a second YAML document starts: keep one in a file');
    for (const { code, pos, message } of first.warnings) {
        if (code === 'TAG_RESOLVE_FAILED')
            reader.note(pos[0], `JSON has no such value. ${message}`);
    }
    return { value: reader.read(first.contents), fault: reader.fault };
}
class YamlReader {
    #yaml;
    #faultAt;
    #anchors = new Map();
    /**
     * The target of each alias. An anchor's name may be reused, so an alias is bound when first read.
     */
    #targets = new Map();
    #open = new Set();
    #outermostAlias;
    #aliased = 0;
    constructor(yaml, faultAt) {
        this.#yaml = yaml;
        this.#faultAt = faultAt;
    }
    note(offset, reason) {
        this.fault ??= this.#faultAt(offset, reason);
        return null;
    }
    /** An alias is read again each time, so that the result is a tree and shares nothing. */
    read(node) {
        if (node === null)
            return null;
        const { isAlias, isScalar, isSeq } = this.#yaml;
        if (this.#outermostAlias) {
            this.#aliased += 4 + (isScalar(node) ? node.source.length : 0);
            if (this.#aliased > MAX_ALIASED) {
                throw this.#faultAt(this.#outermostAlias.range[0], 'aliases add over 2 MB: use $ref');
            }
        }
        if (isAlias(node))
            return this.#alias(node, node.source);
        if (node.anchor && !this.#outermostAlias)
            this.#anchors.set(node.anchor, node);
        if (isScalar(node)) {
            const isJson = typeof node.value !== 'number' || Number.isFinite(node.value);
            return isJson ? node.value : this.note(node.range[0], `JSON has no number ${node.source}`);
        }
        if (this.#open.size === MAX_DEPTH) {
            throw this.#faultAt(node.range[0], TOO_DEEP);
        }
        this.#open.add(node);
        const value = isSeq(node) ? this.#list(node.items) : this.#map(node);
        this.#open.delete(node);
        return value;
    }
    #alias(node, name) {
        if (!this.#targets.has(node))
            this.#targets.set(node, this.#anchors.get(name));
        const target = this.#targets.get(node);
        if (!target)
            return this.note(node.range[0], `*${name} has no anchor before it`);
        if (this.#open.has(target)) {
            return this.note(node.range[0], `*${name} is inside its own anchor: use $ref`);
        }
        const outer = this.#outermostAlias;
        this.#outermostAlias ??= node;
        const value = this.read(target);
        this.#outermostAlias = outer;
        return value;
    }
    #list(items) {
        const list = items.map((item) => this.read(item));
        for (const [index, item] of items.entries())
            rememberSourceText(list, `${index}`, this.#sourceText(item));
        return list;
    }
    #map({ items }) {
        const members = new Map();
        const ownKeys = new Set();
        for (const { key, value: node } of items) {
            const keyValue = this.read(key);
            const name = this.#sourceText(key) ?? keyValue;
            const value = this.read(node);
            if (typeof name !== 'string') {
                this.note(key.range[0], 'a key must be text');
            }
            else if (name.startsWith('\u00a0') && key.type === 'PLAIN') {
                this.note(key.range[0], NO_BREAK_SPACE);
            }
            else if (name === '<<' && key.type === 'PLAIN') {
                for (const merged of [value].flat()) {
                    if (Object(merged) !== merged)
                        this.note(key.range[0], '<< merges only mappings');
                    for (const [name, value] of Object.entries(merged ?? {})) {
                        if (!members.has(name))
                            members.set(name, { value, text: textOf(merged, name) });
                    }
                }
            }
            else {
                if (ownKeys.has(name))
                    this.note(key.range[0], `the key ${name} appears twice`);
                ownKeys.add(name);
                members.set(name, { value, text: this.#sourceText(node) });
            }
        }
        const map = Object.fromEntries([...members].map(([name, { value }]) => [name, value]));
        for (const [name, { text }] of members)
            rememberSourceText(map, name, text);
        return map;
    }
    #sourceText(node) {
        const scalar = node && (this.#targets.get(node) ?? node);
        return this.#yaml.isScalar(scalar) && typeof scalar.value !== 'string'
            ? scalar.source
            : undefined;
    }
}
function rememberSourceText(holder, key, text) {
    if (text !== undefined)
        sourceTexts.set(holder, (sourceTexts.get(holder) ?? new Map()).set(key, text));
}
function lineAt(text, offset) {
    return text.slice(0, offset).split('\n').length;
}
/**
 * Returns a function that gives the line of a member, or of its nearest existing ancestor. It works
 * for JSON too, since JSON is valid YAML.
 */
async function lineFinder(text) {
    const { parseDocument, isMap, isSeq, LineCounter } = await Promise.resolve().then(function () { return /*#__PURE__*/_interopNamespace(require('yaml')); });
    const lineCounter = new LineCounter();
    const { contents } = parseDocument(text, { ...OPTIONS, lineCounter });
    return (keys) => {
        let node = contents;
        let offset = node?.range[0] ?? 0;
        for (const key of keys) {
            const pair = isMap(node) && node.items.find((item) => item.key.source === key);
            node = pair ? pair.value : isSeq(node) ? node.items[Number(key)] : null;
            offset = (pair ? pair.key : node)?.range[0] ?? offset;
        }
        return lineCounter.linePos(offset).line;
    };
}

// One file of JSON or YAML, and places in it.
const isMembers = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);
async function readDocument(path, file) {
    const bytes = await consumers.buffer(node_fs.createReadStream(path, { end: boundary.anyJson.maxBytes })).catch((error) => {
        throw fileError(file, error);
    });
    if (bytes.length > boundary.anyJson.maxBytes)
        throw new FileFault({ file }, 'the file is over 16 MiB');
    refuseOtherEncodings(bytes, file);
    // YAML treats a lone CR as a line end, but the `yaml` package does not.
    const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
    const isYaml = /\.ya?ml$/i.test(path) || !(/\.json$/i.test(path) || /^\s*[{[]/.test(text));
    if (isYaml && !node_buffer.isUtf8(bytes))
        throw new FileFault({ file }, 'save the file as UTF-8');
    const parsed = isYaml ? await parseYaml(text, file) : parseJson(bytes, file);
    let finder;
    async function lineOf(pointer) {
        if (pointer === '')
            return 1;
        finder ??= lineFinder(text);
        return (await finder)(keysOf(pointer));
    }
    return { ...parsed, path, file, isYaml, lineOf };
}
/**
 * Treats part of a file as a document of its own, as is done for each schema of a contract file.
 */
function innerDocument(place) {
    const { document, pointer } = place;
    const lineOf = (inner) => document.lineOf(pointer + inner);
    return { ...document, value: valueAt(place), lineOf };
}
/** The file's name without its extension. It names a schema or message that has no other name. */
function stemOf({ path }) {
    return node_path.basename(path).replace(/(\.schema)?\.(json|ya?ml)$/i, '');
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
    return { document, pointer: keys.reduce(boundary.child, pointer) };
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
    return new FileFault(await positionOf(place), reason);
}

// Which draft of JSON Schema a document is written in.
const DRAFTS = {
    4: 'http://json-schema.org/draft-04/schema#',
    6: 'http://json-schema.org/draft-06/schema#',
    7: 'http://json-schema.org/draft-07/schema#',
    '2019-09': 'https://json-schema.org/draft/2019-09/schema',
    '2020-12': 'https://json-schema.org/draft/2020-12/schema',
};
const DRAFT_NAMES = '4, 6, 7, 2019-09 or 2020-12';
const OPENAPI_3_0 = { draft: 4, hasNullable: true };
const isDraft = (value) => Object.hasOwn(DRAFTS, String(value));
/** Whether a URI is on json-schema.org. The Rust core has the drafts' metaschemas built in. */
const isOfficial = (uri) => /^https?:\/\/json-schema\.org\//.test(uri);
/** The draft that a schema's `$schema` names, if it names one. */
function draftOf(schema) {
    const uri = isMembers(schema) ? String(schema.$schema) : '';
    const [, old, dated] = /\/draft(?:-0(\d)|\/([\d-]+))\/schema#?$/.exec(uri) ?? [];
    const draft = old ?? dated;
    return isOfficial(uri) && isDraft(draft) ? draft : undefined;
}
/** Returns the dialect of the schemas in an OpenAPI or AsyncAPI document. */
function dialectOf(document) {
    if (!isMembers(document))
        return undefined;
    if ('asyncapi' in document)
        return { draft: 7 };
    if ('swagger' in document)
        return { draft: 4 };
    return /^3(\.0|$)/.test(String(document.openapi)) ? OPENAPI_3_0 : undefined;
}

// Tells what a file holds. Any object is a valid JSON Schema that accepts everything, so taking
// another kind of file for one would pass every message.
const TYPES = ['null', 'boolean', 'integer', 'number', 'string', 'array', 'object'];
const RULE = /^(\$(ref|dynamicRef|recursiveRef)|type|enum|const|format|pattern|required|not|if|then|else|contains|multipleOf|(all|any|one)Of|items|properties|propertyNames|(additional|unevaluated|pattern|prefix|unique)(Items|Properties)|(min|max)(imum|Length|Items|Properties|Contains)|exclusiveM(in|ax)imum|dependen(cies|tRequired|tSchemas))$/;
const ANNOTATION = /^(\$.*|x-.*|id|title|description|definitions|default|examples?|deprecated|nullable|(read|write)Only|content(Encoding|MediaType|Schema))$/;
const DEFINITIONS = ['$defs', 'definitions'];
const hasRule = (value) => isMembers(value) && Object.keys(value).some((k) => RULE.test(k));
const hasOnlyKeywords = (value) => Object.keys(value).every((key) => RULE.test(key) || ANNOTATION.test(key));
const holdsSchemas = (holder) => typeof holder === 'object' && Object.values(holder ?? {}).some(looksLikeSchema);
function looksLikeSchema(value) {
    if (!isMembers(value))
        return false;
    return ([value.type].flat().some((type) => TYPES.includes(type)) ||
        typeof value.$ref === 'string' ||
        Array.isArray(value.enum) ||
        'const' in value ||
        holdsParts(value));
}
function holdsParts(value) {
    const { properties, patternProperties, allOf, anyOf, oneOf } = value;
    const items = value.type === 'array' && [value.items, value.prefixItems].flat();
    return [properties, patternProperties, allOf, anyOf, oneOf, items].some(holdsSchemas);
}
/**
 * Classifies a file that was found in a folder, where examples and settings may also be. Returns
 * undefined unless the kind is certain.
 */
function kindAmongOthers(value, file) {
    if (!isMembers(value))
        return undefined;
    if (/^\d+\.\d/.test(String(value.asyncapi)) || typeof value.asyncapi === 'number') {
        return 'AsyncAPI';
    }
    const { name, versions, schema, contracts } = value;
    if (typeof name === 'string' && isMembers(contracts)) {
        if (Object.values(contracts).some(isCatalogEntry))
            return 'catalog';
    }
    const hasVersions = isMembers(versions) &&
        Object.entries(versions).some(([key, schema]) => looksLikeSchema(schema) || (/^\d+$/.test(key) && isSchemaForm(schema)));
    // An OpenAPI parameter also has `name` and `schema`. Its `in` member tells it apart.
    const hasSchema = typeof name === 'string' && isSchemaForm(schema) && !('in' in value);
    if (hasVersions || hasSchema)
        return 'contract file';
    if ('openapi' in value || 'swagger' in value)
        return undefined;
    const defines = DEFINITIONS.some((keyword) => holdsSchemas(value[keyword]));
    // Many files of definitions have `type: object` at the top without meaning it as a rule.
    const { type: _, ...besideType } = value;
    if (defines && !hasRule(value.type === 'object' ? besideType : value))
        return 'definitions';
    const isSchema = draftOf(value) !== undefined ||
        holdsParts(value) ||
        (hasRule(value) && (defines || /\.schema\.\w+$/.test(file))) ||
        (hasOnlyKeywords(value) && (looksLikeSchema(value) || Array.isArray(value.required))) ||
        (value.type === 'object' && ('$schema' in value || isMembers(value.properties)));
    return isSchema ? 'schema' : undefined;
}
const isCatalogEntry = (entry) => looksLikeSchema(entry) ||
    isSchemaForm(Object(entry).schema) ||
    holdsSchemas(Object(entry).versions);
function isSchemaForm(value) {
    return (typeof value === 'boolean' || (isMembers(value) && (hasRule(value) || hasOnlyKeywords(value))));
}
/** Classifies a file that the user has named as a contract, so weaker evidence is enough. */
function kindWhenNamed(value, file) {
    if (typeof value === 'boolean')
        return 'schema';
    if (!isMembers(value))
        return undefined;
    // No contract option is a schema keyword. The test is loose, so that an invalid contract file is
    // reported as one.
    if (('versions' in value || 'schema' in value) && ('name' in value || !hasRule(value))) {
        return 'contract file';
    }
    if (isMembers(value.contracts) && !hasRule(value))
        return 'catalog';
    return kindAmongOthers(value, file) ?? (isSchemaWhenNamed(value) ? 'schema' : undefined);
}
function isSchemaWhenNamed(value) {
    if (!isMembers(value))
        return typeof value === 'boolean';
    // `id` is a keyword of draft 4, but more often a message's field.
    const mayBeAMessage = 'id' in value && !URL.canParse(String(value.id));
    return looksLikeSchema(value) || (hasOnlyKeywords(value) && !mayBeAMessage);
}
const isAvro = (value) => isMembers(value) && value.type === 'record' && Array.isArray(value.fields);

// Lists the files of a folder that may hold contracts.
const EXTENSIONS = ['.json', '.yaml', '.yml'];
/** Names that are skipped unread. Lock files are among them because they are slow to parse. */
const NEVER_A_CONTRACT = /^(\..*|node_modules|(package|pnpm)-lock\.\w+)$/;
/**
 * TypeScript's config files have comments, and would be reported as broken JSON. But the schema of
 * those files has the same name, so a file with such a name is sniffed.
 */
const TYPESCRIPT_SETTINGS = /^[jt]sconfig(\..*)?\.json$/;
/** Snowplow names a schema after its version, as in `1-0-2`, and Wikimedia as in `1.0.2`. */
const HAS_NO_EXTENSION = /^[^.]*$|\.\d+$/;
const SNIFFED_BYTES = 4096;
/** Lists the files in order of name. A file that symbolic links also lead to is listed once. */
async function listFiles(folder, isExcluded = () => false) {
    const listed = [];
    const links = [];
    const seen = new Set();
    async function enter(prefix, path) {
        const entries = await promises.readdir(path, { withFileTypes: true });
        for (const entry of entries.sort(byName)) {
            const found = { name: prefix + entry.name, path: node_path.join(path, entry.name) };
            if (NEVER_A_CONTRACT.test(entry.name) || isExcluded(found.name))
                continue;
            if (entry.isSymbolicLink())
                links.push(found);
            else
                await add(found, entry);
        }
    }
    async function add(found, is) {
        if (seen.has(found.path))
            return;
        seen.add(found.path);
        if (is.isFile() && (await mayHoldContracts(found)))
            listed.push(found);
        if (!is.isDirectory())
            return;
        await enter(`${found.name}/`, found.path).catch((error) => {
            listed.push({ ...found, error: fileError(node_path.join(folder, found.name), error) });
        });
    }
    try {
        const top = await promises.realpath(folder);
        seen.add(top);
        await enter('', top);
    }
    catch (error) {
        throw fileError(folder, error);
    }
    // Symbolic links are followed last, so that a file is listed under its real name if possible.
    for (const link of links) {
        const path = await promises.realpath(link.path).catch(() => undefined);
        if (path)
            await add({ ...link, path }, await promises.stat(path));
        else if (hasExtension(link.name))
            listed.push(link);
    }
    return listed.sort(byName);
}
const byName = (a, b) => (a.name < b.name ? -1 : 1);
const hasExtension = (name) => EXTENSIONS.some((end) => name.toLowerCase().endsWith(end));
async function mayHoldContracts({ name, path }) {
    const fileName = name.slice(name.lastIndexOf('/') + 1);
    const mayBeSettings = TYPESCRIPT_SETTINGS.test(fileName);
    if (!mayBeSettings && !HAS_NO_EXTENSION.test(fileName))
        return hasExtension(name);
    const file = await promises.open(path).catch(() => undefined);
    if (!file)
        return false;
    const { buffer } = await file.read(Buffer.alloc(SNIFFED_BYTES)).finally(() => file.close());
    const start = mayBeSettings
        ? /"(\$id|id|properties|definitions|\$defs)"\s*:|\/json-schema\.org\//
        : /^\s*\{\s*"/;
    return start.test(new TextDecoder().decode(buffer));
}

// Indexes what is needed to resolve references in a document: its `$id`s and its anchors.
/** The base URI against which a relative `$id` is resolved. The Rust core uses the same one. */
const BASE_URI = 'json-schema:///';
function joinUri(base, reference) {
    const [uri] = reference.split('#');
    if (uri === '')
        return base;
    return URL.canParse(uri, base) ? new URL(uri, base).href : uri;
}
const DYNAMIC = ['$dynamicRef', '$dynamicAnchor', '$recursiveRef', '$recursiveAnchor'];
const outlines = new WeakMap();
/** Draft 4 uses `id`, and later drafts use `$id`. If the document names no draft, both count. */
function idKeywords({ value }) {
    const draft = draftOf(value);
    return draft === undefined ? ['$id', 'id'] : [draft === '4' ? 'id' : '$id'];
}
function outlineOf(document) {
    const known = outlines.get(document);
    if (known)
        return known;
    const outline = { pointers: new Map(), resources: new Map(), isDynamic: false };
    outlines.set(document, outline);
    const top = { document, pointer: '' };
    const components = placesIn(inside(top, 'components', 'schemas')).map(([, place]) => place);
    const keywords = idKeywords(document);
    const isOld = /^[467]$/.test(String(draftOf(document.value) ?? document.assumedDraft));
    for (const start of [top, ...components]) {
        for (const [pointer, schema] of boundary.subschemas(valueAt(start), start.pointer)) {
            // Up to draft 7, whatever stands beside a `$ref` is ignored.
            if (isOld && pointer !== '' && '$ref' in schema)
                continue;
            const id = keywords.map((keyword) => schema[keyword]).find((id) => typeof id === 'string');
            const [uri, oldAnchor] = id?.split('#') ?? [];
            const anchors = [oldAnchor, schema.$anchor, schema.$dynamicAnchor].filter(Boolean);
            outline.isDynamic ||= DYNAMIC.some((keyword) => keyword in schema);
            if (!uri && anchors.length === 0)
                continue;
            const base = joinUri(resourceAt({ document, pointer }).uri, uri ?? '');
            if (uri)
                outline.resources.set(pointer, { uri: base, pointer });
            for (const name of [...(uri ? [base] : []), ...anchors.map((name) => `${base}#${name}`)]) {
                if (!outline.pointers.has(name))
                    outline.pointers.set(name, pointer);
            }
        }
    }
    return outline;
}
function resourceAt({ document, pointer }) {
    const { resources } = outlineOf(document);
    for (let outer = pointer;; outer = outer.slice(0, outer.lastIndexOf('/'))) {
        const resource = resources.get(outer);
        if (resource || outer === '')
            return resource ?? { uri: BASE_URI, pointer: '' };
    }
}
/**
 * Returns the schema at `place` and its subschemas. Definitions are skipped, since they apply only
 * through a reference, unless the document has dynamic references.
 */
function appliedSchemas(place) {
    const keepsDefinitions = outlineOf(place.document).isDynamic;
    const unapplied = new Set();
    const applied = [];
    let skipped;
    for (const [pointer, schema] of boundary.subschemas(valueAt(place), place.pointer)) {
        if (unapplied.has(schema))
            skipped = `${pointer}/`;
        if (!isMembers(schema) || (skipped && `${pointer}/`.startsWith(skipped)))
            continue;
        applied.push([pointer, schema]);
        for (const keyword of keepsDefinitions ? [] : DEFINITIONS) {
            for (const definition of Object.values(schema[keyword] ?? {}))
                unapplied.add(definition);
        }
    }
    return applied;
}
/** Returns the values on the way to a place, from the document's root to the place's own value. */
function valuesDownTo({ document, pointer }) {
    const values = [document.value];
    for (const key of keysOf(pointer))
        values.push(memberOf(values.at(-1), key));
    return values;
}

// Compares paths, and shortens them for display.
function isWithin(folder, path) {
    const way = node_path.relative(folder, path);
    return !node_path.isAbsolute(way) && way.split(node_path.sep)[0] !== '..';
}
function displayName(path) {
    return isWithin('.', path) ? node_path.relative('.', path).replaceAll(node_path.sep, '/') : path;
}

// Reads each file once, and finds what a `$ref` names among them. Nothing is fetched.
/** How many references in a row may lead to another reference. */
const MAX_HOPS = 100;
class Repository {
    #folders;
    #documents = new Map();
    #indexes = new Map();
    #files = new Map();
    constructor({ refs = [], draft, strict }, nameOf = displayName) {
        this.#folders = [refs].flat();
        this.draft = draft;
        this.settings = strict === false ? { strict } : {};
        this.nameOf = nameOf;
    }
    /**
     * Reads a file once. `path` must have its symbolic links resolved. The result may have a `fault`.
     */
    read(path) {
        return cached(this.#documents, path, async () => ({
            ...(await readDocument(path, this.nameOf(path))),
            assumedDraft: this.draft?.toString(),
        }));
    }
    /**
     * Returns the target of the `reference` at `from`, or undefined if it is an official metaschema.
     */
    async resolve(from, reference, given) {
        if (typeof reference !== 'string') {
            throw await faultAt(from, '$ref must be a string. In YAML, put one with # in quotes');
        }
        const [uri, fragment = ''] = reference.split(/#(.*)/s);
        const resource = resourceAt(from);
        const top = { document: from.document, pointer: '' };
        if (isOfficial(joinUri(resource.uri, uri)) && uri !== '')
            return undefined;
        // As a fallback, resolve `#/...` from the top of the file and ignore `$id`, as AsyncAPI tools
        // do.
        const starts = uri === '' ? [{ ...top, ...resource }, top] : [await this.find(from, uri, given)];
        for (const start of starts) {
            if (!start) {
                const advice = 'Nothing is fetched: name the folder that holds it with --refs';
                throw await faultAt(from, `$ref ${JSON.stringify(reference)} names no file. ${advice}`);
            }
            const target = placeOfFragment(start, fragment);
            if (target)
                return target;
        }
        const { file } = starts[0].document;
        throw await faultAt(from, `$ref names #${fragment}, which is not in ${file}`);
    }
    /**
     * Follows a chain of `$ref` objects to its end. It stops at an object that `standsIn` rejects.
     */
    async follow(start, standsIn = (_) => true) {
        let place = start;
        for (let hops = 0; hops < MAX_HOPS; hops++) {
            const value = valueAt(place);
            if (!isMembers(value) || !('$ref' in value) || !standsIn(value))
                return place;
            const target = await this.resolve(inside(place, '$ref'), value.$ref);
            if (!target)
                return place;
            place = target;
        }
        throw await faultAt(start, `$ref leads in a circle, or through over ${MAX_HOPS} others`);
    }
    /** The document, or the part with an `$id`, that `uri` names. */
    async find(from, uri, given) {
        const { document } = from;
        // The second URI is for a relative `$id` such as `common/user.json` that references repeat
        // verbatim.
        const uris = [joinUri(resourceAt(from).uri, uri), joinUri(BASE_URI, uri)];
        const own = outlineOf(document).pointers.get(uris[0]);
        if (own !== undefined)
            return { document, pointer: own };
        const [inContractFile] = uris.flatMap((known) => given?.get(known) ?? []);
        if (inContractFile)
            return inContractFile;
        const written = node_querystring.unescape(uri.replace(/^file:(\/\/)?/, ''));
        const path = /^[a-z][\w+.-]+:/i.test(written) ? undefined : written;
        // A leading slash means the top of a `refs` folder. If it meant the root of the disk, both
        // sides of a comparison would read the current file.
        const beside = path && !node_path.isAbsolute(path) && (await this.#open(node_path.dirname(document.path), path));
        if (beside)
            return beside;
        const containsDocument = (folder) => Number(isWithin(node_path.resolve(folder), document.path));
        for (const folder of this.#folders.toSorted((a, b) => containsDocument(b) - containsDocument(a))) {
            const index = await cached(this.#indexes, folder, () => this.#index(folder));
            const byId = uris.map((known) => index.get(known)).find(Boolean) ?? [];
            const rival = byId.find((place) => !node_util.isDeepStrictEqual(valueAt(place), valueAt(byId[0])));
            if (byId.length > 0 && !rival)
                return throwIfFaulty(byId[0]);
            const byPath = path && (await this.#open(folder, path));
            if (byPath)
                return byPath;
            if (!rival)
                continue;
            const files = `${byId[0].document.file} and ${rival.document.file}`;
            throw await faultAt(from, `${JSON.stringify(uri)} is the $id of both ${files}`);
        }
        return undefined;
    }
    async #open(folder, name) {
        const written = node_path.join(folder, name);
        const path = await cached(this.#files, written, async () => {
            for (const candidate of ['', ...EXTENSIONS].map((extension) => written + extension)) {
                if ((await promises.stat(candidate).catch(() => undefined))?.isFile())
                    return promises.realpath(candidate);
            }
            return undefined;
        });
        return path === undefined
            ? path
            : throwIfFaulty({ document: await this.read(path), pointer: '' });
    }
    async #index(folder) {
        const index = new Map();
        for (const { path } of await listFiles(folder)) {
            // Skip broken files, which may be unrelated. A reference to one is reported as naming no
            // file.
            const document = await this.read(path).catch(() => undefined);
            if (document)
                addToIndex(index, document);
        }
        return index;
    }
}
function addToIndex(index, document) {
    for (const { uri, pointer } of outlineOf(document).resources.values()) {
        cached(index, uri, () => []).push({ document, pointer });
    }
}
/** `fragment` is a JSON Pointer or an anchor. */
function placeOfFragment(start, fragment) {
    const { document } = start;
    const decoded = node_querystring.unescape(fragment);
    if (decoded !== '' && !decoded.startsWith('/')) {
        const pointer = outlineOf(document).pointers.get(`${resourceAt(start).uri}#${decoded}`);
        return pointer === undefined ? undefined : { document, pointer };
    }
    const place = inside(start, ...keysOf(decoded));
    return valueAt(place) === undefined ? undefined : place;
}
function throwIfFaulty(place) {
    if (place.document.fault)
        throw place.document.fault;
    return place;
}
function cached(cache, key, make) {
    if (!cache.has(key))
        cache.set(key, make());
    return cache.get(key);
}

// The messages of an AsyncAPI 2 or 3 document, and their payloads.
const OTHER_FORMATS = { avro: 'Avro', protobuf: 'Protobuf', raml: 'RAML' };
async function messagesOf(document, repository) {
    const top = { document, pointer: '' };
    const major = Number.parseInt(String(document.value.asyncapi), 10);
    if (major !== 2 && major !== 3) {
        throw await faultAt(inside(top, 'asyncapi'), 'only AsyncAPI 2 and 3 are read');
    }
    const messages = new Map();
    const groups = new Set();
    /**
     * Records a failure, such as a broken `$ref`, as one broken message, so that the rest are read.
     */
    async function guard(listed, key, read) {
        await read().catch((error) => {
            const names = [key ?? listed.pointer, listed.pointer];
            const empty = { members: {}, addresses: [], layers: [] };
            messages.set(listed, { fragment: names[0], names, place: listed, ...empty, error });
        });
    }
    const add = (listed, key, address) => guard(listed, key, async () => {
        const place = await repository.follow(listed);
        const value = valueAt(place);
        if (!isMembers(value) || groups.has(value))
            return;
        if (Array.isArray(value.oneOf)) {
            groups.add(value);
            for (const [, member] of placesIn(inside(place, 'oneOf')))
                await add(member, undefined, address);
            // `groups` only detects cycles. Another channel may use the same `oneOf` group.
            groups.delete(value);
            return;
        }
        const { members, layers } = await withTraits(place, major, repository);
        const referred = place !== listed && (keysOf(place.pointer).at(-1) ?? stemOf(place.document));
        const names = [key, members.messageId, members.name, referred, listed.pointer].filter((name) => typeof name === 'string');
        const message = cached(messages, value, () => ({
            fragment: names[0],
            names: [],
            place,
            members,
            addresses: [],
            layers,
        }));
        message.names.push(...names);
        if (typeof address === 'string')
            message.addresses.push(address);
    });
    for (const [key, place] of placesIn(inside(top, 'components', 'messages')))
        await add(place, key);
    for (const holder of [inside(top, 'channels'), inside(top, 'components', 'channels')]) {
        for (const [name, listed] of placesIn(holder)) {
            await guard(listed, undefined, async () => {
                const channel = await repository.follow(listed);
                // In AsyncAPI 2, a channel's key is its address. A channel in `components` has no address.
                const byKey = holder.pointer === '/channels' ? name : undefined;
                const address = major === 2 ? byKey : (valueAt(inside(channel, 'address')) ?? byKey);
                for (const [key, place] of placesIn(inside(channel, 'messages'))) {
                    await add(place, key, address);
                }
                for (const action of ['publish', 'subscribe']) {
                    const operation = await repository.follow(inside(channel, action));
                    await add(inside(operation, 'message'), undefined, address);
                }
            });
        }
    }
    return withDistinctFragments([...messages.values()]);
}
/**
 * Two channels may each have a message of the same name. Such messages are selected by JSON Pointer
 * instead, but a message in `components` keeps its name.
 */
function withDistinctFragments(messages) {
    const byFragment = new Map();
    for (const message of messages)
        cached(byFragment, message.fragment, () => []).push(message);
    for (const message of [...byFragment.values()].filter(({ length }) => length > 1).flat()) {
        const pointer = message.names.find((name) => name.startsWith('/')) ?? message.fragment;
        if (!pointer.startsWith('/components/messages/'))
            message.fragment = pointer;
    }
    return messages;
}
/**
 * Applies a message's traits. In AsyncAPI 2 a trait overrides the message, and in 3 the message
 * wins.
 */
async function withTraits(place, major, repository) {
    const traits = [];
    for (const [, trait] of placesIn(inside(place, 'traits'))) {
        // An unresolvable trait is no fault. Traits hold no payload, and often refer to a remote URL.
        traits.push(await repository.follow(trait).catch(() => trait));
    }
    const layers = major === 2 ? [place, ...traits] : [...traits, place];
    const members = Object.assign({}, ...layers.map(valueAt));
    return { members, layers };
}
async function payloadOf({ place, members, error }, repository) {
    if (error)
        throw error;
    const isOnlyRef = (value) => Object.keys(value).length === 1;
    // The format is checked first: a `$ref` to an Avro schema often names a registry.
    let dialect = await dialectOfFormat(members.schemaFormat, place);
    let payload = await repository.follow(inside(place, 'payload'), isOnlyRef);
    const value = valueAt(payload);
    if (isMultiFormat(value))
        dialect = await dialectOfFormat(value.schemaFormat, payload);
    payload = await repository.follow(await schemaIn(payload), isOnlyRef);
    return { schema: await schemaIn(payload), dialect };
}
function isMultiFormat(value) {
    return isMembers(value) && typeof value.schemaFormat === 'string' && 'schema' in value;
}
/** AsyncAPI 3 may wrap a schema in `{ schemaFormat, schema }` wherever one belongs. */
async function schemaIn(place) {
    const value = valueAt(place);
    if (isAvro(value))
        throw await faultAt(place, 'this is an Avro schema, and not JSON Schema');
    if (!isMultiFormat(value))
        return place;
    await dialectOfFormat(value.schemaFormat, place);
    return inside(place, 'schema');
}
async function dialectOfFormat(format, place) {
    const text = String(format ?? 'application/vnd.aai.asyncapi').toLowerCase();
    if (text.startsWith('application/vnd.aai.asyncapi'))
        return { draft: 7 };
    if (text.startsWith('application/vnd.oai.openapi')) {
        return text.includes('version=3.1') ? { draft: '2020-12' } : OPENAPI_3_0;
    }
    if (/^application\/(schema\+)?(json|yaml)/.test(text)) {
        const named = (draft) => new RegExp(`version=(draft[-/]?0?)?${draft}\\b`).test(text);
        return { draft: Object.keys(DRAFTS).find(named) ?? 7 };
    }
    const [, name = text] = Object.entries(OTHER_FORMATS).find(([word]) => text.includes(word)) ?? [];
    const reason = `the payload is in ${name}, and only JSON Schema is read`;
    throw await faultAt(inside(place, 'schemaFormat'), reason);
}

// Copies the parts of a document that a contract needs, with new values for some keywords.
const selectNothing = () => ({ isWhole: false, members: new Map() });
/** Selects the part at `pointer`. Returns false if that part was already selected. */
function select(top, pointer) {
    const part = keysOf(pointer).reduce((outer, key) => cached(outer.members, key, selectNothing), top);
    if (part.isWhole)
        return false;
    part.isWhole = true;
    return true;
}
function copySelected(top, selection, edits) {
    function copy(value, needed, isInWhole) {
        if (typeof value !== 'object' || value === null)
            return value;
        const isWhole = isInWhole || needed?.isWhole === true;
        if (isWhole && !edits.mayChange(value))
            return value;
        if (Array.isArray(value)) {
            return value.map((item, index) => {
                const part = needed?.members.get(String(index));
                return isWhole || part ? copy(item, part, isWhole) : {};
            });
        }
        const changes = edits.keywords.get(value);
        const dropsDefinitions = changes && !edits.keepsDefinitions;
        const members = [];
        for (const [key, member] of Object.entries(changes ? { ...value, ...changes } : value)) {
            const part = needed?.members.get(key);
            const isKept = isWhole && !(dropsDefinitions && DEFINITIONS.includes(key));
            if (member !== undefined && (isKept || part || (key === '$schema' && draftOf(value)))) {
                members.push([key, copy(member, part, isKept)]);
            }
        }
        return Object.fromEntries(members);
    }
    return copy(top, selection, false);
}

const TAKES_TEXT = ['title', 'description', '$comment', 'pattern', 'type', 'required'];
const HOLDS_VALUES = ['enum', 'const', 'default', 'examples'];
/** The keywords of `schema` that must change, with their new values. */
function restoreText(schema) {
    const changes = {};
    function restore(keyword, keepsNull) {
        const value = schema[keyword];
        if (value === undefined)
            return;
        const typed = (holder, key, read) => (read === null && keepsNull ? undefined : textOf(holder, key)) ?? read;
        changes[keyword] = Array.isArray(value)
            ? value.map((item, index) => typed(value, index, item))
            : typed(schema, keyword, value);
    }
    // An empty `pattern:` is a mistake, and often a `#` that began a comment.
    for (const keyword of TAKES_TEXT)
        restore(keyword, keyword === 'pattern');
    const types = [changes.type].flat();
    if (types.includes('string') && types.every((type) => type === 'string' || type === 'null')) {
        for (const keyword of HOLDS_VALUES)
            restore(keyword, true);
    }
    return changes;
}

// Gathers a schema and all that it reaches into the `refs` of one contract. Each reference is
// rewritten to a key of `refs`, which is a bare file name, so the result is the same on any machine.
const unitAt = (start) => ({ start, selection: selectNothing(), keywords: new Map() });
/** A unit that contains no schema, so that a reference from it always goes through `refs`. */
const outside = ({ document }) => unitAt({ document, pointer: 'outside' });
const REFERENCES = ['$ref', '$dynamicRef'];
const EDITED = [...REFERENCES, ...DEFINITIONS, '$schema', '$id', 'id', 'nullable'];
const editable = new WeakMap();
const holdsEditable = new WeakSet();
/**
 * Returns the subschemas at `place` that bundling may change. Contracts share the cached result.
 */
function editableSchemas(place) {
    const { document } = place;
    const value = valueAt(place);
    if (!isMembers(value))
        return [];
    if (!editable.has(value)) {
        const schemas = appliedSchemas(place).filter(([, schema]) => document.isYaml || EDITED.some((keyword) => keyword in schema));
        for (const [pointer] of schemas) {
            for (const outer of valuesDownTo({ document, pointer }))
                holdsEditable.add(outer);
        }
        editable.set(value, schemas);
    }
    return editable.get(value) ?? [];
}
class Bundle {
    #units;
    #pending;
    #repository;
    #dialect;
    #given;
    #unresolved;
    /**
     * `given` holds the `refs` of a contract file. With `unresolved`, a reference that cannot be
     * resolved is no fault. It is dropped from the schema, and its place is added to that list.
     */
    constructor(repository, dialect = {}, given, unresolved) {
        /** The documents of `refs`, by key. */
        this.documents = new Map();
        /** The target of every reference that was followed. */
        this.targets = [];
        this.#units = new Map();
        this.#pending = [];
        this.#unresolved = unresolved;
        this.#repository = repository;
        this.#dialect = { ...dialect, draft: dialect.draft ?? repository.draft };
        this.#given = given;
    }
    /** Returns the schema at `start`, and notes what it refers to. */
    async add(start) {
        const root = unitAt(start);
        const needsItsDocument = start.pointer !== '' && outlineOf(start.document).isDynamic;
        const $ref = needsItsDocument && this.#refer(outside(start), start);
        if (!$ref)
            this.#select(root, start);
        // Using a queue keeps a long chain of references off the stack, and lets a cycle terminate.
        for (const [unit, place] of this.#pending)
            await this.#visit(unit, place);
        this.#pending.length = 0;
        // If no other document is referenced, the root's `$id` does no harm, so it is kept.
        const ownChanges = this.#units.size === 0 ? root.keywords.get(valueAt(start)) : undefined;
        for (const id of idKeywords(start.document))
            delete ownChanges?.[id];
        const schema = $ref ? { $ref } : copyOf(root);
        const stated = valuesDownTo(start).map(draftOf).findLast(Boolean) ?? this.#dialect.draft;
        const needsDraft = stated && isMembers(schema) && !('$schema' in schema);
        return (needsDraft ? { $schema: DRAFTS[stated], ...schema } : schema);
    }
    /** Returns the contract's `refs`. Call it after all schemas have been added. */
    refs() {
        const units = [...this.#units.values()].sort((a, b) => (a.key < b.key ? -1 : 1));
        const entries = units.map((unit) => [unit.key, copyOf(unit)]);
        return entries.length > 0 ? Object.fromEntries(entries) : undefined;
    }
    #select(unit, place) {
        const needed = outlineOf(place.document).isDynamic ? [unit.start, place] : [place];
        for (const part of needed) {
            const isNew = select(unit.selection, part.pointer.slice(unit.start.pointer.length));
            if (isNew)
                this.#pending.push([unit, part]);
        }
    }
    async #visit(unit, place) {
        const { document } = place;
        const { isDynamic } = outlineOf(document);
        const ids = isDynamic ? [] : idKeywords(document);
        for (const [pointer, schema] of editableSchemas(place)) {
            if (unit.keywords.has(schema))
                continue;
            const changes = document.isYaml ? restoreText(schema) : {};
            unit.keywords.set(schema, changes);
            // Remove each `$id`, since it would change what the rewritten references mean.
            for (const id of ids)
                if (typeof schema[id] === 'string')
                    changes[id] = undefined;
            if (this.#dialect.hasNullable)
                Object.assign(changes, withoutNullable(schema));
            if ('$schema' in schema)
                changes.$schema = await this.#metaschema({ document, pointer });
            for (const keyword of REFERENCES) {
                if (!(keyword in schema))
                    continue;
                const from = { document, pointer: boundary.child(pointer, keyword) };
                const named = await this.#repository
                    .resolve(from, schema[keyword], this.#given)
                    .catch((fault) => {
                    if (!this.#unresolved)
                        throw fault;
                    this.#unresolved.push(from);
                    changes[keyword] = undefined;
                });
                if (!named)
                    continue;
                const target = await schemaIn(named);
                const reference = this.#refer(unit, target);
                if (!isDynamic)
                    changes[keyword] = reference;
                if (!isDynamic || target.document === document)
                    continue;
                // A document with dynamic references keeps each `$id`, so the reference is made absolute. A
                // `$dynamicRef` must also keep its anchor.
                const anchor = /#[^/]+$/.exec(schema[keyword])?.[0];
                const keepsAnchor = anchor && keyword === '$dynamicRef';
                changes[keyword] = BASE_URI + (keepsAnchor ? reference.split('#')[0] + anchor : reference);
            }
        }
    }
    /** Takes `target` into the bundle, and returns the reference to it from within `from`. */
    #refer(from, target) {
        this.targets.push(target);
        const { document, pointer } = from.start;
        if (target.document === document && `${target.pointer}/`.startsWith(`${pointer}/`)) {
            this.#select(from, target);
            return `#${asFragment(target.pointer.slice(pointer.length))}`;
        }
        const unit = this.#unitOf(target.document);
        this.#select(unit, target);
        return target.pointer === '' ? unit.key : `${unit.key}#${asFragment(target.pointer)}`;
    }
    #unitOf(document) {
        return cached(this.#units, document, () => {
            const name = node_path.basename(document.path).replace(/[^\w.-]/g, '_');
            let key = name;
            for (let n = 2; this.documents.has(key); n++)
                key = `${n}-${name}`;
            this.documents.set(key, document);
            return { ...unitAt({ document, pointer: '' }), key };
        });
    }
    /** What to write for the `$schema` of the schema at `place`. */
    async #metaschema(place) {
        const schema = valueAt(place);
        const { draft } = this.#dialect;
        if (draftOf(schema) || typeof schema.$schema !== 'string')
            return schema.$schema;
        if (draft)
            return DRAFTS[draft];
        if (/^https?:\/\/json-schema\.org\/schema#?$/.test(schema.$schema))
            return schema.$schema;
        const [uri] = schema.$schema.split('#');
        const own = !isOfficial(uri) && (await this.#repository.find(place, uri, this.#given));
        if (own && draftOf(valueAt(own)))
            return this.#refer(outside(place), own);
        const advice = `name its draft with --draft (${DRAFT_NAMES})`;
        const at = { ...place, pointer: boundary.child(place.pointer, '$schema') };
        throw await faultAt(at, `$schema ${JSON.stringify(schema.$schema)} is not known: ${advice}`);
    }
}
function copyOf({ start, selection, keywords }) {
    const keepsDefinitions = outlineOf(start.document).isDynamic;
    const mayChange = (value) => holdsEditable.has(value);
    return copySelected(valueAt(start), selection, { keywords, mayChange, keepsDefinitions });
}
function withoutNullable({ nullable, type }) {
    if (nullable === undefined)
        return {};
    const addsNull = nullable === true && typeof type === 'string';
    return { nullable: undefined, ...(addsNull && { type: [type, 'null'] }) };
}
function asFragment(pointer) {
    return encodeURI(pointer).replaceAll('#', '%23');
}

// Makes one contract of the headers that an AsyncAPI message and its traits declare.
/** Under these keywords, a part that accepts anything may make the whole schema accept less. */
const NEGATING = ['not', 'oneOf', 'if'];
/**
 * `layers` are the message and its traits, and a later one overrides an earlier one. Headers are
 * not part of the payload's contract, so a fault in them never stops the message from loading.
 */
async function headersOf(layers, repository) {
    const unread = [];
    const unresolved = [];
    const bundle = new Bundle(repository, { draft: 7 }, undefined, unresolved);
    /** Returns the end of a chain of references. If it breaks, the last reference is `unread`. */
    async function follow(start) {
        let last;
        function note(reference) {
            last = reference.$ref;
            return true;
        }
        return repository.follow(start, note).catch(() => {
            unread.push({ what: `$ref ${JSON.stringify(last)}` });
            return undefined;
        });
    }
    let schema = { type: 'object' };
    for (const listed of layers) {
        const layer = await follow(listed);
        const written = layer && (await follow(inside(layer, 'headers')));
        if (!written || !valueAt(written))
            continue;
        try {
            const place = await follow(await schemaIn(written));
            // An `$id` would change what the references of the other layers mean.
            const { $id: _, ...own } = Object(place && (await bundle.add(place)));
            schema = merged(schema, own);
        }
        catch {
            unread.push({ what: 'a schema that is not JSON Schema', context: valueAt(written) });
        }
    }
    const definition = { name: 'headers', schema, refs: bundle.refs() };
    for (const place of unresolved) {
        const keys = keysOf(place.pointer);
        const header = keys.at(-3) === 'properties' ? ` for ${JSON.stringify(keys.at(-2))}` : '';
        const context = keys.some((key) => NEGATING.includes(key)) ? definition : undefined;
        unread.push({ what: `$ref ${JSON.stringify(valueAt(place))}${header}`, context });
    }
    return { definition, unread };
}
/**
 * Merges two schemas as AsyncAPI merges traits, by JSON Merge Patch. But a header that either
 * requires stays required, where the patch would replace the list and hide a new requirement.
 */
function merged(earlier, later) {
    if (!isMembers(earlier) || !isMembers(later) || node_util.isDeepStrictEqual(earlier, later))
        return later;
    // Draft 7 ignores whatever stands beside a `$ref`.
    if ([earlier, later].some(({ $ref }) => typeof $ref === 'string')) {
        return { allOf: [earlier, later] };
    }
    const members = new Map(Object.entries(earlier));
    for (const [key, value] of Object.entries(later)) {
        const known = members.get(key);
        const addsUp = /^(required|allOf)$/.test(key) && Array.isArray(known) && Array.isArray(value);
        members.set(key, addsUp ? [...new Set([...known, ...value])] : merged(known, value));
    }
    return Object.fromEntries(members);
}

// Makes a contract's definition from a contract file, a schema or an AsyncAPI message, and
// remembers where each part of it was written.
const text = (value) => (typeof value === 'string' && value !== '' ? value : undefined);
async function fromSchema(place, repository) {
    const schema = await schemaIn(place);
    const { document, pointer } = place;
    const members = Object(valueAt(schema));
    const name = keysOf(pointer).at(-1) || (text(members.title) ?? stemOf(document));
    return bundled({ name, members, place, schema, dialect: dialectOf(document.value) }, repository);
}
async function fromMessage(message, repository) {
    const { fragment, place, members: own } = message;
    const name = fragment.startsWith('/') ? keysOf(fragment).slice(1).join('/') : fragment;
    const members = { ...own, description: own.description ?? own.summary };
    const payload = await payloadOf(message, repository);
    const source = await bundled({ name, members, place, ...payload }, repository);
    const addresses = [...new Set(message.addresses)].sort();
    const headers = await headersOf(message.layers, repository);
    return { ...source, carriage: { addresses, headers } };
}
async function bundled(written, repository) {
    const { name, members, place, dialect } = written;
    const bundle = new Bundle(repository, dialect);
    // A message that states no payload accepts any payload.
    const schema = valueAt(written.schema) === undefined ? {} : await bundle.add(written.schema);
    const about = { description: text(members.description), owner: text(members['x-owner']) };
    return {
        definition: {
            name,
            ...about,
            ...repository.settings,
            schema,
            refs: bundle.refs(),
        },
        hasDerivedName: true,
        place,
        schemas: new Map([['', written.schema]]),
        documents: bundle.documents,
        targets: bundle.targets,
        resolve: lenientResolver(repository),
    };
}
/**
 * A resolver that never throws. It is for a contract that has already loaded, so the Rust core
 * could follow any reference that fails here.
 */
function lenientResolver(repository, given) {
    return (from, reference) => repository.resolve(from, reference, given).catch(() => undefined);
}
async function fromContractFile(file, repository) {
    const place = { document: file, pointer: '' };
    const { settings } = repository;
    const written = ('strict' in settings ? { ...Object(file.value), ...settings } : file.value);
    const asDocuments = (places) => new Map(places.map(([key, inner]) => [key, innerDocument(inner)]));
    const inline = asDocuments(placesIn(inside(place, 'refs')));
    const versions = placesIn(inside(place, 'versions'));
    const roots = asDocuments('versions' in written ? versions : [['', inside(place, 'schema')]]);
    const schemas = new Map([...roots].map(([key, document]) => [key, { document, pointer: '' }]));
    const given = new Map();
    for (const [key, document] of inline) {
        given.set(joinUri(BASE_URI, key), [{ document, pointer: '' }]);
        addToIndex(given, document);
    }
    const common = { place, schemas, resolve: lenientResolver(repository, given) };
    // A YAML file is always bundled, because bundling restores its unquoted strings.
    const hasSchemas = [...roots.values()].some(({ value }) => isMembers(value));
    if (!hasSchemas || (!file.isYaml && isComplete(written))) {
        return { ...common, definition: written, documents: inline, targets: [] };
    }
    const bundle = new Bundle(repository, {}, given);
    const entries = [];
    for (const [version, start] of schemas)
        entries.push([version, await bundle.add(start)]);
    const bundledSchemas = 'versions' in written ? { versions: Object.fromEntries(entries) } : { schema: entries[0][1] };
    const definition = { ...written, ...bundledSchemas, refs: bundle.refs() };
    return { ...common, definition, documents: bundle.documents, targets: bundle.targets };
}
/** Whether a contract file needs no other file. Such a file is used as written, even if invalid. */
function isComplete(definition) {
    try {
        boundary.defineContract(definition);
        return true;
    }
    catch (error) {
        return !error.message.includes('is not in refs');
    }
}
/** Matches the Rust core's error message for a mistake in a schema, and captures its location. */
const MISTAKE = /^Contract ".*?": (?:schema|version (\d+)|refs\["(.*?)"\]): at (\S*?)#(.*?): (.*)/s;
/** Compiles the contract. A mistake is reported at the line where it was written. */
async function contractOf(source, file) {
    try {
        return boundary.defineContract(source.definition);
    }
    catch (cause) {
        const { message } = cause;
        const [, version = '', inRefs, key, pointer, what] = MISTAKE.exec(message) ?? [];
        const document = source.documents.get(inRefs ?? key);
        const start = document ? { document, pointer: '' } : source.schemas.get(version);
        if (!what || !start)
            throw new FileFault({ file }, message, { cause });
        const place = inside(start, ...keysOf(node_querystring.unescape(pointer)));
        const position = await positionOf(place);
        const where = `${version && `version ${version}: `}at #${place.pointer}`;
        const isGuess = what.includes('in draft 2020-12') && !draftOf(place.document.value);
        const advice = isGuess ? '. Name an older draft with $schema or --draft' : '';
        // For a contract file that was used as written, the core's message is already accurate.
        const isAsWritten = source.definition === source.place.document.value;
        const fault = isAsWritten
            ? new FileFault({ file }, message, { cause })
            : new FileFault(position, `${where}: ${what}${advice}`, { cause });
        throw Object.assign(fault, { position });
    }
}

// Reads a catalog's file, in which each type has a contract file of its own.
/**
 * Returns a reader for each job type. As in `defineCatalog`, an entry may be a bare schema, and
 * need not state a name.
 */
function entriesOf(document, repository) {
    const places = placesIn(inside({ document, pointer: '' }, 'contracts'));
    return new Map(places.map(([type, place]) => {
        const entry = innerDocument(place);
        const { value } = entry;
        const isFile = isMembers(value) && ('schema' in value || 'versions' in value);
        const file = isFile
            ? { ...entry, value: { name: type, ...value } }
            : {
                ...entry,
                value: { name: type, schema: value },
                lineOf: (at) => entry.lineOf(at.replace(/^\/schema/, '')),
            };
        return [type, () => fromContractFile(file, repository)];
    }));
}
async function catalogIn(document, repository) {
    const { file, value } = document;
    if (kindWhenNamed(value, file) !== 'catalog') {
        throw new FileFault({ file }, 'this is not a catalog, which has the form { "name": "...", "contracts": { ... } }');
    }
    const contracts = [];
    for (const [type, read] of entriesOf(document, repository)) {
        contracts.push([type, await contractOf(await read(), file)]);
    }
    try {
        return boundary.defineCatalog({ ...Object(value), contracts: Object.fromEntries(contracts) });
    }
    catch (cause) {
        throw new FileFault({ file }, cause.message, { cause });
    }
}

// Loads the one contract that `FILE`, `FILE#/pointer` or `FILE#Name` names, or a catalog.
const CHOICES_SHOWN = 20;
/**
 * Loads a contract from a JSON or YAML file, with the files that it refers to. The file may be a
 * contract file, a JSON Schema or an AsyncAPI document. To choose a part of the file, add
 * `#/pointer` or `#Name` to the location. Nothing is fetched from the network.
 * @throws {ContractDefinitionError} if a file is missing or invalid. It names the file and line.
 */
async function loadContract(location, options = {}) {
    await checkOptions(options);
    const named = parseLocation(location);
    const source = await readSource(named, new Repository(options));
    return (await contractOf(source, named.path));
}
/**
 * Loads a catalog from a JSON or YAML file, with the files that it refers to.
 * @throws {ContractDefinitionError} if a file is missing or invalid. It names the file and line.
 */
async function loadCatalog(location, options = {}) {
    await checkOptions(options);
    const repository = new Repository(options);
    const document = await readNamed(parseLocation(location).path, repository);
    return (await catalogIn(document, repository));
}
async function readNamed(path, repository) {
    // A pipe, as in `<(git show ...)`, has no real path. A missing file is reported on reading it.
    const document = await repository.read(await promises.realpath(path).catch(() => node_path.resolve(path)));
    if (document.fault)
        throw document.fault;
    return document;
}
async function checkOptions(options) {
    boundary.optionalObject(options, 'options', "{ refs: 'schemas' }");
    const { refs = [], draft, strict, ...rest } = options;
    boundary.refuseUnknown(rest, 'loadContract');
    boundary.optionalType(strict, 'boolean', 'strict');
    if (draft !== undefined && !isDraft(draft))
        throw new TypeError(`draft must be ${DRAFT_NAMES}.`);
    for (const folder of [refs].flat()) {
        if (typeof folder !== 'string')
            throw new TypeError("refs must be a folder's path, or a list.");
        await promises.readdir(folder).catch((error) => {
            throw fileError(folder, error);
        });
    }
}
function parseLocation(location) {
    if (location instanceof URL) {
        return { path: node_url.fileURLToPath(location), fragment: node_querystring.unescape(location.hash.slice(1)) };
    }
    if (typeof location !== 'string')
        throw new TypeError('The location must be a path or a URL.');
    if (/^https?:\/\//.test(location)) {
        throw new FileFault({ file: location }, 'nothing is fetched: name a file');
    }
    // A file or a folder may have # in its name.
    const marks = [...location.matchAll(/#|$/g)].map(({ index }) => index);
    const end = marks.findLast((mark) => node_fs.existsSync(location.slice(0, mark))) ?? marks[0];
    return { path: location.slice(0, end), fragment: location.slice(end + 1) };
}
async function readSource(location, repository) {
    const { path, fragment } = location;
    const document = await readNamed(path, repository);
    const { file, value } = document;
    const top = { document, pointer: '' };
    const kind = kindWhenNamed(value, file);
    if (kind === 'AsyncAPI') {
        const messages = await messagesOf(document, repository);
        const exact = messages.filter((message) => message.fragment === fragment);
        const named = messages.filter(({ names }) => fragment === '' || names.includes(fragment));
        const matches = exact.length > 0 ? exact : named;
        if (matches.length === 1)
            return fromMessage(matches[0], repository);
        const within = messages.filter(({ names }) => names.some((name) => name.startsWith(`${fragment}/`)));
        if (matches.length > 0 || within.length > 0 || !fragment.startsWith('/')) {
            const choices = [matches, within, messages].find(({ length }) => length > 0) ?? [];
            throw choiceError(document, 'message', choices.map((message) => message.fragment));
        }
    }
    if (kind === 'catalog' && !fragment.startsWith('/')) {
        const entries = entriesOf(document, repository);
        const read = entries.get(fragment);
        if (read)
            return read();
        throw choiceError(document, 'type', [...entries.keys()], 'this is a catalog');
    }
    if (fragment !== '')
        return fromSchema(await findSchema(top, fragment), repository);
    if (kind === 'contract file')
        return fromContractFile(document, repository);
    const isTyped = kind === 'definitions' && 'type' in value;
    if (kind === 'schema' || isTyped || isAvro(value))
        return fromSchema(top, repository);
    const definitions = definitionsIn(top);
    if (definitions.length > 0)
        throw schemaChoiceError(top);
    const shape = '{ "name": "...", "versions": { "1": <JSON Schema> } }';
    const kinds = `a JSON Schema, an AsyncAPI document or a contract file, which has the form ${shape}`;
    throw new FileFault({ file }, `this is not ${kinds}`);
}
function definitionsIn(top) {
    const holders = [
        ...DEFINITIONS.map((key) => inside(top, key)),
        inside(top, 'components', 'schemas'),
    ];
    return holders.flatMap(placesIn);
}
async function findSchema(top, fragment) {
    const defined = definitionsIn(top).find(([name]) => name === fragment)?.[1];
    const place = placeOfFragment(top, fragment) ?? defined;
    if (!place)
        throw schemaChoiceError(top, `#${fragment} is not in the file`);
    const value = valueAt(place);
    if (isSchemaWhenNamed(value) || isAvro(value) || 'schemaFormat' in Object(value))
        return place;
    throw await faultAt(place, `#${fragment} is not a schema`);
}
function schemaChoiceError(top, fault) {
    const pointers = definitionsIn(top).map(([, { pointer }]) => pointer);
    return choiceError(top.document, 'schema', pointers, fault);
}
function choiceError({ file }, what, fragments, fault) {
    if (fragments.length === 0)
        return new FileFault({ file }, fault ?? `it has no ${what}`);
    const shown = fragments.slice(0, CHOICES_SHOWN).map((fragment) => `#${fragment}`);
    const more = fragments.length - shown.length;
    const choices = `choose a ${what} with ${shown.join(' or ')}${more > 0 ? `, or ${more} more` : ''}`;
    return new FileFault({ file }, fault ? `${fault}: ${choices}` : choices);
}

exports.loadCatalog = loadCatalog;
exports.loadContract = loadContract;
