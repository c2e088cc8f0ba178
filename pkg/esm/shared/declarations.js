import { tryDecodeForConsume, anyJson, child, tryEncodeForPublish, defineContract, readField, MAX_MESSAGE_BYTES, encodeForPublish } from './boundary.js';
import { strayTextHint, fileError, parseLocation, cached, isMembers } from './files.js';
import { count, readVersions, mergeEqualDefinitions, unionOf, plainLines, partsOf } from './read-contract.js';
import { writeFile, realpath, stat, readFile } from 'node:fs/promises';
import { printable } from './basics.js';

// Says what is wrong with the way that a file of messages was saved.
const LIST_HINT = 'This array is read as one message. If it is a list of them, add --array.';
function looksLikeList(body) {
    return /^\s*\[\s*(\{|"\{)/.test(body.toString('latin1', 0, 64));
}
/** Returns a hint about how the file was saved. The error's own hint is about the producer. */
function fileHint(body, error) {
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
    if (/^[{[,]/.test(found) && tryDecodeForConsume(body.subarray(0, offset), anyJson).ok) {
        return 'Save one message a line, with LF or CRLF between them and no commas.';
    }
    return strayTextHint(body, offset);
}

// Finds where one saved message ends and the next begins. It only counts brackets, and leaves it to
// decode to say whether a message is valid JSON. A broken message must not swallow the messages
// next to it.
const [TAB, LF$1, CR, SPACE, QUOTE$1, BACKSLASH$1] = Buffer.from('\t\n\r "\\');
const [OPEN_OBJECT$1, CLOSE_OBJECT$1, OPEN_ARRAY$1, CLOSE_ARRAY$1] = Buffer.from('{}[]');
const STARTS_A_LATER_LINE = Buffer.from(' \t"}],');
const COMES_BEFORE_A_VALUE = Buffer.from('[,:');
const COMES_AFTER_A_VALUE = Buffer.from(',]}');
const BOM$1 = Buffer.from('\ufeff');
/**
 * Parts are joined once there are this many, since a Buffer view is far larger than a short line.
 */
const MOST_LOOSE_PARTS = 1024;
/** Collects bytes up to just past the size that any contract allows, and drops the rest. */
class Collector {
    #parts = [];
    /** How many parts at the front have been joined from small ones. */
    #joined = 0;
    #room = anyJson.maxBytes + BOM$1.length + 2;
    add(bytes) {
        if (this.#room <= 0)
            return;
        this.#parts.push(bytes.length > this.#room ? bytes.subarray(0, this.#room) : bytes);
        this.#room -= bytes.length;
        if (this.#parts.length - this.#joined < MOST_LOOSE_PARTS)
            return;
        this.#joined = this.#parts.push(Buffer.concat(this.#parts.splice(this.#joined)));
    }
    bytes() {
        return this.#parts.length === 1 ? this.#parts[0] : Buffer.concat(this.#parts);
    }
}
class MessageSplitter {
    #oneALine;
    #lineNumber = 0;
    #line = new Collector();
    #open;
    /**
     * A message's second line, if it is a complete value on its own. The third line shows whether it
     * continues the first line or is a new message.
     */
    #undecided;
    #finished = [];
    #isEmpty = true;
    constructor(oneALine) {
        this.#oneALine = oneALine;
    }
    push(chunk) {
        let start = 0;
        for (let end = chunk.indexOf(LF$1); end !== -1; end = chunk.indexOf(LF$1, start)) {
            this.#line.add(chunk.subarray(start, end + 1));
            this.#endLine();
            start = end + 1;
        }
        if (start < chunk.length)
            this.#line.add(chunk.subarray(start));
        return this.#finished.splice(0);
    }
    end() {
        this.#endLine();
        this.#decide(false);
        this.#endMessage();
        return this.#isEmpty ? [{ line: 1, body: Buffer.alloc(0) }] : this.#finished;
    }
    #endLine() {
        let line = this.#line.bytes();
        this.#line = new Collector();
        this.#lineNumber += 1;
        // Files that were joined with `cat` have a BOM further down too.
        if (line[0] === BOM$1[0] && line.indexOf(BOM$1) === 0)
            line = line.subarray(BOM$1.length);
        const first = line.findIndex(isVisible);
        if (first === -1) {
            (this.#undecided ?? this.#open)?.text.add(line);
            return;
        }
        this.#decide(COMES_AFTER_A_VALUE.includes(line[first]));
        if (this.#open?.lineCount === 1 && isWhole(line, first)) {
            this.#undecided = { text: new Collector(), number: this.#lineNumber };
            this.#undecided.text.add(line);
            return;
        }
        if (this.#open && !continues(this.#open, line[0]))
            this.#endMessage();
        this.#addLine(line, this.#lineNumber);
    }
    #decide(belongsToTheOpenMessage) {
        if (!this.#undecided)
            return;
        const { text, number } = this.#undecided;
        this.#undecided = undefined;
        if (!belongsToTheOpenMessage)
            this.#endMessage();
        this.#addLine(text.bytes(), number);
    }
    #addLine(line, number) {
        const last = line.findLastIndex(isVisible);
        this.#open ??= {
            line: number,
            text: new Collector(),
            depth: 0,
            isPretty: line.findIndex(isVisible) === last,
            lastByte: 0,
            lineCount: 0,
        };
        this.#open.text.add(line);
        this.#open.lastByte = line[last];
        this.#open.lineCount += 1;
        if (!this.#oneALine)
            this.#open.depth += depthChange(line);
        if (this.#open.depth <= 0)
            this.#endMessage();
    }
    #endMessage() {
        if (!this.#open)
            return;
        const text = this.#open.text.bytes();
        const end = text.findLastIndex((byte) => byte !== LF$1 && byte !== CR) + 1;
        this.#finished.push({ line: this.#open.line, body: text.subarray(0, end) });
        this.#open = undefined;
        this.#isEmpty = false;
    }
}
function isVisible(byte) {
    return byte !== SPACE && byte !== LF$1 && byte !== CR && byte !== TAB;
}
/** Whether a line continues the unclosed message above it. If not, that message was truncated. */
function continues(open, firstByte) {
    if (!open.isPretty)
        return STARTS_A_LATER_LINE.includes(firstByte);
    return firstByte !== OPEN_OBJECT$1 || COMES_BEFORE_A_VALUE.includes(open.lastByte);
}
function isWhole(line, first) {
    const [opens, closes] = [line[first], line[line.findLastIndex(isVisible)]];
    const isObject = opens === OPEN_OBJECT$1 && closes === CLOSE_OBJECT$1;
    return (isObject || (opens === OPEN_ARRAY$1 && closes === CLOSE_ARRAY$1)) && depthChange(line) === 0;
}
function depthChange(line) {
    const { length } = line;
    let change = 0;
    for (let i = 0; i < length; i++) {
        const byte = line[i];
        if (byte === QUOTE$1) {
            for (i++; i < length && line[i] !== QUOTE$1; i++)
                if (line[i] === BACKSLASH$1)
                    i++;
        }
        else if (byte === OPEN_OBJECT$1 || byte === OPEN_ARRAY$1)
            change += 1;
        else if (byte === CLOSE_OBJECT$1 || byte === CLOSE_ARRAY$1)
            change -= 1;
    }
    return change;
}

// Splits a streamed JSON array into its items. Like `MessageSplitter`, it only counts brackets.
// Whether an item is valid JSON is decided when the item is decoded.
const [LF, QUOTE, BACKSLASH, COMMA] = Buffer.from('\n"\\,');
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = Buffer.from('{}[]');
const BOM = Buffer.from('\ufeff');
const isLaterByteOfCharacter = (byte) => (byte & 0xc0) === 0x80;
class ArraySplitter {
    #file;
    #line = 1;
    #column = 0;
    /** The bracket depth: 0 outside the array, and 1 between its items. */
    #depth = 0;
    #inString = false;
    #isEscaped = false;
    #item;
    #isEmpty = true;
    constructor(file) {
        this.#file = file;
    }
    push(chunk) {
        const finished = [];
        let start = 0;
        for (let at = 0; at < chunk.length; at++) {
            const byte = chunk[at];
            if (this.#depth === 0 && BOM.includes(byte))
                continue;
            if (!isLaterByteOfCharacter(byte))
                this.#column += 1;
            if (byte === LF) {
                this.#line += 1;
                this.#column = 0;
                // A line end closes any string, so that a missing quote does not affect later lines.
                this.#inString = false;
            }
            else if (this.#inString) {
                this.#inString = byte !== QUOTE || this.#isEscaped;
                this.#isEscaped = byte === BACKSLASH && !this.#isEscaped;
            }
            else if (this.#depth === 0) {
                if (byte === OPEN_ARRAY)
                    this.#depth = 1;
                else if (isVisible(byte))
                    throw this.#fault('--array needs a JSON array, which starts with [');
            }
            else if (this.#depth === 1 && (byte === COMMA || byte === CLOSE_ARRAY)) {
                this.#item?.text.add(chunk.subarray(start, at));
                finished.push(...this.#endItem());
                if (byte === CLOSE_ARRAY)
                    this.#depth = 0;
            }
            else if (isVisible(byte)) {
                if (!this.#item)
                    start = at;
                this.#item ??= { line: this.#line, column: this.#column, text: new Collector() };
                if (byte === QUOTE)
                    this.#inString = true;
                else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY)
                    this.#depth += 1;
                else if (this.#depth > 1 && (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY))
                    this.#depth -= 1;
            }
        }
        this.#item?.text.add(chunk.subarray(start));
        return finished;
    }
    end() {
        // A truncated array may have lost many messages, so it fails the run and not just one message.
        if (this.#depth > 0) {
            const from = this.#item ? `, in the item from line ${this.#item.line}` : '';
            throw this.#fault(`the array is cut short${from}`);
        }
        return this.#isEmpty ? [{ line: 1, body: Buffer.alloc(0) }] : [];
    }
    #endItem() {
        if (!this.#item)
            return [];
        const { line, column, text } = this.#item;
        const bytes = text.bytes();
        this.#item = undefined;
        this.#isEmpty = false;
        return [{ line, column, body: bytes.subarray(0, bytes.findLastIndex(isVisible) + 1) }];
    }
    #fault(reason) {
        return new Error(`${this.#file}:${this.#line}: ${reason}`);
    }
}

const OUT_OPTION = {
    out: { type: 'string', short: 'o', placeholder: 'FILE', help: 'Write to this file' },
};
/** Generated code starts with a comment that says so, and only such code is replaced. */
const WRITTEN_BY = 'Written by `queue-contract';
/** Prints generated text, or writes the same bytes to `out`. `--json` prints `facts` with either. */
async function writeText(text, destination) {
    const { out, facts, output } = destination;
    const lines = text.trimEnd().split('\n').map(printable);
    const whole = `${lines.join('\n')}\n`;
    if (out === undefined)
        return output.result({ ...facts, text: whole }, lines);
    await save(whole, { ...destination, out });
}
/** Prints a contract file, or writes it to `out`. `--json` prints the file, or else `facts`. */
function writeContract(file, { out, ...rest }) {
    const text = JSON.stringify(file, null, 2);
    if (out === undefined)
        return rest.output.result(file, text.split('\n'));
    return save(`${text}\n`, { out, ...rest });
}
async function save(text, { out, facts, output, mustBeNew, input }) {
    if (input !== undefined)
        await refuseToReplace(out, input, text);
    await writeFile(out, text, { flag: mustBeNew ? 'wx' : 'w' }).catch((error) => {
        throw fileError(out, error);
    });
    await output.result({ ...facts, file: out }, [`Wrote ${out}`]);
}
async function refuseToReplace(out, input, text) {
    const paths = [out, parseLocation(input).path];
    const [target, source] = await Promise.all(paths.map((it) => realpath(it).catch(() => { })));
    if (target === undefined)
        return;
    if (target === source)
        throw new Error(`${out} is the input, and is not replaced`);
    // A pipe or a device has nothing to lose, and reading it could block.
    if (!text.startsWith(`// ${WRITTEN_BY}`) || !(await stat(target)).isFile())
        return;
    const old = await readFile(target, 'utf8');
    if (old.trim() !== '' && !old.includes(WRITTEN_BY)) {
        throw new Error(`${out} was not written by this command, and is not replaced`);
    }
}

const TYPES = ['object', 'array', 'string', 'integer', 'number', 'boolean', 'null'];
/** The average uses per string that an enum needs. With fewer, more values probably exist. */
const USES_PER_CHOICE = 3;
/** In fewer objects than this, a map may have the same keys by chance. */
const FEWEST_SAMPLES = 3;
function draftSchema(sketch, options, pointer = '') {
    if (sketch.isAnything)
        return {};
    const types = typesOf(sketch).filter((type) => type !== 'integer' || !sketch.counts.has('number'));
    // If a field was always null, its real type is unknown, so any value is allowed.
    if (types.every((type) => type === 'null'))
        return {};
    const { format, items } = sketch;
    const choices = options.hasEnums && choicesOf(sketch);
    return {
        type: types.length === 1 ? types[0] : types,
        ...(format && { format }),
        ...(choices && { enum: choices }),
        ...(items && { items: draftSchema(items, options, `${pointer}/*`) }),
        ...(types.includes('object') && draftMembers(sketch, options, pointer)),
    };
}
function draftMembers(sketch, options, pointer) {
    if (options.maps.includes(pointer)) {
        options.onMap(pointer);
        sketch.foldFields(() => true);
    }
    else {
        foldDataKeys(sketch, pointer === '');
    }
    const fields = [...sketch.fields];
    const required = fields.filter(([, field]) => field.total === sketch.countOf('object'));
    const properties = fields.map(([name, field]) => [
        name,
        draftSchema(field, options, child(pointer, name)),
    ]);
    return {
        ...(fields.length > 0 && { properties: Object.fromEntries(properties) }),
        ...(required.length > 0 && { required: required.map(([name]) => name) }),
        ...(sketch.others && {
            additionalProperties: draftSchema(sketch.others, options, `${pointer}/*`),
        }),
    };
}
/**
 * Finds keys that look like field names but are data, such as `alice`, and folds them into
 * `others`. There are two signs. The key's value has the same type as those of neighbouring keys
 * that are plainly data. Or most of the object's keys are rare, and all hold the same type.
 */
function foldDataKeys(sketch, isMessage) {
    const objects = sketch.countOf('object');
    // Keys that are the same in every object are names after all, such as `p95`.
    const { others, otherKeys } = sketch;
    if (objects >= FEWEST_SAMPLES && otherKeys && others?.total === objects * otherKeys.size)
        return;
    const fields = [...sketch.fields.values()];
    const rare = fields.filter((field) => field.total * 2 <= objects);
    const hasMostlyRareKeys = rare.length >= 3 &&
        rare.length >= 0.8 * fields.length &&
        new Set(fields.map(kindOf)).size === 1;
    const kinds = new Set((others ? [others] : hasMostlyRareKeys ? rare : []).flatMap(kindsOf));
    if (kinds.size === 0)
        return;
    // A frequent key at the top level of a message is a field, whatever its neighbours are.
    const isKept = (field) => isMessage && field.total * 2 > objects;
    sketch.foldFields((_, field) => !isKept(field) && kindsOf(field).every((kind) => kinds.has(kind)));
}
const typesOf = (sketch) => TYPES.filter((type) => sketch.counts.has(type));
/** Returns the sketch's types, ignoring null and counting integers as numbers. */
function kindsOf(sketch) {
    const types = typesOf(sketch).filter((type) => type !== 'null');
    return [...new Set(types.map((type) => (type === 'integer' ? 'number' : type)))];
}
const kindOf = (sketch) => kindsOf(sketch).join();
function choicesOf(sketch) {
    const { choices, format } = sketch;
    if (!choices || format || kindOf(sketch) !== 'string')
        return undefined;
    if (sketch.countOf('string') < USES_PER_CHOICE * choices.size)
        return undefined;
    return [...[...choices].sort(), ...(sketch.counts.has('null') ? [null] : [])];
}

/** A quick first test for each format. The Rust core then decides, as it will for the contract. */
const QUICK_TESTS = {
    uuid: /^\w{8}-\w{4}-/,
    'date-time': /^\d{4}-\d\d-\d\dT/i,
    date: /^\d{4}-\d\d-\d\d$/,
    // This requires `://`, because the standard would count `order:42` as a URI too.
    uri: /^[a-z][a-z\d+.-]*:\/\//i,
    email: /^[^@]+@[^@.]+\./,
    ipv4: /^\d+\.\d+\.\d+\.\d+$/,
    ipv6: /^[\da-f]*:[\da-f]*:/i,
};
const contracts = new Map();
function hasFormat(text, format) {
    const define = () => defineContract({ name: format, schema: { format } });
    return (QUICK_TESTS[format].test(text) &&
        tryEncodeForPublish(text, cached(contracts, format, define)).ok);
}
function formatOf(text) {
    return Object.keys(QUICK_TESTS).find((format) => hasFormat(text, format));
}

// Tells a field's name, which a programmer chose, from a key that is data, such as an id or an
// address. A doubtful key counts as data, since that only makes the schema looser.
const NAME = /^[$@]?[\p{L}_][\p{L}\p{M}\d_-]{0,63}$/u;
const WORDS_WITH_DIGITS = /(sha|base|utf|int|float|iso|rfc|crc)[-_]?\d{1,4}|x509|e164|[il]1\dn/gi;
/** From this length on, a key with a capital for every few letters is a random id. */
const RANDOM_LENGTH = 10;
function isFieldName(key) {
    if (!NAME.test(key))
        return false;
    if (/\d.*\d/.test(key.replace(WORDS_WITH_DIGITS, '')))
        return false;
    const capitals = key.match(/[A-Z]/g)?.length ?? 0;
    const humps = key.match(/[a-z\d][A-Z]/g)?.length ?? 0;
    return !(key.length >= RANDOM_LENGTH && humps >= 3 && capitals * 3 >= key.length);
}

// A sketch summarises the values seen at one path in many messages. Its memory does not grow with
// the number of messages.
const MOST_FIELDS = 500;
const MOST_PLACES = 50_000;
/** Each level of a message takes two levels in the contract file, which may have 127. */
const MOST_LEVELS = 48;
const MOST_CHOICES = 10;
const LONGEST_CHOICE = 64;
/** The limit on the number of sketches, which all sketches of one run share. */
class Budget {
    constructor() {
        this.places = MOST_PLACES;
        /** Whether some part has been left undescribed, because of one of the limits above. */
        this.isExceeded = false;
    }
}
class Sketch {
    constructor() {
        /** How many values of each type have been seen. */
        this.counts = new Map();
        /** Set when a limit is reached. Nothing more is recorded, and the schema allows any value. */
        this.isAnything = false;
        /** The distinct strings, unless there were too many. Only `--enums` shows this payload data. */
        this.choices = new Set();
        this.fields = new Map();
        /** Those other keys, unless there were too many. They may be data, so no draft shows them. */
        this.otherKeys = new Set();
        /**
         * False once a field's values have gone to `others`. A field that is added later could have the
         * same name, and would then lack those earlier values.
         */
        this.takesNewFields = true;
    }
    countOf(type) {
        return this.counts.get(type) ?? 0;
    }
    get total() {
        return [...this.counts.values()].reduce((sum, count) => sum + count, 0);
    }
    add(value, budget, level = 0) {
        const type = typeOf(value);
        if (type === 'string')
            this.#addString(value);
        this.counts.set(type, this.countOf(type) + 1);
        if (this.isAnything || (type !== 'object' && type !== 'array'))
            return;
        if (level === MOST_LEVELS)
            this.#giveUp(budget);
        else if (Array.isArray(value)) {
            for (const item of value) {
                this.items ??= newSketch(budget);
                this.items.add(item, budget, level + 1);
            }
        }
        else {
            for (const [key, member] of Object.entries(value)) {
                (this.fields.get(key) ?? this.#placeFor(key, budget)).add(member, budget, level + 1);
            }
        }
    }
    #addString(text) {
        if (!this.counts.has('string'))
            this.format = formatOf(text);
        else if (this.format && !hasFormat(text, this.format))
            this.format = undefined;
        this.choices = text.length > LONGEST_CHOICE ? undefined : ifFew(this.choices?.add(text));
    }
    #placeFor(key, budget) {
        if (isFieldName(key)) {
            if (this.fields.size < MOST_FIELDS && budget.places > 0) {
                const field = newSketch(budget);
                this.fields.set(key, field);
                return field;
            }
            this.takesNewFields = false;
            budget.isExceeded ||= budget.places <= 0;
        }
        this.otherKeys = ifFew(this.otherKeys?.add(key.slice(0, LONGEST_CHOICE)));
        this.others ??= newSketch(budget);
        return this.others;
    }
    #giveUp(budget) {
        this.isAnything = true;
        budget.isExceeded = true;
    }
    /** Merges `other` into this sketch. `other` must not be used afterwards. */
    merge(other) {
        if (other.counts.has('string')) {
            const isSame = !this.counts.has('string') || this.format === other.format;
            this.format = isSame ? other.format : undefined;
        }
        this.choices = joined(this.choices, other.choices);
        this.otherKeys = joined(this.otherKeys, other.otherKeys);
        for (const [type, count] of other.counts)
            this.counts.set(type, this.countOf(type) + count);
        this.isAnything ||= other.isAnything;
        this.items = merged(this.items, other.items);
        if (!other.takesNewFields)
            this.foldFields((name) => !other.fields.has(name));
        if (!this.takesNewFields)
            other.foldFields((name) => !this.fields.has(name));
        this.others = merged(this.others, other.others);
        for (const [name, field] of other.fields) {
            this.fields.set(name, this.fields.get(name)?.merge(field) ?? field);
        }
        return this;
    }
    /** Removes the chosen fields, and merges their values into `others`. */
    foldFields(isFolded) {
        for (const [name, field] of this.fields) {
            if (!isFolded(name, field))
                continue;
            this.fields.delete(name);
            this.others = merged(this.others, field);
        }
        this.takesNewFields = false;
    }
}
function newSketch(budget) {
    const sketch = new Sketch();
    sketch.isAnything = budget.places-- <= 0;
    budget.isExceeded ||= sketch.isAnything;
    return sketch;
}
const ifFew = (texts) => (texts && texts.size <= MOST_CHOICES ? texts : undefined);
const joined = (first, second) => ifFew(first && second && new Set([...first, ...second]));
function merged(first, second) {
    return first && second ? first.merge(second) : (first ?? second);
}
function typeOf(value) {
    if (value === null)
        return 'null';
    if (Array.isArray(value))
        return 'array';
    return Number.isInteger(value) ? 'integer' : typeof value;
}

// Sorts messages by the version that they state, and says which schemas a contract for them needs.
/** `version` is not listed, since it just as often holds a record's revision number. */
const USUAL_FIELDS = ['schema_version', 'schemaVersion'];
const MOST_VERSIONS = 50;
const HIGHEST_VERSION = 2 ** 31 - 1;
class VersionSorter {
    #sketches;
    /** For each version, a contract that checks only the version field. */
    #probes;
    constructor(field) {
        this.budget = new Budget();
        this.#sketches = new Map();
        /** For each version, a contract that checks only the version field. */
        this.#probes = new Map();
        this.field = field;
    }
    add(message, body) {
        const group = this.#groupOf(message, body);
        cached(this.#sketches, group, () => new Sketch()).add(message, this.budget);
        return group;
    }
    #groupOf(message, body) {
        if (!isMembers(message))
            return 'unfit';
        this.field ??= USUAL_FIELDS.find((name) => Object.hasOwn(message, name));
        const versionField = this.field;
        const stated = versionField === undefined ? undefined : readField(message, versionField);
        if (stated === undefined)
            return 'unstated';
        const version = stated;
        if (!Number.isInteger(version) || version < 0 || version > HIGHEST_VERSION)
            return 'unfit';
        if (!this.#probes.has(version) && this.#probes.size === MOST_VERSIONS)
            return 'unfit';
        const { maxBytes } = anyJson;
        const probe = cached(this.#probes, version, () => defineContract({
            name: 'probe',
            versions: { [version]: true },
            versionField,
            maxBytes,
        }));
        // Only the core sees how the number was written: `1.0` is no version.
        return tryDecodeForConsume(body, probe).ok ? version : 'unfit';
    }
    /**
     * A versioned contract leaves out the unfit messages. So the result has versions only if the
     * messages that state a version outnumber the unfit ones.
     */
    finish() {
        const groups = [...this.#sketches];
        const stated = groups.filter((entry) => typeof entry[0] === 'number');
        const versioned = stated.reduce((sum, [, sketch]) => sum + sketch.total, 0);
        if (versioned <= (this.#sketches.get('unfit')?.total ?? 0)) {
            return { schema: groups.map(([, sketch]) => sketch).reduce((all, one) => all.merge(one)) };
        }
        const versions = new Map(stated);
        const unstated = this.#sketches.get('unstated');
        // Assume that messages without the version field were written before the field was introduced.
        const defaultVersion = unstated && Math.min(1, ...versions.keys());
        if (unstated && defaultVersion !== undefined) {
            versions.set(defaultVersion, versions.get(defaultVersion)?.merge(unstated) ?? unstated);
        }
        return { versionField: this.field, defaultVersion, versions };
    }
}

// Drafts a contract from a stream of messages.
/** A pipe cannot be read twice, so this much of the input is kept to test the draft on. */
const SAMPLE_BYTES = 4 * 2 ** 20;
const SAMPLE_MESSAGES = 10_000;
const UNFIT_NAMED = 10;
class Inference {
    #options;
    #sorter;
    #sample;
    #sampleBytes;
    #unfit;
    #largestBytes;
    #firstList;
    constructor(options) {
        this.messages = 0;
        this.#sample = [];
        this.#sampleBytes = 0;
        this.#unfit = { count: 0, places: [] };
        this.#largestBytes = 0;
        this.#options = options;
        this.#sorter = new VersionSorter(options.versionField);
    }
    /** Adds a message. Returns the error if the message is not acceptable JSON. */
    add({ file, line, body, deadLetterId, messageId, }) {
        const decoded = tryDecodeForConsume(body, anyJson);
        if (!decoded.ok)
            return decoded.error;
        this.messages++;
        const place = `${file}:${line}`;
        const isUnfit = this.#sorter.add(decoded.value, body) === 'unfit';
        if (isUnfit && this.#unfit.count++ < UNFIT_NAMED)
            this.#unfit.places.push(place);
        if (isUnfit && looksLikeList(body))
            this.#firstList ??= place;
        // As in `check`, a pretty-printed message is measured without its whitespace.
        const isLaidOut = body.length > MAX_MESSAGE_BYTES && !deadLetterId && !messageId && body.includes('\n');
        const sent = isLaidOut ? encodeForPublish(decoded.value, anyJson) : body;
        this.#largestBytes = Math.max(this.#largestBytes, sent.length);
        if (this.#sampleBytes < SAMPLE_BYTES && this.#sample.length < SAMPLE_MESSAGES) {
            this.#sample.push({ place, body: Buffer.from(sent), isUnfit });
            this.#sampleBytes += sent.length;
        }
        return undefined;
    }
    finish() {
        const { name, maps } = this.#options;
        const unseenMaps = new Set(maps);
        const options = { ...this.#options, onMap: (pointer) => unseenMaps.delete(pointer) };
        const sketches = this.#sorter.finish();
        const schemas = 'schema' in sketches
            ? { schema: draftSchema(sketches.schema, options) }
            : {
                ...sketches,
                versions: Object.fromEntries([...sketches.versions].map(([version, sketch]) => [
                    version,
                    draftSchema(sketch, options),
                ])),
            };
        // A mistyped `--map` must fail, or the keys that it was meant to hide would be in the draft.
        for (const pointer of unseenMaps)
            throw new Error(`--map ${pointer} names no object in these messages`);
        const file = { name, maxBytes: limitFor(this.#largestBytes), ...schemas };
        const hasVersions = 'versions' in sketches;
        this.#verify(defineContract(file), hasVersions);
        const leftOut = hasVersions ? this.#unfit.count : 0;
        return { file, messages: this.messages - leftOut, leftOut, warnings: this.#warnings(file) };
    }
    #verify(contract, hasVersions) {
        for (const { place, body, isUnfit } of this.#sample) {
            const result = tryDecodeForConsume(body, contract);
            if (result.ok || (isUnfit && hasVersions))
                continue;
            throw new Error(`The draft would refuse ${place}, so none is written: ${result.error.message}`);
        }
    }
    #warnings({ versions, maxBytes }) {
        const { field, budget } = this.#sorter;
        const { count: unfit, places } = this.#unfit;
        const fault = `${field} is not written as an integer, or is past ${MOST_VERSIONS} versions`;
        const warnings = this.#firstList ? [`${this.#firstList}: ${LIST_HINT}`] : [];
        if (versions) {
            warnings.push(...places.map((place) => `${place} is left out: it is no object, or its ${fault}`));
            if (unfit > places.length)
                warnings.push(`${count(unfit - places.length)} more are left out`);
        }
        else if (field !== undefined) {
            const cause = unfit > 0 ? `in most messages, ${fault}` : `no message has ${field}`;
            warnings.push(`The draft has no versions: ${cause}`);
        }
        if (maxBytes !== MAX_MESSAGE_BYTES) {
            const largest = `The largest message has ${count(this.#largestBytes)} bytes`;
            warnings.push(`${largest}: check that your broker accepts messages as large as the draft's maxBytes`);
        }
        if (budget.isExceeded) {
            warnings.push(`What is past ${count(MOST_PLACES)} fields or ${MOST_LEVELS} levels is not described`);
        }
        return warnings;
    }
}
/**
 * Uses the default limit if the messages fit, since brokers accept it. Otherwise it leaves room to
 * grow.
 */
function limitFor(largestBytes) {
    if (largestBytes <= MAX_MESSAGE_BYTES)
        return MAX_MESSAGE_BYTES;
    return Math.min(2 ** Math.ceil(Math.log2(1.25 * largestBytes)), anyJson.maxBytes);
}

const BANNER = `// ${WRITTEN_BY} types\`. Change the contract, and not this file.`;
const OPTIONS = {
    bannerComment: '',
    $refOptions: { resolve: { external: false } },
    style: { printWidth: 100, bracketSpacing: true },
};
const SCALARS = {
    string: 'string',
    number: 'number',
    integer: 'number',
    boolean: 'boolean',
    null: 'null',
    date: 'Date',
    bigint: 'bigint',
};
/**
 * A tuple becomes a union with one member for each length. With more optional items than this, it
 * is written as an array instead.
 */
const MOST_OPTIONAL_ITEMS = 20;
/**
 * Returns the TypeScript declarations. A catalog gets a type for each contract, and a map of those
 * types that can be passed to `defineCatalog`.
 */
async function declarationsOf(file, compile) {
    const files = 'contracts' in file ? Object.values(file.contracts) : [file];
    const versions = files.map(readVersions);
    mergeEqualDefinitions(versions.flat());
    const roots = files.map((one, at) => rootOf(one, versions[at]));
    const root = 'contracts' in file ? mapOf(file, roots) : roots[0];
    const writer = new SchemaWriter();
    writer.nameOf(root);
    const declarations = [BANNER];
    // Compile one declaration at a time, since the library recurses along a chain of references.
    for (const [{ shape }, title] of writer.names) {
        const schema = { ...writer.schemaOf(shape, title), title };
        declarations.push((await compile(schema, title, OPTIONS)).trim());
    }
    return declarations.join('\n\n');
}
function rootOf(file, versions) {
    const root = file.versions
        ? { name: file.name, shape: unionOf(versions.map((target) => ({ kind: 'reference', target }))) }
        : versions[0];
    if (file.description)
        root.shape = { ...root.shape, description: plainLines(file.description) };
    return root;
}
function mapOf({ name, contracts }, roots) {
    const fields = Object.keys(contracts).map((type, at) => ({
        name: type,
        shape: { kind: 'reference', target: roots[at] },
        isRequired: true,
    }));
    return { name, shape: { kind: 'object', fields, others: [], isClosed: true } };
}
class SchemaWriter {
    constructor() {
        /** Each definition's name. The map grows during iteration, as new definitions are referred to. */
        this.names = new Map();
        /**
         * How often each name was requested. `Date` is reserved, so that no type hides the global one.
         */
        this.#wanted = new Map([['Date', 1]]);
    }
    /**
     * How often each name was requested. `Date` is reserved, so that no type hides the global one.
     */
    #wanted;
    nameOf(definition) {
        const known = this.names.get(definition);
        if (known)
            return known;
        const wanted = identifierOf(definition.name);
        const times = (this.#wanted.get(wanted) ?? 0) + 1;
        this.#wanted.set(wanted, times);
        // `identifierOf` never returns an underscore, so a suffixed name cannot collide with another.
        const name = times === 1 ? wanted : `${wanted}_${times}`;
        this.names.set(definition, name);
        return name;
    }
    /** `owner` is the name of the declaration that the shape is in. */
    schemaOf(shape, owner) {
        // In a comment, a word that starts with @ would be an instruction to the compiler.
        const description = shape.description?.replace(/(?<![\w\\])@/g, '\\@');
        return {
            ...this.#formOf(shape, owner),
            ...(description && { description }),
            ...(shape.isDeprecated && { deprecated: true }),
        };
    }
    #formOf(shape, owner) {
        const each = (parts) => parts.map((part) => this.schemaOf(part, owner));
        switch (shape.kind) {
            case 'any':
                return { tsType: 'unknown' };
            case 'never':
                return { tsType: 'never' };
            case 'scalar':
                if (shape.mayBeBig)
                    return { anyOf: [{ tsType: 'number' }, { tsType: 'bigint' }] };
                return { tsType: SCALARS[shape.type] };
            case 'literals':
                return { anyOf: shape.values.map((value) => ({ tsType: JSON.stringify(value) })) };
            case 'reference':
                return { tsType: this.nameOf(shape.target) };
            case 'union':
                return { anyOf: each(shape.parts) };
            case 'intersection':
                return { allOf: each(shape.parts) };
            case 'object':
                return this.#object(shape, owner);
            case 'array':
                return this.#array(shape, owner);
        }
    }
    /**
     * As in an inferred type, an undeclared field compiles only where the schema explicitly allows
     * it.
     */
    #object({ fields, others, isClosed }, owner) {
        const properties = fields.map(({ name, shape }) => [name, this.schemaOf(shape, owner)]);
        const isWhollyKnown = isClosed || others.some(({ pattern }) => pattern === undefined);
        // An index signature also constrains the declared fields, so it is typed only if there are
        // none.
        const index = fields.length === 0 && isWhollyKnown
            ? this.schemaOf(unionOf(others.map(({ shape }) => shape)), owner)
            : fields.length === 0 || others.length > 0;
        return {
            type: 'object',
            properties: Object.fromEntries(properties),
            required: fields.filter(({ isRequired }) => isRequired).map(({ name }) => name),
            additionalProperties: index,
        };
    }
    #array({ prefix, minItems, rest }, owner) {
        const optional = prefix.length - minItems;
        if (prefix.length === 0 || optional > MOST_OPTIONAL_ITEMS) {
            return { type: 'array', items: this.schemaOf(unionOf([...prefix, rest]), owner) };
        }
        // Each length repeats the items. A compound item gets a name, or nested tuples would multiply
        // in size.
        const items = prefix.map((shape) => {
            if (optional === 0 || partsOf(shape).length === 0)
                return shape;
            return { kind: 'reference', target: { name: `${owner.split('Item')[0]} item`, shape } };
        });
        const tupleOf = (length) => ({
            type: 'array',
            items: items.slice(0, length).map((item) => this.schemaOf(item, owner)),
            minItems: length,
            ...(length === items.length &&
                rest.kind !== 'never' && { additionalItems: this.schemaOf(rest, owner) }),
        });
        return { anyOf: Array.from({ length: optional + 1 }, (_, more) => tupleOf(minItems + more)) };
    }
}
/**
 * Returns a name that the library will not alter: ASCII, with a capital after each run of digits.
 */
function identifierOf(name) {
    const words = name
        .normalize('NFKD')
        .replace(/\p{M}/gu, '')
        .match(/[a-z]+|\d+/gi) ?? [];
    const joined = words.map((word) => word[0].toUpperCase() + word.slice(1)).join('');
    return /^[A-Z]/.test(joined) ? joined : `Type${joined}`;
}

export { ArraySplitter, Inference, LIST_HINT, MessageSplitter, OUT_OPTION, WRITTEN_BY, declarationsOf, fileHint, isFieldName, looksLikeList, writeContract, writeText };
