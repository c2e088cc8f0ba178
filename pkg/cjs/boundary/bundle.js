'use strict';

var core_cjs = require('../../wasm/core.cjs');

// Tells objects that JSON carries whole from those that it would change.
const { propertyIsEnumerable: isEnumerable } = Object.prototype;
/** What `object` is, in the words of src/report/wording.rs, or undefined if it is plain data. */
function whyNotData(object) {
    // Read first, since V8 then knows the object's layout and need not look its prototype up.
    const hasToJson = typeof object.toJSON === 'function';
    const kind = Array.isArray(object) ? undefined : whyNotRecord(object);
    return kind ?? (hasToJson ? 'toJSON' : undefined);
}
function whyNotRecord(object) {
    const prototype = Object.getPrototypeOf(object);
    if (prototype !== Object.prototype && prototype !== null) {
        const kind = whyNotDataClass(object, prototype);
        if (kind !== undefined)
            return kind;
    }
    const symbols = Object.getOwnPropertySymbols(object);
    return symbols.length > 0 && symbols.some(isEnumerable, object) ? 'symbol key' : undefined;
}
/** The built-in tag, which an object from another realm has too: 'Date', 'Uint8Array'. */
function tagOf(value) {
    return Object.prototype.toString.call(value).slice('[object '.length, -1);
}
function whyNotDataClass(object, prototype) {
    const tag = tagOf(object);
    if (ArrayBuffer.isView(object) || tag.endsWith('ArrayBuffer'))
        return 'bytes';
    if (tag !== 'Object')
        return ['Date', 'Map', 'Set'].includes(tag) ? tag : 'object';
    const isOpaque = Object.keys(object).length === 0 && hasGetters(prototype);
    return isOpaque || inheritsFields(object) ? 'object' : undefined;
}
/** An instance with getters and no fields keeps its state private, and would be sent as `{}`. */
function hasGetters(prototype) {
    const members = Object.entries(Object.getOwnPropertyDescriptors(prototype));
    return members.some(([key, { get }]) => key !== '__proto__' && get);
}
/** As from `Object.create(defaults)`. Methods are no fields, nor is what every object inherits. */
function inheritsFields(object) {
    for (const key in object) {
        if (Object.hasOwn(object, key) || key in Object.prototype)
            continue;
        if (typeof Reflect.get(object, key) !== 'function')
            return true;
    }
    return false;
}

// Text into and out of the module's memory. Buffer's own methods take a third of the time that the
// web's do on a small message, so they are used wherever there are any.
class WebText {
    #bytes;
    #units;
    #latin1 = new TextDecoder('latin1');
    #utf16 = new TextDecoder('utf-16le', { ignoreBOM: true });
    #utf8 = new TextDecoder('utf-8', { ignoreBOM: true });
    constructor(buffer) {
        this.#bytes = new Uint8Array(buffer);
        this.#units = new Uint16Array(buffer);
    }
    latin1Slice(start, end) {
        return this.#latin1.decode(this.#bytes.subarray(start, end));
    }
    ucs2Slice(start, end) {
        return this.#utf16.decode(this.#bytes.subarray(start, end));
    }
    utf8Slice(start, end) {
        return this.#utf8.decode(this.#bytes.subarray(start, end));
    }
    ucs2Write(text, start) {
        for (let index = 0; index < text.length; index++) {
            this.#units[start / 2 + index] = text.charCodeAt(index);
        }
    }
    utf8Write(text, start, length) {
        new TextEncoder().encodeInto(text, this.#bytes.subarray(start, start + length));
    }
}
/** Node's global is a getter, which is slow to read for each message. */
const NodeBuffer = globalThis.Buffer;
/** A bundler's stand-in for Buffer has none of those methods. */
function textAccess(buffer) {
    return NodeBuffer?.prototype.ucs2Write
        ? NodeBuffer.from(buffer)
        : new WebText(buffer);
}
function utf8Length(text) {
    return NodeBuffer ? NodeBuffer.byteLength(text) : new TextEncoder().encode(text).length;
}
/** Not filled with zeros. Where there is no Buffer, it is a plain Uint8Array. */
function allocate(length) {
    return NodeBuffer ? NodeBuffer.allocUnsafe(length) : new Uint8Array(length);
}
function utf8Of(text) {
    const bytes = NodeBuffer ? NodeBuffer.from(text) : new TextEncoder().encode(text);
    restoreLoneSurrogates(text, bytes);
    return bytes;
}
/**
 * Encoders write U+FFFD for a lone surrogate, which would pass as a repair. This puts the
 * surrogate's own three bytes in its place, which are not valid UTF-8.
 */
function restoreLoneSurrogates(text, utf8, start = 0) {
    if (text.isWellFormed())
        return;
    let [index, offset] = [0, start];
    for (const match of text.matchAll(/\p{Surrogate}/gu)) {
        offset += utf8Length(text.slice(index, match.index));
        index = match.index;
        const unit = text.charCodeAt(index);
        utf8.set([0xed, 0x80 | ((unit >> 6) & 0x3f), 0x80 | (unit & 0x3f)], offset);
    }
}

// A message's body, in whichever form a queue's client hands it over, as bytes.
const NO_BYTES = new Uint8Array(0);
/** Goes by the built-in tag, because under Jest or `vm` the classes are another realm's. */
function viewOf(body) {
    if (body === null || body === undefined)
        return NO_BYTES;
    const tag = tagOf(body);
    if (tag === 'Uint8Array' && ArrayBuffer.isView(body))
        return body;
    return tag.endsWith('ArrayBuffer') ? new Uint8Array(body) : undefined;
}
function bytesOf(body) {
    if (typeof body === 'string')
        return utf8Of(body);
    const bytes = viewOf(body);
    if (bytes === undefined)
        return undefined;
    const copy = allocate(bytes.length);
    copy.set(bytes);
    return copy;
}

/** A process warning, or a line on the console in a browser. Users listen by `type` and `code`. */
function emitWarning(code, text, type = 'QueueContractWarning') {
    if (typeof globalThis.process?.emitWarning === 'function')
        process.emitWarning(text, { type, code });
    else
        console.warn(`[${code}] ${type}: ${text}`);
}

/**
 * Makes `instanceof` hold between copies of this package, as when one process loads both the ESM
 * and the CJS build. Subclasses keep the ordinary prototype test. An error class also gets `name`.
 */
function shareAcrossCopies(type, name) {
    if (type.prototype instanceof Error) {
        // Without one of its own, assigning a name throws where Error.prototype is frozen.
        const own = { value: name, writable: true, configurable: true };
        Object.defineProperty(type.prototype, 'name', own);
    }
    const brand = Symbol.for(`queue-contract.${name}`);
    Object.defineProperty(type.prototype, brand, { value: true });
    Object.defineProperty(type, Symbol.hasInstance, {
        value(candidate) {
            if (this !== type)
                return Function.prototype[Symbol.hasInstance].call(this, candidate);
            return typeof candidate === 'object' && candidate !== null && brand in candidate;
        },
    });
}

/**
 * A message that breaks its contract. Retrying cannot help. It holds no value from the message,
 * except in a `cause` from a schema library or an upgrade.
 */
class InvalidMessageError extends Error {
    constructor(explanation) {
        super(explanation.message);
        // A rest pattern would take a tenth of the time of a refusal.
        for (const key of Object.keys(explanation)) {
            if (key !== 'message')
                this[key] = explanation[key];
        }
    }
}
shareAcrossCopies(InvalidMessageError, 'InvalidMessageError');
/** A mistake in a contract. It is a bug in the program, and says nothing about any message. */
class ContractDefinitionError extends Error {
}
shareAcrossCopies(ContractDefinitionError, 'ContractDefinitionError');
/** Not a WeakMap, whose entries cost the garbage collector a quarter of the time of a refusal. */
const DETAILS = Symbol('details');
function setIssueDetails(error, list) {
    Object.defineProperty(error, DETAILS, { value: list });
}
/** One for each of the error's issues. An error made elsewhere has its paths masked whole. */
function issueDetails(error) {
    return (error[DETAILS] ??
        error.issues.map(({ path }) => ({ maskedPath: path.replace(/[^/]+/g, '*') })));
}

// Functions that are generated because no general one is as fast. Where a runtime forbids that,
// both calls give the same results without them.
const LONGEST_SPELLED = 32;
let canGenerateCode = true;
function generate(parameters, body) {
    if (!canGenerateCode)
        return undefined;
    try {
        return new Function(parameters, body);
    }
    catch {
        canGenerateCode = false;
        return undefined;
    }
}
/** By length. Each makes a string of so many ASCII bytes, and is generated by its first call. */
const spellers = Array.from({ length: LONGEST_SPELLED + 1 }, (_, length) => (memory, start) => {
    spellers[length] = spellerFor(length);
    return spellers[length](memory, start);
});
function spellerFor(length) {
    const positions = Array.from({ length }, (_, at) => at);
    const words = positions
        .filter((at) => at % 4 === 0)
        .map((at) => `const word${at / 4}=memory.getInt32(start+${at},true);`);
    const codes = positions.map((at) => `word${at >> 2}>>${8 * (at % 4)}&127`);
    const body = `${words.join('')}return String.fromCharCode(${codes.join()})`;
    return (generate('memory,start', body) ??
        ((memory, start) => String.fromCharCode(...positions.map((at) => memory.getUint8(start + at)))));
}

/**
 * One string is copied out of the module for about this many characters, and short strings are
 * slices of it. A slice keeps its parent alive, so this is the most that a kept id can hold on to.
 */
const WINDOW = 1024;
/** Up to this many bytes, spelling a message's strings costs less than one call into Node. */
const SHORT_MESSAGE = 160;
const TOKEN = 4;
const LITERALS = [null, false, true];
const INTEGER$1 = 3;
const DECIMAL = 4;
const ASCII = 5;
const ARRAY$1 = 8;
const OBJECT$1 = 9;
/** In place of an array literal, for the reason that `constructorFor` gives. */
const listOf = (...items) => items;
/**
 * One for each instance of the module. Its members are not `#private`, which would make them too
 * large to be inlined into constructors.
 */
class ValueBuilder {
    constructor(memory) {
        this.memory = memory;
        /** By slot. They are dropped when the module has forgotten its shapes. */
        this.constructors = [];
        this.spellingConstructors = [];
        this.generation = 0;
        this.message = 0;
        this.isShort = false;
        /** The current window of the message's bytes. */
        this.ascii = '';
        this.asciiStart = 0;
        this.asciiEnd = 0;
        /** The current window of the strings that the module has turned into UTF-16. */
        this.text = '';
        this.textStart = 0;
        this.textEnd = 0;
    }
    build() {
        const { memory } = this;
        memory.refresh();
        if (memory.shapeGeneration !== this.generation)
            this.forgetShapes();
        this.message = memory.message;
        this.isShort = memory.messageLength <= SHORT_MESSAGE;
        this.asciiEnd = this.textEnd = 0;
        const root = memory.tokens >>> 2;
        const slot = memory.words[root] >>> 16;
        if (this.isShort && slot !== 0) {
            return (this.spellingConstructors[slot] ?? this.learn(root, true))(this, root);
        }
        const value = this.read(root);
        this.ascii = this.text = '';
        return value;
    }
    forgetShapes() {
        this.generation = this.memory.shapeGeneration;
        this.constructors = [];
        this.spellingConstructors = [];
    }
    read(at) {
        return this.memory.words[at] === ASCII ? this.readAscii(at) : this.readOther(at);
    }
    /** The token after the value at `at`. */
    after(at) {
        const { words } = this.memory;
        return at + (words[at] >= ARRAY$1 ? TOKEN * words[at + 3] : TOKEN);
    }
    readAscii(at) {
        const { words } = this.memory;
        const start = words[at + 2];
        const end = start + words[at + 3];
        if (end > this.asciiEnd)
            return this.readBeyondWindow(start, end);
        return this.ascii.substring(start - this.asciiStart, end - this.asciiStart);
    }
    readOther(at) {
        const { words } = this.memory;
        const head = words[at];
        if (head < INTEGER$1)
            return LITERALS[head];
        if (head < ASCII)
            return this.readNumber(at);
        if (head > OBJECT$1)
            return (this.constructors[head >>> 16] ?? this.learn(at, false))(this, at);
        if (head === ARRAY$1)
            return this.readArray(at + TOKEN, words[at + 2]);
        return head === OBJECT$1 ? this.readObject(at + TOKEN, words[at + 2]) : this.readText(at);
    }
    readBeyondWindow(start, end) {
        const { memory, message } = this;
        if (this.isShort && end - start <= LONGEST_SPELLED) {
            return spellers[end - start](memory.view, message + start);
        }
        this.asciiStart = start;
        this.asciiEnd = Math.max(end, Math.min(start + WINDOW, memory.messageLength));
        this.ascii = memory.text.latin1Slice(message + start, message + this.asciiEnd);
        return this.ascii.substring(0, end - start);
    }
    readNumber(at) {
        const double = this.memory.doubles[(at >> 1) + 1];
        // V8 would keep even a small integer from a Float64Array as a boxed double.
        return Object.is(double | 0, double) ? double | 0 : double;
    }
    readText(at) {
        const { memory } = this;
        const start = memory.words[at + 2];
        const end = start + memory.words[at + 3];
        if (end > this.textEnd) {
            const address = memory.utf16;
            this.textStart = start;
            this.textEnd = Math.max(end, Math.min(start + WINDOW, memory.utf16Length));
            this.text = memory.text.ucs2Slice(address + 2 * start, address + 2 * this.textEnd);
        }
        return this.text.substring(start - this.textStart, end - this.textStart);
    }
    readArray(first, count) {
        // Pushing to an empty array makes room for 17 elements.
        if (count === 0)
            return listOf();
        if (count === 1)
            return listOf(this.read(first));
        const second = this.after(first);
        if (count === 2)
            return listOf(this.read(first), this.read(second));
        if (count === 3)
            return listOf(this.read(first), this.read(second), this.read(this.after(second)));
        const array = [];
        for (let at = first; array.length < count; at = this.after(at))
            array.push(this.read(at));
        return array;
    }
    readObject(first, count) {
        const object = {};
        for (let index = 0, at = first; index < count; index++, at = this.after(at + TOKEN)) {
            const isAscii = (this.memory.words[at] & 0xffff) === ASCII;
            addProperty(object, isAscii ? this.readAscii(at) : this.decodeKey(at), this.read(at + TOKEN));
        }
        return object;
    }
    /** Keys stay in UTF-8, because those of a known shape are never read. */
    decodeKey(at) {
        const { words, text } = this.memory;
        const start = this.message + words[at + 2];
        return text.utf8Slice(start, start + words[at + 3]);
    }
    /** Makes the constructor for the shape of the object at `object`. */
    learn(object, spells) {
        const { words } = this.memory;
        const members = [];
        for (let at = object + TOKEN; members.length < words[object + 2]; at = this.after(at + TOKEN)) {
            members.push({ key: this.decodeKey(at), kind: words[at + TOKEN] });
        }
        const made = constructorFor(members, spells) ??
            ((builder, at) => builder.readObject(at + TOKEN, members.length));
        (spells ? this.spellingConstructors : this.constructors)[words[object] >>> 16] = made;
        return made;
    }
}
/**
 * Code for just these keys is several times faster than adding them one by one. It tries each member
 * as the kind that it had before. A key enters the code only as a JSON string.
 */
function constructorFor(members, spells) {
    if (members.some(({ key }) => key in Object.prototype))
        return undefined;
    const reads = members.map(({ kind }, index) => {
        const usual = usualRead(kind, spells);
        const any = `{value${index}=builder.read(at);at=builder.after(at)+${TOKEN}}`;
        return usual ? `if(${usual.if}){value${index}=${usual.value};at+=${2 * TOKEN}}else${any}` : any;
    });
    const values = members.map((_, index) => `value${index}`);
    const keys = members.map(({ key }) => JSON.stringify(key));
    // A literal is fastest. But once a large message has outlived a collection, V8 would make all
    // objects of that literal in the old generation, which halves the speed.
    const object = spells
        ? `{${keys.map((key, index) => `${key}:${values[index]}`)}}`
        : `new Plain(${values})`;
    const body = `const Plain=function(${values}){${keys.map((key, index) => `this[${key}]=${values[index]}`).join(';')}};
    Plain.prototype=Object.prototype;
    return (builder,at)=>{
      const {words,view}=builder.memory;let ${values};at+=${2 * TOKEN};${reads.join('')}
      return ${object}}`;
    return generate('spellers', body)?.(spellers);
}
function usualRead(kind, spells) {
    if (kind === INTEGER$1 || kind === DECIMAL) {
        return {
            if: `words[at]===${INTEGER$1}||words[at]===${DECIMAL}`,
            value: 'builder.readNumber(at)',
        };
    }
    if (kind !== ASCII)
        return undefined;
    if (!spells)
        return { if: `words[at]===${ASCII}`, value: 'builder.readAscii(at)' };
    return {
        if: `words[at]===${ASCII}&&words[at+3]<=${LONGEST_SPELLED}`,
        value: 'spellers[words[at+3]](view,builder.message+words[at+2])',
    };
}
function addProperty(object, key, value) {
    // Assigning would run the setter of `__proto__`, or fail on a frozen Object.prototype.
    if (key in Object.prototype) {
        const ordinary = { value, writable: true, enumerable: true, configurable: true };
        Object.defineProperty(object, key, ordinary);
    }
    else {
        object[key] = value;
    }
}

const LONGEST_KEPT_VIEW = 1024;
/**
 * Views of an array from one position on, kept by length. Copying a small message takes a fifth of
 * the time that it takes to make the view to copy from.
 */
class Views {
    #byLength = new Array(LONGEST_KEPT_VIEW + 1);
    constructor(items, start = 0) {
        this.items = items;
        this.start = start;
    }
    of(length) {
        if (length > LONGEST_KEPT_VIEW)
            return this.#make(length);
        this.#byLength[length] ??= this.#make(length);
        return this.#byLength[length];
    }
    #make(length) {
        return this.items.subarray(this.start, this.start + length);
    }
}
class Memory {
    #outputViews;
    #exports;
    #results;
    /** How much may be written without asking for more. */
    #bodyRoom = 0;
    #cellRoom = 0;
    #unitRoom = 0;
    constructor(exports) {
        this.#exports = exports;
        this.#results = exports.results() >>> 2;
        this.#look();
    }
    /** Any call may grow the memory, which empties the views of it. */
    refresh() {
        if (this.words[0] === undefined)
            this.#look();
    }
    #look() {
        const { buffer } = this.#exports.memory;
        this.bytes = new Uint8Array(buffer);
        this.words = new Int32Array(buffer);
        this.doubles = new Float64Array(buffer);
        this.view = new DataView(buffer);
        this.text = textAccess(buffer);
        this.#outputViews = new Views(this.bytes);
    }
    // What the last call left behind, in the order of `Results` in src/wasm.rs.
    get message() {
        return this.words[this.#results] >>> 0;
    }
    get messageLength() {
        return this.words[this.#results + 1] >>> 0;
    }
    get tokens() {
        return this.words[this.#results + 2] >>> 0;
    }
    get shapeGeneration() {
        return this.words[this.#results + 3] >>> 0;
    }
    get utf16() {
        return this.words[this.#results + 4] >>> 0;
    }
    get utf16Length() {
        return this.words[this.#results + 5] >>> 0;
    }
    get cells() {
        return this.words[this.#results + 6] >>> 0;
    }
    get cellText() {
        return this.words[this.#results + 7] >>> 0;
    }
    get output() {
        return this.words[this.#results + 8] >>> 0;
    }
    get outputLength() {
        return this.words[this.#results + 9] >>> 0;
    }
    get rejectionNumbers() {
        return this.words[this.#results + 10] >>> 0;
    }
    /** `length` is in bytes. */
    writeBody(body, length) {
        if (length > this.#bodyRoom) {
            this.#exports.reserve_body(length);
            this.#bodyRoom = length;
        }
        this.refresh();
        const start = this.message;
        if (typeof body !== 'string') {
            this.bytes.set(body, start);
            return;
        }
        this.text.utf8Write(body, start, length);
        if (length !== body.length)
            restoreLoneSurrogates(body, this.bytes, start);
    }
    /** A cell is two words. */
    writeValue(words, text) {
        if (words.length > 2 * this.#cellRoom || text.length > this.#unitRoom) {
            this.#cellRoom = Math.max(this.#cellRoom, words.length >> 1);
            this.#unitRoom = Math.max(this.#unitRoom, text.length);
            this.#exports.reserve_value(this.#cellRoom, this.#unitRoom);
        }
        this.refresh();
        this.words.set(words, this.cells >>> 2);
        if (text !== '')
            this.text.ucs2Write(text, this.cellText, 2 * text.length);
    }
    copyOutput() {
        this.refresh();
        const start = this.output;
        const length = this.outputLength;
        if (start !== this.#outputViews.start)
            this.#outputViews = new Views(this.bytes, start);
        const copy = allocate(length);
        copy.set(this.#outputViews.of(length));
        return copy;
    }
}

// The WebAssembly instance (src/wasm.rs), and which contracts are compiled in it.
/**
 * Finalizers free a dropped contract, but run only when the program is idle. So past this many new
 * contracts, the oldest is evicted. One that turns out to be in use is compiled again and then kept:
 * any number of contracts used in turn are each compiled at most twice.
 */
const MAX_EVICTABLE = 1024;
class Core {
    #compiled;
    /** Oldest first. */
    #evictable;
    #freeSlots;
    constructor() {
        /** The lists of keys that encode declares to this instance, and how many it has so far. */
        this.keyLists = [];
        this.keyListCount = 0;
        this.#compiled = new Set();
        /** Oldest first. */
        this.#evictable = new Set();
        this.#freeSlots = [];
        ({ api: this.api, raw: this.raw } = core_cjs.instantiate());
        ({ consume: this.consume, publish: this.publish } = this.raw);
        this.memory = new Memory(this.raw);
        this.builder = new ValueBuilder(this.memory);
    }
    /** Returns the contract's warnings. */
    compile(binding, isInUse) {
        if (!isInUse && this.#evictable.size === MAX_EVICTABLE) {
            const [oldest] = this.#evictable;
            this.release(oldest);
        }
        const slot = this.#freeSlots.at(-1) ?? this.#compiled.size;
        const outcome = this.api.compile(slot, binding.file);
        if (typeof outcome === 'string')
            throw new ContractDefinitionError(outcome);
        this.#freeSlots.pop();
        this.#compiled.add(binding);
        if (!isInUse)
            this.#evictable.add(binding);
        binding.core = this;
        binding.slot = slot;
        return outcome;
    }
    release(binding) {
        this.raw.release(binding.slot);
        this.#compiled.delete(binding);
        this.#evictable.delete(binding);
        this.#freeSlots.push(binding.slot);
        binding.core = undefined;
    }
    unbindAll() {
        for (const binding of this.#compiled)
            binding.core = undefined;
    }
}
let current;
/** Compiles a contract, starting the instance if there is none. Returns its warnings. */
function compile(binding, isInUse = false) {
    try {
        current ??= new Core();
        return current.compile(binding, isInUse);
    }
    catch (error) {
        if (!(error instanceof ContractDefinitionError))
            discardCore();
        throw error;
    }
}
/** The instance in which `binding.slot` holds the contract. */
function coreFor(binding) {
    if (binding.core === undefined)
        compile(binding, true);
    return binding.core;
}
/**
 * After a trap, or any other throw in the middle of a call, Rust's state cannot be trusted. The
 * next call starts a fresh instance.
 */
function discardCore() {
    current?.unbindAll();
    current = undefined;
}

/** Node runs a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const systemClock = {
    now: () => Date.now(),
    monotonic: () => performance.now(),
    setTimer(ms, callback, options) {
        const timer = setTimeout(callback, Math.min(Math.max(Math.ceil(ms), 0), LONGEST_TIMER_MS));
        if (options?.isBackground)
            timer.unref();
        return () => clearTimeout(timer);
    },
    random: () => Math.random(),
    uuid: () => crypto.randomUUID(),
};
/** Resolves after `ms`, or as soon as `signal` aborts. */
function sleep(ms, options = {}) {
    const { signal, clock = systemClock } = options;
    return new Promise((resolve) => {
        if (signal?.aborted)
            return resolve();
        const wake = () => {
            cancel();
            signal?.removeEventListener('abort', wake);
            resolve();
        };
        const cancel = clock.setTimer(ms, wake, options);
        signal?.addEventListener('abort', wake);
    });
}

function wholeNumber(value, what, min, max = LONGEST_TIMER_MS) {
    if (typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max) {
        return value;
    }
    throw new TypeError(`${what} must be a whole number from ${min} to ${max}.`);
}
/** A misspelled limit or check would otherwise be no limit or check at all. */
function refuseUnknown(rest, where) {
    const [unknown] = Object.keys(rest);
    if (unknown !== undefined)
        throw new TypeError(`${where} has no option '${unknown}'.`);
}
/** For a call that a release let pass with such a member, and that must therefore go on working. */
function warnOfUnknown(rest, where) {
    for (const name of Object.keys(rest)) {
        emitWarning('UNKNOWN_OPTION', `${where} has no option '${name}'.`);
    }
}
/** Likewise, for a value of the wrong type, such as a function where a string belongs. */
function warnOfType(value, type, what) {
    if (value === undefined || value === null || typeof value === type)
        return;
    emitWarning('INVALID_OPTION', `${what} must be of type ${type}, not ${typeof value}.`);
}
/** Likewise, for an object of plain values that is passed on to code that would not object. */
function warnOfFunctions(values, what) {
    warnOfType(values, 'object', what);
    for (const [name, value] of Object.entries(values ?? {})) {
        if (typeof value !== 'function')
            continue;
        emitWarning('INVALID_OPTION', `${what}.${name} must be a value, not a function.`);
    }
}
function optionalFunction(value, what) {
    if (value !== undefined && typeof value !== 'function') {
        throw new TypeError(`${what} must be a function.`);
    }
}
/** Destructuring finds no members in `retry: false` or `retry: 1`, and would give the defaults. */
function optionalObject(value, what, example) {
    if (value !== undefined && (typeof value !== 'object' || value === null)) {
        throw new TypeError(`${what} must be an object, such as ${example}.`);
    }
}
/** A century: later dates are of no use, and far later ones overflow a timestamp. */
const LONGEST_SPAN_MS = 36_525 * 86_400_000;
/** A length of time that only the database counts, and so may be more than a timer takes. */
function spanMs(value, what, min) {
    return wholeNumber(value, what, min, LONGEST_SPAN_MS);
}
/** Names of consumers and steps are stored and compared as they are. */
function checkName(value, what) {
    if (typeof value !== 'string' || !/^[^\p{Cc}\p{Cs}]{1,200}$/u.test(value)) {
        throw new TypeError(`${what} must be a string of 1 to 200 printable characters.`);
    }
}

const NATIVE_TYPE = 'x-queue-contract-type';
/** For validators in other languages. Ours goes by the last keyword alone. */
function nativeSchema(type) {
    const form = type === 'date' ? { format: 'date-time' } : { pattern: '^(?:0|-?[1-9][0-9]*)$' };
    return { type: 'string', ...form, [NATIVE_TYPE]: type };
}
/** The library of a Standard Schema. */
function vendorOf(value) {
    const candidate = value;
    const vendor = candidate?.['~standard']?.vendor;
    // zod brands the JSON Schema that it generates too, and the user may have edited that since.
    return typeof vendor === 'string' && candidate?.$schema === undefined ? vendor : undefined;
}
/** Copies a schema as frozen JSON, and refuses whatever `JSON.stringify` would quietly change. */
function copySchema(source, lost) {
    if (typeof source === 'boolean')
        return copySchema(source ? {} : { not: {} }, lost);
    if (typeof source !== 'object' || source === null || Array.isArray(source)) {
        throw new Error('a schema must be a JSON Schema object, or a zod, ArkType or Valibot schema');
    }
    const ancestors = new Set();
    function copy(value, pointer) {
        if (value === null || typeof value === 'string' || typeof value === 'boolean')
            return value;
        if (Number.isFinite(value))
            return value;
        const fault = ancestors.has(value) ? 'the schema contains itself; use $ref' : whyNotJson(value);
        if (fault)
            throw new Error(`at #${pointer}: ${fault}`);
        ancestors.add(value);
        const result = Array.isArray(value)
            ? Array.from(value, (item, index) => copy(item, `${pointer}/${index}`))
            : Object.fromEntries(Object.entries(fromTypeBox(value, pointer, lost))
                .filter(([, member]) => member !== undefined)
                .map(([key, member]) => [key, copy(member, child(pointer, key))]));
        ancestors.delete(value);
        return Object.freeze(result);
    }
    return copy(source, '');
}
function whyNotJson(value) {
    const vendor = vendorOf(value);
    if (vendor)
        return `a ${vendor} schema cannot stand inside JSON Schema or a plain object`;
    const kind = tagOf(value);
    if (kind === 'Object' && typeof value.toJSON === 'function') {
        return 'an object with toJSON() is not a schema; of a contract, take versions[n] or schema';
    }
    if (kind === 'Object' || kind === 'Array')
        return undefined;
    return `${kind === 'Number' || kind === 'Undefined' ? value : `a ${kind}`} is not JSON`;
}
/** TypeBox is JSON Schema, but for its dates, big integers and draft 7 tuples, and the code that it hangs on a schema. */
function fromTypeBox(node, pointer, lost) {
    const kind = node['~kind'] ?? node[Symbol.for('TypeBox.Kind')];
    if (typeof kind !== 'string')
        return node;
    if ('~refine' in node)
        lost.push({ pointer, what: 'Refine() is not enforced' });
    if ('~codec' in node || Symbol.for('TypeBox.Transform') in node) {
        lost.push({ pointer, what: 'the codec is not run' });
    }
    if (kind === 'Date' || kind === 'BigInt') {
        if (Object.keys(node).some((keyword) => /^(exclusiveM|m)(inimum|aximum|ultipleOf)/.test(keyword))) {
            lost.push({ pointer, what: `the bounds of a ${kind} are not enforced` });
        }
        const { title, description } = node;
        return { title, description, ...nativeSchema(kind === 'Date' ? 'date' : 'bigint') };
    }
    if (kind === 'Tuple' && node.$schema === undefined) {
        const { items, additionalItems: _, ...rest } = node;
        return { ...rest, prefixItems: items?.length ? items : undefined, items: false };
    }
    if (tagOf(node.pattern) === 'RegExp') {
        const pattern = node.pattern;
        lost.push(...lostFlags(pattern.flags, pointer));
        return { ...node, pattern: pattern.source };
    }
    return node;
}
function lostFlags(allFlags, pointer) {
    // The other flags do not change which strings a JSON Schema pattern matches.
    const flags = allFlags.replace(/[^imsy]/g, '');
    return flags ? [{ pointer, what: `the pattern is matched without its flags (${flags})` }] : [];
}
function child(pointer, key) {
    return `${pointer}/${String(key).replaceAll('~', '~0').replaceAll('/', '~1')}`;
}
const HOLDS_ONE = /^(items|(additional|unevaluated)(Items|Properties)|propertyNames|contains|not|if|then|else)$/;
const HOLDS_MANY = /^(properties|patternProperties|dependen(cies|tSchemas)|\$defs|definitions|prefixItems|(all|any|one)Of)$/;
/** Every schema within a schema, with its JSON Pointer. */
function* subschemas(schema, pointer = '') {
    if (typeof schema !== 'object' || schema === null)
        return;
    yield [pointer, schema];
    for (const [keyword, value] of Object.entries(schema)) {
        const isOldTuple = keyword === 'items' && Array.isArray(value);
        if (!isOldTuple && !HOLDS_MANY.test(keyword)) {
            if (HOLDS_ONE.test(keyword))
                yield* subschemas(value, child(pointer, keyword));
            continue;
        }
        for (const [key, member] of Object.entries(value ?? {})) {
            yield* subschemas(member, child(child(pointer, keyword), key));
        }
    }
}

// What every schema library's exporter shares. Standard JSON Schema cannot say what an export left
// out, so the files beside this one use each library's own hooks.
const TARGET = 'draft-2020-12';
const ASYNCHRONOUS = 'With parse: true, a schema must not be asynchronous.';
function standardParser({ '~standard': standard }) {
    return (value) => {
        let result;
        try {
            result = standard.validate(value);
        }
        catch (cause) {
            return { paths: [], cause };
        }
        if ('then' in result) {
            Promise.resolve(result).catch(() => { });
            throw new TypeError(ASYNCHRONOUS);
        }
        const { issues } = result;
        return issues ? { paths: pathsOf(issues), cause: issues } : { value: result.value };
    };
}
function pathsOf(issues) {
    return Array.from(issues, ({ path = [] }) => Array.from(path, (step) => {
        const key = typeof step === 'object' ? step?.key : step;
        return typeof key === 'number' ? key : String(key);
    }));
}
/**
 * Takes out the checks that the library applies to another value than was sent, such as a trimmed
 * one. False for more than a scalar, since keys and dates are found by its structure.
 */
function loosen(schema, keep) {
    const isStructure = (part) => part.type === 'object' || part.type === 'array' || '$ref' in part || NATIVE_TYPE in part;
    if ([...subschemas(schema)].some(([, part]) => isStructure(part)))
        return false;
    for (const keyword of Object.keys(schema)) {
        const isKept = keyword === 'type' ? keep === 'type' : /^(\$schema|title|description)$/.test(keyword);
        if (!isKept)
            delete schema[keyword];
    }
    return true;
}
// A hook that is not told where it is leaves a mark in the export.
const MARK = 'x-queue-contract-lost';
const FAULT = 'x-queue-contract-fault';
function mark(schema, what, effect) {
    return { ...schema, [MARK]: [...(schema[MARK] ?? []), { what, effect }] };
}
function fault(what) {
    return { [FAULT]: what };
}
/** Throws for the first fault. */
function takeMarks(root) {
    return [...subschemas(root)].flatMap(([pointer, schema]) => {
        if (FAULT in schema)
            throw new Error(`at #${pointer}: ${schema[FAULT]}`);
        const marks = (schema[MARK] ?? []);
        delete schema[MARK];
        return marks.map((rule) => ({ pointer, ...rule }));
    });
}
/** For a type that only the library can check. `canBeSent` is false for a Map, say. */
function unexportable(what, canBeSent, { parse }) {
    if (!canBeSent)
        return fault(`${what} has no form in JSON`);
    return parse
        ? mark({}, `${what} is not enforced`)
        : fault(`${what} cannot be exported to JSON Schema; set parse: true to leave it to the library`);
}

const LOST = {
    predicate: 'narrow(), or a keyword that is checked by code, is not enforced',
    patternFlags: 'a pattern with flags is not enforced',
};
function exportArkType(source, run) {
    function bridge({ code, base, domain, unit, pattern, after, before, value }) {
        if (code === 'defaultValue')
            return value;
        if (code === 'date') {
            const date = { ...base, ...nativeSchema('date') };
            return after || before ? mark(date, "the date's bounds are not enforced") : date;
        }
        if (domain === 'bigint')
            return { ...base, ...nativeSchema('bigint') };
        if (typeof unit === 'bigint')
            return { ...base, ...nativeSchema('bigint'), const: `${unit}` };
        if (code === 'proto' || code === 'domain') {
            return unexportable('a symbol or a class instance', false, run);
        }
        if (code === 'unit')
            return { not: {} }; // such as `undefined`, which no message holds
        if (code === 'patternIntersection') {
            return { ...base, allOf: [...(base?.allOf ?? []), { pattern }] };
        }
        return base && mark(base, LOST[code] ?? `ArkType's ${code} is not enforced`);
    }
    const schema = run.input({ fallback: bridge });
    run.lost.push(...takeMarks(schema), ...patternsWithoutFlags(source, schema, run.parse));
    // The input side has no morphs in it, so a second export, of the whole type, finds those.
    const fallback = ({ code, base }) => code === 'morph' && base ? mark(base, 'the morph is not run') : base;
    run.lost.push(...takeMarks(source.toJsonSchema({ fallback })));
    return schema;
}
/** ArkType 2 exports such a pattern without its flags, and tells no hook. */
function* patternsWithoutFlags({ json }, root, parse) {
    const flagsByPattern = new Map();
    JSON.stringify(json, (_, node) => {
        if (typeof node?.flags === 'string')
            flagsByPattern.set(node.rule, node.flags);
        return node;
    });
    for (const [pointer, schema] of subschemas(root)) {
        for (const rule of lostFlags(flagsByPattern.get(schema.pattern) ?? '', pointer)) {
            if (parse)
                delete schema.pattern;
            yield rule;
        }
    }
}

/** After these, Valibot accepts a value that the rest of the pipe would refuse as it was sent. */
const WIDENING = /^(trim(_start|_end)?|to_(lower|upper)_case|to_(min|max)_value|normalize|regex)$/;
const NEVER_JSON = /^(map|set|symbol|nan|blob|file|function|promise|instance)$/;
const FALLBACK = 'fallback() is not applied';
function exportValibot(run) {
    const schema = run.input({
        errorMode: 'ignore',
        overrideSchema: (step) => step.errors && beyondJson$1(step, run),
        overrideAction: ({ jsonSchema: { multipleOf: _, ...rest } }) => NATIVE_TYPE in rest ? rest : undefined,
    });
    run.lost.push(...takeMarks(schema));
    // The input side ends at a pipe's first transformation or second schema, so a second export
    // visits the rest.
    const wholePipes = run.input({
        errorMode: 'ignore',
        typeMode: 'ignore',
        ignoreActions: ['brand', 'flavor', 'readonly'], // These change the type alone.
        overrideAction({ valibotAction: { type }, jsonSchema, errors }) {
            const effect = WIDENING.test(type) ? 'stricter' : undefined;
            const isLost = errors || (NATIVE_TYPE in jsonSchema && type === 'multiple_of');
            return isLost && mark(jsonSchema, `the "${type}" action is not applied as written`, effect);
        },
        overrideSchema(step) {
            const exported = step.errors && nativeOf(step);
            if (!('fallback' in step.valibotSchema))
                return exported;
            return mark(exported ?? step.jsonSchema, FALLBACK, 'stricter');
        },
    });
    const inputSide = new Map(subschemas(schema));
    const rules = takeMarks(wholePipes);
    for (const rule of run.parse ? rules : []) {
        const part = rule.effect === 'stricter' && inputSide.get(rule.pointer);
        if (part && loosen(part, rule.what === FALLBACK ? 'nothing' : 'type'))
            rule.effect = undefined;
    }
    run.lost.push(...rules);
    run.lost.push(...laterSchemas(inputSide, wholePipes, run.lost));
    return schema;
}
function nativeOf({ valibotSchema: { type, class: Class, literal }, jsonSchema }) {
    if (type === 'date' || Class === Date)
        return { ...jsonSchema, ...nativeSchema('date') };
    if (type === 'bigint')
        return { ...jsonSchema, ...nativeSchema('bigint') };
    if (typeof literal === 'bigint')
        return { ...nativeSchema('bigint'), const: `${literal}` };
    return type === 'undefined' || type === 'void' ? { not: {} } : undefined;
}
function beyondJson$1(step, run) {
    const { type } = step.valibotSchema;
    return (nativeOf(step) ?? {
        ...step.jsonSchema,
        ...unexportable(`this "${type}" schema`, !NEVER_JSON.test(type), run),
    });
}
/** No hook is told of a pipe's second schema. It shows where the two exports differ. */
function laterSchemas(inputSide, whole, known) {
    const explained = new Set(known.map(({ pointer }) => pointer));
    const ownRules = (schema) => Object.entries(schema)
        .filter(([keyword]) => keyword !== 'default')
        .map(([keyword, value]) => {
        const isNested = typeof value === 'object' && keyword !== 'enum' && keyword !== 'required';
        return `${keyword} ${isNested ? '' : value}`;
    })
        .sort()
        .join();
    return [...subschemas(whole)].flatMap(([pointer, schema]) => {
        const input = inputSide.get(pointer);
        if (!input || explained.has(pointer) || ownRules(input) === ownRules(schema))
            return [];
        return [{ pointer, what: 'the pipe is enforced only up to its second schema' }];
    });
}

const stricter = (what, loosen) => ({
    what,
    effect: 'stricter',
    loosen,
});
const PIPE = 'transform(), preprocess() and pipe() are not run';
const GAPS = {
    custom: { what: 'refine() is not enforced' },
    property: { what: 'z.property() is not enforced' },
    overwrite: stricter('trim(), toLowerCase() and the like are not applied; the text is checked as sent', 'type'),
    catch: stricter('catch() is not applied; a wrong value is refused', 'nothing'),
};
const LENGTHS = ['min_length', 'max_length', 'length_equals'];
/** zod exports a check only from a schema of the type that it is for, and not from a wrapper. */
const EXPORTED_CHECKS = {
    string: [...LENGTHS, 'string_format'],
    number: ['greater_than', 'less_than', 'multiple_of', 'number_format'],
    array: LENGTHS,
    tuple: LENGTHS,
};
const STANDARD_FORMAT = /^(date|time|date-time|duration|email|hostname|ipv4|ipv6|uri|uuid)$/;
function exportZod(run) {
    function override({ zodSchema, jsonSchema, path }) {
        const pointer = path.reduce(child, '');
        const { def } = zodSchema._zod;
        if (!zodSchema._zod.toJSONSchema)
            Object.assign(jsonSchema, beyondJson(zodSchema, run));
        const checks = [...(def.check ? [zodSchema] : []), ...(def.checks ?? [])].map(({ _zod }) => _zod.def);
        const gaps = [
            ...gapsOfSchema(def, jsonSchema),
            ...checks.flatMap((check) => [...gapsOfCheck(check, def.type, jsonSchema)]),
        ];
        for (const { what, effect, loosen: keep } of gaps) {
            const isLeftToZod = run.parse && keep && loosen(jsonSchema, keep);
            run.lost.push({ pointer, what, effect: isLeftToZod ? undefined : effect });
        }
        if (run.parse)
            allowAsZodDoes(def, jsonSchema);
        // A format of zod's own has a pattern or a warning by now, and its name means nothing elsewhere.
        const format = String(jsonSchema.format);
        const isOwn = checks.some((check) => check.format === format);
        if (isOwn && !STANDARD_FORMAT.test(format))
            delete jsonSchema.format;
    }
    const schema = run.input({ unrepresentable: 'any', override });
    run.lost.push(...takeMarks(schema), ...closedIntersections(schema));
    return schema;
}
/** What to export for a type that zod gives up on. */
function beyondJson({ _zod: { def, bag } }, run) {
    const type = bag.Class === Date ? 'date' : def.type;
    if (type === 'date' || type === 'bigint')
        return nativeSchema(type);
    if (type === 'undefined' || type === 'void')
        return { not: {} };
    if (/^(custom|transform|map|set|symbol|nan|function)$/.test(type)) {
        return unexportable(`z.${type}()`, type === 'custom' || type === 'transform', run);
    }
    const values = type === 'literal' ? def.values?.filter((value) => value !== undefined) : undefined;
    if (values?.length === 0)
        return { not: {} };
    if (!values?.some((value) => typeof value === 'bigint'))
        return undefined;
    return values.every((value) => typeof value === 'bigint')
        ? { ...nativeSchema('bigint'), const: undefined, enum: values.map(String) }
        : unexportable('a literal of big integers and other values', false, run);
}
function* gapsOfSchema(def, exported) {
    if (def.type === 'catch')
        yield GAPS.catch;
    if (def.type === 'pipe') {
        yield def.in?._zod.def.type === 'transform' ? stricter(PIPE, 'nothing') : { what: PIPE };
    }
    // The string on the wire is what a coerced date or big integer was written for.
    if (def.coerce && def.type !== 'date' && def.type !== 'bigint') {
        yield stricter('coerce is not applied', 'nothing');
    }
    if (def.type === 'default' && typeof def.defaultValue === 'bigint') {
        yield { what: 'the default is not filled in', effect: 'output' };
    }
    if (def.items &&
        !('minItems' in exported || 'maxItems' in exported || def.items[0]?._zod.optin)) {
        yield { what: "the tuple's length is not checked; a later zod exports it" };
    }
    if (def.type === 'record' && def.mode === 'loose' && !isOnePattern(def.keyType)) {
        yield stricter('looseRecord() also checks the keys that zod would let pass');
    }
}
function isOnePattern({ _zod: { def } }) {
    const checks = [...(def.check ? [def] : []), ...(def.checks ?? []).map(({ _zod }) => _zod.def)];
    return def.type === 'string' && checks.length <= 1 && checks.every(({ pattern }) => pattern);
}
function* gapsOfCheck(check, type, exported) {
    const { check: kind = '', format, pattern } = check;
    // z.custom() is its own check, and `beyondJson` has dealt with it.
    if (check.type === 'custom' && type === 'custom')
        return;
    if (kind in GAPS)
        return yield GAPS[kind];
    if (kind === 'describe' || kind === 'meta')
        return;
    if (!EXPORTED_CHECKS[type]?.includes(kind)) {
        return yield { what: `the "${format ?? kind}" check on z.${type}() is not enforced` };
    }
    if (check.protocol || check.hostname)
        yield { what: "the URL's protocol and hostname are not checked" };
    if (kind !== 'string_format')
        return;
    // zod exports only a string's last format, and counts regex() as one.
    if (!pattern && !(format === 'url' && exported.format === 'uri')) {
        yield { what: `the "${format}" check is not enforced` };
    }
    for (const { what } of lostFlags(pattern?.flags ?? '', ''))
        yield stricter(what, 'type');
    // zod checks these by code, and the pattern that it exports only comes near.
    if (format === 'ipv6' || format === 'cidrv6') {
        yield stricter(`the "${format}" pattern refuses forms such as ::ffff:1.2.3.4`, 'type');
    }
    if (format === 'credit_card' || format === 'iban') {
        yield { what: `the "${format}" checksum is not checked` };
    }
}
/** Under parse, for what a parent's export says about its children. */
function allowAsZodDoes({ type, shape, discriminator }, exported) {
    if (shape && Array.isArray(exported.required)) {
        exported.required = exported.required.filter((key) => shape[key]?._zod.def.type !== 'catch');
    }
    // Branches that only zod's code tells apart would all match.
    if (type === 'union' && !discriminator && exported.oneOf) {
        exported.anyOf = exported.oneOf;
        delete exported.oneOf;
    }
}
/** zod pools the keys of an intersection's sides. In `allOf`, each side sees only its own. */
function* closedIntersections(root) {
    const all = new Map(subschemas(root));
    function isClosed(side, seen) {
        if (seen.has(side))
            return false;
        seen.add(side);
        const target = typeof side.$ref === 'string' ? all.get(side.$ref.slice(1)) : undefined;
        const parts = [target, side.anyOf, side.oneOf].flat().filter(Boolean);
        return (side.additionalProperties === false ||
            Object.keys(side.propertyNames ?? {}).length > 1 ||
            parts.some((part) => isClosed(part, seen)));
    }
    for (const [pointer, { allOf }] of all) {
        if (!Array.isArray(allOf) || !allOf.some((side) => isClosed(side, new Set())))
            continue;
        const what = "a closed side of the intersection refuses the other side's fields; use extend()";
        yield { pointer, what, effect: 'stricter' };
    }
}
/** For zod 3 and 4, whose `~standard.validate` answers a throw with a promise, as if it were asynchronous. */
function zodParser(schema) {
    return (value) => {
        try {
            const { data, error } = schema.safeParse(value);
            return error ? { paths: pathsOf(error.issues), cause: error } : { value: data };
        }
        catch (cause) {
            if (/synchronous parse/i.test(cause?.message)) {
                throw new TypeError(ASYNCHRONOUS, { cause });
            }
            return { paths: [], cause };
        }
    };
}

// zod 3 exports nothing. Its types and fields are read here, which is what it takes to find dates,
// keys and unknown fields. Every other rule is left to zod.
const WRAPPED = {
    Optional: 'innerType',
    Default: 'innerType',
    Readonly: 'innerType',
    Catch: 'innerType',
    Effects: 'schema',
    Branded: 'type',
    Pipeline: 'in',
};
function isZod3(value) {
    return /^Zod/.test(value?._def?.typeName ?? '');
}
const kindOf = ({ _def }) => _def.typeName.slice('Zod'.length);
function exportZod3(source, run) {
    const $defs = {};
    /** By getter, since each call of one may build a new schema. */
    const lazyNames = new Map();
    function convert(schema) {
        const { _def: def } = schema;
        const exported = convertType(schema);
        const takesOthers = def.coerce || kindOf(schema) === 'Catch' || def.effect?.type === 'preprocess';
        if (run.parse && takesOthers)
            loosen(exported, 'nothing');
        return exported;
    }
    function convertType(schema) {
        const { _def: def } = schema;
        const kind = kindOf(schema);
        if (kind in WRAPPED)
            return convert(def[WRAPPED[kind]]);
        switch (kind) {
            case 'String':
            case 'Number':
            case 'Boolean':
            case 'Null':
                return { type: kind.toLowerCase() };
            case 'Date':
                return nativeSchema('date');
            case 'BigInt':
                return nativeSchema('bigint');
            case 'Any':
            case 'Unknown':
                return {};
            case 'Never':
            case 'Undefined':
            case 'Void':
                return { not: {} };
            case 'Literal':
                if (typeof def.value === 'bigint')
                    return { ...nativeSchema('bigint'), const: `${def.value}` };
                return def.value === undefined ? { not: {} } : { const: def.value };
            case 'Enum':
            case 'NativeEnum':
                return { enum: enumValues(def.values ?? {}) };
            case 'Nullable':
                return { anyOf: [convert(def.innerType), { type: 'null' }] };
            case 'Union':
            case 'DiscriminatedUnion':
                return { anyOf: def.options.map(convert) };
            case 'Intersection':
                return { allOf: [convert(def.left), convert(def.right)] };
            case 'Array':
                return { type: 'array', items: convert(def.type) };
            case 'Tuple': {
                const prefixItems = def.items.length > 0 ? def.items.map(convert) : undefined;
                const items = def.rest ? convert(def.rest) : false;
                return { type: 'array', prefixItems, items, minItems: def.items.length };
            }
            case 'Record':
                return { type: 'object', additionalProperties: convert(def.valueType) };
            case 'Object':
                return convertObject(schema);
            case 'Lazy':
                return { $ref: `#/$defs/${nameOfLazy(schema)}` };
            default:
                return unexportable(`z.${kind.toLowerCase()}()`, false, run);
        }
    }
    function convertObject({ _def: def }) {
        const fields = Object.entries(def.shape());
        const byUnknownKeys = { strict: false, passthrough: {} }[def.unknownKeys];
        return {
            type: 'object',
            properties: Object.fromEntries(fields.map(([key, field]) => [key, convert(field)])),
            required: fields.filter(([, field]) => !mayBeAbsent(field)).map(([key]) => key),
            additionalProperties: kindOf(def.catchall) === 'Never' ? byUnknownKeys : convert(def.catchall),
        };
    }
    function nameOfLazy({ _def: { getter } }) {
        const known = lazyNames.get(getter);
        if (known)
            return known;
        const name = `lazy${lazyNames.size}`;
        lazyNames.set(getter, name);
        $defs[name] = convert(getter());
        return name;
    }
    const root = { ...convert(source), ...(lazyNames.size > 0 && { $defs }) };
    const what = "only a zod 3 schema's types and fields are enforced; set parse: true for the rest";
    run.lost.push({ pointer: '', what }, ...takeMarks(root));
    return root;
}
/** zod's own `isOptional()` would run the schema's refinements and transforms to find out. */
function mayBeAbsent(schema) {
    const { _def: def } = schema;
    const kind = kindOf(schema);
    if (/^(Optional|Default|Catch|Any|Unknown|Undefined|Void)$/.test(kind))
        return true;
    if (kind === 'Literal')
        return def.value === undefined;
    if (kind === 'Union')
        return def.options.some(mayBeAbsent);
    if (kind === 'Lazy')
        return mayBeAbsent(def.getter());
    const inner = kind === 'Nullable' ? 'innerType' : WRAPPED[kind];
    return inner !== undefined && mayBeAbsent(def[inner]);
}
/** A numeric TypeScript enum also maps each number back to its name. */
function enumValues(members) {
    const values = Object.values(members);
    return [...new Set(values.filter((value) => typeof members[value] !== 'number'))];
}

// A user's schema, from any library, as plain JSON Schema and the rules that stay behind.
/** On a version's schema: the places in a message where, under parse, the library checks more. */
const UNEXPORTED = 'x-queue-contract-unexported';
/** A contract keeps only what a library exported, from which neither its code nor its losses follow. */
const converted = new WeakMap();
/** The schema comes back frozen. */
function toJsonSchema(given, parse) {
    const known = converted.get(given);
    if (known && (!known.library || Boolean(known.parser) === parse))
        return known;
    const source = known?.library?.source ?? given;
    const vendor = isZod3(source) ? 'zod' : vendorOf(source);
    const lost = [];
    const result = vendor
        ? fromLibrary(source, vendor, parse)
        : { schema: copySchema(source, lost), lost };
    converted.set(result.schema, result);
    return result;
}
function fromLibrary(source, vendor, parse) {
    const lost = [];
    const schema = runExport(source, vendor, parse, lost);
    lost.push(...annotationsOnly(schema, vendor));
    dropUnstableDefaults(schema, parse ? undefined : () => runExport(source, vendor, parse, []));
    escapeReferences(schema);
    const library = { vendor, source };
    if (!parse)
        return { schema: copySchema(schema, lost), library, lost };
    const unchecked = [...lost, ...uncheckedFormats(schema, vendor)].filter(({ effect }) => effect !== 'output');
    const paths = [...new Set(unchecked.map(({ pointer }) => pathInMessage(pointer)))].sort();
    const marked = paths.length > 0 ? { ...schema, [UNEXPORTED]: paths } : schema;
    const stricter = lost.filter(({ effect }) => effect === 'stricter');
    const parser = vendor === 'zod' ? zodParser(source) : standardParser(source);
    return { schema: copySchema(marked, stricter), library, parser, lost: stricter };
}
function runExport(source, vendor, parse, lost) {
    const exporter = source['~standard']?.jsonSchema;
    if (exporter === undefined && !isZod3(source)) {
        const cure = vendor === 'valibot'
            ? 'wrap it in toStandardJsonSchema() from @valibot/to-json-schema'
            : 'upgrade the library, or pass the JSON Schema that it generates';
        throw new Error(`this ${vendor} schema does not implement Standard JSON Schema: ${cure}`);
    }
    const run = {
        input: (libraryOptions) => exporter?.input({ target: TARGET, libraryOptions }),
        parse,
        lost,
    };
    try {
        if (isZod3(source))
            return exportZod3(source, run);
        if (vendor === 'zod')
            return exportZod(run);
        if (vendor === 'arktype')
            return exportArkType(source, run);
        if (vendor === 'valibot')
            return exportValibot(run);
        // Nothing says what another library's export leaves out.
        if (parse)
            lost.push({ pointer: '', what: `${vendor} may check more` });
        return structuredClone(run.input());
    }
    catch (cause) {
        const reason = cause.message;
        throw new Error(`${reason} (in ${vendor}'s export to JSON Schema)`, { cause });
    }
}
/** As far as a pointer into a schema goes through fields. */
function pathInMessage(pointer) {
    const steps = pointer.match(/^(\/properties\/[^/]*|\/(any|one|all)Of\/\d+)*/)?.[0] ?? '';
    return steps.replace(/\/properties(\/[^/]*)|\/\w+\/\d+/g, '$1');
}
/** Rules that the library acts on, but exports as keywords that check nothing. */
function* annotationsOnly(root, vendor) {
    for (const [pointer, schema] of subschemas(root)) {
        if ('default' in schema)
            yield { pointer, what: 'the default is not filled in', effect: 'output' };
        if ('contentEncoding' in schema && !hasOwnPattern(schema, vendor)) {
            yield { pointer, what: `the encoding "${schema.contentEncoding}" is not checked` };
        }
        if ('contentMediaType' in schema) {
            yield { pointer, what: `the text is not checked to be ${schema.contentMediaType}` };
        }
    }
}
/** What `formats: 'ignore'` leaves unchecked. */
function* uncheckedFormats(root, vendor) {
    for (const [pointer, schema] of subschemas(root)) {
        // No library has a pattern for URLs, so one that stands there is the user's own.
        const isCovered = hasOwnPattern(schema, vendor) && schema.format !== 'uri';
        if (!('format' in schema) || isCovered || NATIVE_TYPE in schema)
            continue;
        yield { pointer, what: `the format "${schema.format}" is checked only with formats: 'assert'` };
    }
}
/** Libraries but Valibot put a pattern beside a format, and a second pattern under `allOf`. */
function hasOwnPattern(schema, vendor) {
    return vendor !== undefined && vendor !== 'valibot' && ('pattern' in schema || 'allOf' in schema);
}
/**
 * A default that a function makes, such as an id or the time, would change the contract file on
 * each run. Libraries do not say which those are, so a second export is compared with the first.
 * Without one, no default is kept: the library fills them in.
 */
function dropUnstableDefaults(root, exportAgain) {
    const holders = [...subschemas(root)].filter(([, schema]) => 'default' in schema);
    const again = new Map(holders.length > 0 ? subschemas(exportAgain?.()) : []);
    for (const [pointer, schema] of holders) {
        const text = stableText(schema.default);
        const isSame = exportAgain && text && text === stableText(again.get(pointer)?.default);
        if (!isSame)
            delete schema.default;
    }
}
/** Undefined for a value that holds a Date, a big integer or the present time. */
function stableText(value) {
    let isStable = true;
    const text = JSON.stringify(value, function (key, member) {
        const isNative = typeof member === 'bigint' || tagOf(this[key]) === 'Date';
        isStable &&= !isNative && !isNow(member);
        return isNative ? null : member;
    });
    return isStable ? text : undefined;
}
/** Two exports may well fall within one millisecond. */
function isNow(value) {
    const times = typeof value === 'number' ? [value, 1000 * value] : [Date.parse(String(value))];
    return times.some((time) => Math.abs(time - Date.now()) < 60_000);
}
/** A library puts a schema's name into `$ref` as it is, spaces and all. */
function escapeReferences(root) {
    for (const [, schema] of subschemas(root)) {
        if (typeof schema.$ref !== 'string' || !schema.$ref.startsWith('#/'))
            continue;
        const notInUri = /%(?![\da-f]{2})|[^\w%~!$&'()*+,;=:@/?.-]/giu;
        schema.$ref = `#${schema.$ref.slice(1).replace(notInUri, encodeURIComponent)}`;
    }
}

// Turns a definition into the contract file: plain JSON, with every default written out, so that
// a later release could change a default and no contract.
// Whether the file makes sense is decided in Rust.
/** The default size limit: 256 KiB, inclusive. */
const MAX_MESSAGE_BYTES = core_cjs.defaults.maxBytes;
/** A contract's options but for `parse` and `upgrade`, which are code. */
const IN_FILE = new Set([
    ...['name', 'versions', 'schema', 'refs', 'formats', 'unknownFields', 'maxBytes'],
    ...['versionField', 'defaultVersion', 'publishVersions', 'description', 'owner'],
    ...['idempotencyKey', 'subject', 'auditFields', 'conflictIgnores'],
]);
/** `baseFormats` is the setting of the contract that this one is derived from. */
function toContractFile(definition, baseFormats) {
    const { parse = false, upgrade, ...options } = withoutFunctions(definition);
    const { name, versions, schema, refs, versionField, maxBytes, formats, unknownFields, ...rest } = options;
    if (typeof parse !== 'boolean')
        throw new ContractDefinitionError('parse must be true or false');
    const places = new Map();
    const parsers = new Map();
    function convert(place, source, version) {
        try {
            // A library runs on whole messages, so not on one of `refs`.
            const converted = toJsonSchema(source, parse && version !== null);
            places.set(place, converted);
            if (converted.parser)
                parsers.set(version, converted.parser);
            return converted.schema;
        }
        catch (cause) {
            throw new ContractDefinitionError(`${place}: ${cause.message}`, { cause });
        }
    }
    const schemas = {
        versions: mapValues(versions, (key, source) => convert(`version ${key}`, source, Number(key))),
        schema: schema === undefined ? undefined : convert('schema', schema),
        refs: mapValues(refs, (uri, source) => convert(`refs[${JSON.stringify(uri)}]`, source, null)),
    };
    // Once the user has chosen a setting, there is no warning about formats.
    const ignoresUnasked = formats === undefined &&
        (baseFormats === 'ignore' || [...places.values()].some(({ library }) => library));
    const warnings = [...places].flatMap(([place, converted]) => unenforced(converted, ignoresUnasked).map((rule) => `${place}: ${rule}`));
    if (parse && parsers.size === 0) {
        warnings.push('parse: true does nothing, since JSON Schema and TypeBox have no parser to run');
    }
    const file = {
        name,
        versionField: versionField ?? core_cjs.defaults.versionField,
        // Sorted, so that equal contracts have equal files.
        ...Object.fromEntries(Object.entries(rest).sort(([a], [b]) => (a < b ? -1 : 1))),
        maxBytes: maxBytes ?? core_cjs.defaults.maxBytes,
        formats: formats ?? (ignoresUnasked ? 'ignore' : core_cjs.defaults.formats),
        unknownFields: unknownFields ?? core_cjs.defaults.unknownFields,
        ...schemas,
    };
    const upgrades = upgradesOf(upgrade, Object.keys(versions ?? {}).map(Number));
    return { file: file, code: { parsers, upgrades }, warnings };
}
/** JSON has no place for a function, so such an option would be lost without a word. */
function withoutFunctions(definition) {
    const kept = Object.entries(definition).map(([option, value]) => {
        // An ArkType schema is a function.
        if (option === 'schema' || (typeof value !== 'function' && typeof value !== 'symbol')) {
            return [option, value];
        }
        if (IN_FILE.has(option) || option === 'parse' || option === 'upgrade') {
            emitWarning('INVALID_OPTION', `defineContract ignores ${option}: it cannot be a ${typeof value}.`);
        }
        else {
            warnOfUnknown({ [option]: value }, 'defineContract');
        }
        return [option, undefined];
    });
    return Object.fromEntries(kept);
}
/** What is no object is left for Rust to refuse. */
function mapValues(object, map) {
    if (typeof object !== 'object' || object === null || Array.isArray(object))
        return object;
    return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(key, value)]));
}
function unenforced({ schema, library, parser, lost }, ignoresFormats) {
    const formats = ignoresFormats && !parser ? uncheckedFormats(schema, library?.vendor) : [];
    const rules = [...lost, ...formats].map(({ pointer, what }) => `at #${pointer}: ${what}`);
    const paths = schema[UNEXPORTED];
    if (parser || !Array.isArray(paths))
        return rules;
    const places = paths.map((path) => path || 'the message').join(', ');
    return [...rules, `a schema library checks more of ${places} than this file holds`];
}
/** `versions` ascend. */
function upgradesOf(upgrade, versions) {
    if (upgrade === undefined)
        return new Map();
    if (typeof upgrade !== 'object' || upgrade === null || Array.isArray(upgrade)) {
        throw new ContractDefinitionError('upgrade must be an object of functions, by version');
    }
    const steps = Object.entries(upgrade).map(([key, run]) => {
        const from = Number(key);
        const to = versions.find((version) => version > from);
        const mistake = (what) => new ContractDefinitionError(`upgrade has ${key}, ${what}`);
        if (!versions.includes(from))
            throw mistake('which is not in versions');
        if (to === undefined)
            throw mistake('but no later version to lead to');
        if (typeof run !== 'function')
            throw mistake('which must be a function');
        return [from, { run, to }];
    });
    return new Map(steps);
}

/** Offsets are kept only if they count in bytes that the caller has. */
function readRejection(memory, source) {
    memory.refresh();
    const fields = new Fields(memory);
    const issues = [];
    const details = [];
    const explanation = {
        code: fields.string(),
        message: fields.string(),
        issues,
    };
    for (let left = fields.number(); left > 0; left--) {
        issues.push({ path: fields.string(), keyword: fields.string(), message: fields.string() });
        const maskedPath = fields.string();
        const offset = fields.number();
        details.push(source === 'body' ? { maskedPath, offset } : { maskedPath });
    }
    if (fields.isPresent())
        explanation.hint = fields.string();
    const offset = fields.number();
    if (offset >= 0 && source === 'body')
        explanation.offset = offset;
    if (fields.isPresent())
        explanation.bytes = fields.number();
    if (fields.isPresent())
        explanation.limit = fields.number();
    if (fields.isPresent()) {
        const field = () => ({ path: fields.string(), bytes: fields.number() });
        explanation.largestFields = Array.from({ length: fields.number() }, field);
    }
    return { explanation, details };
}
class Fields {
    #numbers;
    #nextNumber;
    #text;
    #nextCharacter = 0;
    constructor(memory) {
        this.#numbers = memory.doubles;
        this.#nextNumber = memory.rejectionNumbers >>> 3;
        const start = memory.output;
        this.#text = memory.text.utf8Slice(start, start + memory.outputLength);
    }
    /** Skips the next field if it is absent. */
    isPresent() {
        if (this.#numbers[this.#nextNumber] >= 0)
            return true;
        this.#nextNumber++;
        return false;
    }
    number() {
        return this.#numbers[this.#nextNumber++];
    }
    string() {
        const start = this.#nextCharacter;
        this.#nextCharacter += this.number() | 0;
        return this.#text.substring(start, this.#nextCharacter);
    }
}

// Reads the fields that a contract's options name from a JavaScript value, which may be one that
// the contract would refuse. For an accepted message, src/contract/field.rs finds the same ones.
const ARRAY_INDEX = /^(0|[1-9]\d*)$/;
/** `name` is a top-level field or, if there is none of that name, a JSON Pointer. */
function readField(message, name) {
    const literal = member(message, name);
    if (literal !== undefined || !name.startsWith('/'))
        return literal;
    const keys = name.slice(1).split('/');
    return keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~')).reduce(member, message);
}
function member(parent, key) {
    if (typeof parent !== 'object' || parent === null || !Object.hasOwn(parent, key))
        return;
    return Array.isArray(parent) && !ARRAY_INDEX.test(key) ? undefined : Reflect.get(parent, key);
}
/** The version that a message says it has, whether or not the contract knows it. */
function statedVersion(message, file) {
    if (file.versions === undefined)
        return undefined;
    const stated = readField(message, file.versionField);
    const version = stated === undefined ? file.defaultVersion : stated;
    return Number.isSafeInteger(version) ? version : undefined;
}
/** An option's value in each version, the oldest first. */
function inEachVersion(option) {
    if (option === undefined)
        return [];
    return isByVersion(option) ? Object.values(option) : [option];
}
function isByVersion(option) {
    return typeof option === 'object' && !Array.isArray(option);
}
function inVersion(option, version = -1) {
    const own = option !== undefined && isByVersion(option) ? option[version] : undefined;
    return own ?? inEachVersion(option).at(-1);
}
/** For a version that the contract does not have, this and the next answer as for its last. */
function keyFields(file, version) {
    return inVersion(file.idempotencyKey, version);
}
function subjectField(file, version) {
    return inVersion(file.subject, version);
}

// Turns dates and big integers into strings and back, at the places that src/contract/native.rs
// has mapped.
/** A place in a message that has a date or a big integer, or leads to one. */
class Place {
    constructor() {
        this.cases = new Map();
        this.fields = new Map();
        this.patterns = [];
        this.items = [];
    }
    /** Follows the tags of a discriminated union. */
    branchOf(value) {
        if (this.tag === undefined)
            return this;
        const tag = value[this.tag];
        return (this.cases.has(tag) ? this.cases.get(tag) : this.otherwise)?.branchOf(value);
    }
    field(key) {
        const named = this.fields.get(key);
        if (named !== undefined || this.fields.has(key))
            return named;
        const matching = this.patterns.find(([pattern]) => pattern.test(key));
        return matching ? matching[1] : this.otherFields;
    }
    item(index) {
        return index < this.items.length ? this.items[index] : this.otherItems;
    }
}
/** The place of the message itself. */
function linkPlaces(map) {
    const places = map.map((entry) => (entry ? new Place() : undefined));
    map.forEach((entry, number) => {
        const place = places[number];
        if (!entry || !place)
            return;
        place.type = entry.type ?? undefined;
        place.form = entry.form ? new RegExp(entry.form) : undefined;
        place.tag = entry.tag ?? undefined;
        for (const [kind, by, to] of entry.links) {
            if (kind === 'field')
                place.fields.set(by, places[to]);
            else if (kind === 'pattern')
                place.patterns.push([new RegExp(by, 'u'), places[to]]);
            else if (kind === 'case')
                place.cases.set(by, places[to]);
            else if (kind === 'item')
                place.items.push(places[to]);
            else
                place[kind] = places[to];
        }
        if (place.otherFields || place.patterns.some(([, to]) => to))
            return;
        place.keys = [...place.fields.keys()].filter((key) => place.fields.get(key));
    });
    return places[0];
}
/** A map that has both types everywhere. */
function anywhere() {
    const place = new Place();
    return Object.assign(place, { type: 'either', otherFields: place, otherItems: place });
}
/** Changes a message that decode has just built, and returns it. */
function fromWire(value, at) {
    if (at === undefined)
        return value;
    if (typeof value === 'string') {
        if (!at.form?.test(value))
            return value;
        return at.type === 'date' ? toDate(value) : BigInt(value);
    }
    const place = typeof value === 'object' && value !== null ? at.branchOf(value) : undefined;
    if (place === undefined)
        return value;
    if (Array.isArray(value)) {
        for (let index = 0; index < value.length; index++) {
            value[index] = fromWire(value[index], place.item(index));
        }
        return value;
    }
    const fields = value;
    for (const key of place.keys ?? Object.keys(fields)) {
        if (!Object.hasOwn(fields, key))
            continue;
        const member = fields[key];
        const converted = fromWire(member, place.field(key));
        if (converted !== member)
            fields[key] = converted;
    }
    return value;
}
const DAYS_BEFORE_MONTH = [0, 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
const DAYS_BEFORE_1970 = 719_528;
/**
 * For a valid RFC 3339 text. The form that `toISOString` writes is read here, in a third of the
 * time that the engine's parser takes.
 */
function toDate(text) {
    // Not every engine reads the lower-case letters that RFC 3339 allows.
    if (text.length !== 24)
        return new Date(text.toUpperCase());
    const two = (at) => 10 * text.charCodeAt(at) + text.charCodeAt(at + 1) - 11 * 0x30;
    const [year, month] = [100 * two(0) + two(2), two(5)];
    // The leap days so far are those of the years from 0 up to, and without, this one.
    const until = month > 2 ? year + 1 : year;
    const leapDays = Math.ceil(until / 4) - Math.ceil(until / 100) + Math.ceil(until / 400);
    const days = 365 * year + leapDays + DAYS_BEFORE_MONTH[month] + two(8) - 1 - DAYS_BEFORE_1970;
    const seconds = ((24 * days + two(11)) * 60 + two(14)) * 60 + two(17);
    return new Date(1000 * seconds + 10 * two(20) + text.charCodeAt(22) - 0x30);
}
/** Deeper than a message may be, and more values than the largest can hold. */
const GIVE_UP_DEPTH$1 = 128;
const GIVE_UP_VALUES = 2 ** 23;
/**
 * Copies the objects on the way to each date and big integer, and never changes the caller's. What
 * JSON cannot carry is left as it is, for encode to refuse.
 */
function toWire(message, root) {
    const ancestors = [];
    let values = 0;
    let hasCycle = false;
    function convert(value, at) {
        if (at === undefined)
            return value;
        if (typeof value === 'bigint')
            return at.type && at.type !== 'date' ? `${value}` : value;
        if (typeof value !== 'object' || value === null)
            return value;
        if (at.type && at.type !== 'bigint' && tagOf(value) === 'Date') {
            // An invalid Date gives null, which a nullable field would let pass.
            return Date.prototype.toJSON.call(value) ?? 'Invalid Date';
        }
        hasCycle ||= ancestors.includes(value);
        const givesUp = hasCycle || ancestors.length === GIVE_UP_DEPTH$1 || values > GIVE_UP_VALUES;
        if (givesUp || whyNotData(value) !== undefined)
            return value;
        ancestors.push(value);
        const copy = Array.isArray(value) ? convertItems(value, at) : convertFields({ ...value }, at);
        ancestors.pop();
        return copy;
    }
    function convertItems(array, at) {
        const place = at.branchOf(array);
        values += array.length;
        if (place === undefined || values > GIVE_UP_VALUES)
            return array;
        return Array.from(array, (item, index) => convert(item, place.item(index)));
    }
    function convertFields(copy, at) {
        const place = at.branchOf(copy);
        if (place === undefined)
            return copy;
        for (const key of place.keys ?? Object.keys(copy)) {
            values++;
            if (Object.hasOwn(copy, key))
                copy[key] = convert(copy[key], place.field(key));
        }
        return copy;
    }
    return convert(message, root);
}

// What stands between the wire and a service's own values: dates and big integers, the schema
// library's parse, and upgrades. A contract that has none of these has no Conversion.
const MAX_PATHS = 100;
class Conversion {
    #binding;
    #file;
    #code;
    #places = new Map();
    /** Undefined if messages cross as they are. */
    static of(binding, file, code) {
        const conversion = new Conversion(binding, file, code);
        const isNeeded = conversion.#places.size + code.parsers.size + code.upgrades.size > 0;
        return isNeeded ? conversion : undefined;
    }
    constructor(binding, file, code) {
        [this.#binding, this.#file, this.#code] = [binding, file, code];
        const maps = JSON.parse(coreFor(binding).api.native_places(binding.slot));
        for (const [version, map] of maps) {
            if (map)
                this.#places.set(version ?? undefined, linkPlaces(map));
        }
    }
    /** The value with its dates and big integers as strings. */
    toWire(value) {
        if (this.#places.size === 0)
            return value;
        return toWire(value, this.#places.get(statedVersion(value, this.#file)));
    }
    /** Runs one of the wire's checks on a service's value. */
    check(value, check) {
        const result = check(this.toWire(value), this.#binding);
        if (result.ok || result.error.code !== 'UNSUPPORTED_VALUE' || this.#places.size === 0) {
            return result;
        }
        // With a wrong version or a wrong tag, a date has no place either. That is not its own fault.
        const { path } = result.error.issues[0];
        const lenient = check(toWire(value, anywhere()), this.#binding);
        if (lenient.ok || lenient.error.code === 'UNSUPPORTED_VALUE')
            return result;
        return lenient.error.issues.some((issue) => issue.path === path) ? result : lenient;
    }
    /** Encodes, and then refuses what the consumer's parse or upgrade would. */
    publish(value, encode, decode) {
        const encoded = this.check(value, encode);
        const { parsers, upgrades } = this.#code;
        if (!encoded.ok || !(parsers.has(encoded.version) || upgrades.has(encoded.version))) {
            return encoded;
        }
        const received = this.receive(decode(encoded.value, this.#binding));
        return received.ok ? encoded : received;
    }
    /** Takes over a result whose value nobody else holds. */
    receive(result) {
        if (!result.ok)
            return result;
        const { version } = result;
        let value = fromWire(result.value, this.#places.get(version));
        const parsed = this.#code.parsers.get(version)?.(value);
        if (parsed?.paths) {
            return this.#refuse(parsed.paths, 'parse', "is refused by the schema's own rules", parsed.cause);
        }
        if (parsed)
            value = parsed.value;
        const { upgrades } = this.#code;
        for (let upgrade = upgrades.get(version); upgrade; upgrade = upgrades.get(upgrade.to)) {
            try {
                value = upgrade.run(value);
            }
            catch (cause) {
                return this.#refuse([], 'upgrade', `cannot be upgraded to version ${upgrade.to}`, cause);
            }
            if (value === undefined || typeof value?.then === 'function') {
                Promise.resolve(value).catch(() => { });
                throw new TypeError(`The upgrade to version ${upgrade.to} must return the message at once.`);
            }
        }
        result.value = value;
        return result;
    }
    #refuse(paths, keyword, message, cause) {
        const { api, memory } = coreFor(this.#binding);
        // A library may make up a path, and Rust takes no lone surrogate.
        const wellFormed = (_, step) => typeof step === 'string' ? step.toWellFormed() : step;
        const listed = JSON.stringify(paths.length > 0 ? paths.slice(0, MAX_PATHS) : [[]], wellFormed);
        api.refuse_paths(this.#binding.slot, listed, keyword, message);
        const { explanation, details } = readRejection(memory, 'value');
        const error = new InvalidMessageError(explanation);
        setIssueDetails(error, details);
        Object.defineProperty(error, 'cause', { value: cause, writable: true, configurable: true });
        return { ok: false, error };
    }
}

/** Private to this copy of the package, as its WebAssembly instance is. */
const BINDING = Symbol('binding');
/** Shared, so that a contract defined through `import` also works through `require`. */
const FILE = Symbol.for('queue-contract.file');
const CODE = Symbol.for('queue-contract.code');
const dropped = new FinalizationRegistry((binding) => binding.core?.release(binding));
const fromOtherCopies = new WeakMap();
const MAX_REMEMBERED_WARNINGS = 1000;
const emitted = new Set();
/** Defines a contract. A mistake in it throws here, and not with the first message. */
const defineContract = ((definition) => {
    if (typeof definition !== 'object' || definition === null) {
        throw new ContractDefinitionError('A contract is defined by an object: { name, versions }');
    }
    return define(definition);
});
/**
 * Converts and compiles nothing: for our own contracts, so that importing the package is quick, and
 * for the prover, which compiles its own. `toJSON()` keeps the order in which options are given.
 */
function uncheckedContract({ name, versions, schema, ...options }) {
    const { versionField, ...last } = core_cjs.defaults;
    const file = deepFreeze({
        name,
        versionField,
        ...options,
        ...last,
        ...options,
        versions,
        schema,
    });
    return assemble(unbound(JSON.stringify(file), file), {}, []);
}
function bindingOf(contract) {
    return contract?.[BINDING] ?? adopt(contract);
}
function adopt(contract) {
    const file = contract?.[FILE];
    if (file === undefined) {
        throw new TypeError('The contract must be a built-in one, or come from defineContract()');
    }
    let binding = fromOtherCopies.get(contract);
    if (binding === undefined) {
        binding = unbound(file, JSON.parse(file));
        const code = contract[CODE];
        if (code)
            binding.conversion = Conversion.of(binding, binding.settings, code);
        fromOtherCopies.set(contract, binding);
        dropped.register(contract, binding);
    }
    return binding;
}
function define(definition, baseFormats) {
    const label = typeof definition.name === 'string' ? `Contract "${definition.name}"` : 'Contract';
    try {
        const { file, code, warnings: lost } = toContractFile(definition, baseFormats);
        // The settings are copied, since the caller may change their lists. The schemas are ours already.
        const { versions, schema, refs, ...settings } = file;
        const copied = deepFreeze(JSON.parse(JSON.stringify(settings)));
        const binding = unbound(JSON.stringify(file), { ...copied, versions, schema, refs });
        const warnings = [...new Set([...lost, ...compile(binding)])];
        binding.conversion = Conversion.of(binding, binding.settings, code);
        for (const warning of warnings)
            warnOnce(`${label}, ${warning}`);
        const { formats, parse } = definition;
        const upgrade = Object.fromEntries([...code.upgrades].map(([from, { run }]) => [from, run]));
        return assemble(binding, { formats, parse, upgrade }, warnings, code);
    }
    catch (error) {
        if (!(error instanceof ContractDefinitionError))
            throw error;
        throw new ContractDefinitionError(`${label}: ${error.message}`, error.cause ? { cause: error.cause } : {});
    }
}
function unbound(file, settings) {
    return { file, core: undefined, slot: 0, settings, conversion: undefined };
}
function deepFreeze(value) {
    if (typeof value === 'object' && value !== null)
        Object.values(value).forEach(deepFreeze);
    return Object.freeze(value);
}
function assemble(binding, inherited, warnings, code) {
    const file = binding.settings;
    const versions = Object.freeze(file.versions ?? {});
    function derive(changes) {
        if (typeof changes !== 'object' || changes === null) {
            throw new ContractDefinitionError('with() takes an object of the settings to change');
        }
        const definition = { ...file, formats: undefined, ...inherited, ...changes };
        if (changes.versions)
            definition.versions = { ...versions, ...changes.versions };
        if (changes.upgrade && typeof changes.upgrade === 'object') {
            definition.upgrade = { ...inherited.upgrade, ...changes.upgrade };
        }
        return define(definition, file.formats);
    }
    const contract = {
        name: file.name,
        versions,
        schema: file.schema,
        versionField: file.versionField,
        defaultVersion: file.defaultVersion,
        publishVersions: file.publishVersions ?? Object.freeze(Object.keys(versions).map(Number)),
        idempotencyKey: keyFields(file),
        subject: subjectField(file),
        auditFields: file.auditFields ?? Object.freeze([]),
        maxBytes: file.maxBytes,
        warnings: Object.freeze(warnings),
    };
    Object.defineProperties(contract, {
        with: { value: derive },
        toJSON: { value: () => JSON.parse(binding.file) },
        [BINDING]: { value: binding },
        [FILE]: { value: binding.file },
        [CODE]: { value: code },
    });
    dropped.register(contract, binding);
    return Object.freeze(contract);
}
function warnOnce(warning) {
    if (emitted.has(warning))
        return;
    if (emitted.size === MAX_REMEMBERED_WARNINGS)
        emitted.clear();
    emitted.add(warning);
    emitWarning('QUEUE_CONTRACT_UNENFORCED', warning, 'ContractWarning');
}

const id = { type: 'string', minLength: 1 };
const weeklyDigest = /* @__PURE__ */ uncheckedContract({
    name: 'weeklyDigest',
    versions: {
        1: {
            type: 'object',
            properties: { schema_version: { const: 1 }, job_id: id, customer_id: id, digest_ref: id },
            required: ['schema_version', 'job_id', 'customer_id', 'digest_ref'],
        },
    },
    idempotencyKey: ['customer_id', 'job_id'],
    subject: 'customer_id',
});
const userReminder = /* @__PURE__ */ uncheckedContract({
    name: 'userReminder',
    versions: {
        1: {
            type: 'object',
            properties: {
                schema_version: { const: 1 },
                reminder_id: id,
                user_id: id,
                template_id: id,
                event_id: id,
                attachment_ids: { type: 'array', items: { type: 'string', minLength: 1, maxLength: 256 } },
                template_version: { type: 'integer', minimum: 1 },
            },
            required: ['reminder_id', 'user_id', 'template_id', 'event_id'],
            additionalProperties: false,
        },
    },
    auditFields: ['reminder_id'],
    defaultVersion: 1,
    idempotencyKey: ['event_id'],
    subject: 'user_id',
});
/** Applies the wire rules alone. Our other modules use it for canonical bytes to hash or store. */
const anyJson = /* @__PURE__ */ uncheckedContract({
    name: 'JSON',
    schema: {},
    maxBytes: 16_777_216,
});
/** The same, with a name that says in an error that the fault is not the inner message's. */
const anyEnvelope = /* @__PURE__ */ uncheckedContract({
    name: 'envelope',
    schema: {},
    maxBytes: 16_777_216,
});

// The lists of keys that encoded objects have had. A list that comes often is declared to the module
// once, and from then on an object with those keys crosses as a number and its values.
/** Every table here is bounded, since keys may be data. */
const MAX_NODES = 16_384;
const MAX_LISTS = 2048;
const MAX_KEYS = 256;
const SIGHTINGS_TO_DECLARE = 8;
/** A full tree is given up after so many keys or lists that it had no room for. */
const MAX_MISSES = 8 * MAX_NODES;
/** Not too long, and written in JSON as it is. */
const PLAIN_KEY = /^[ !#-[\]-\ud7ff]{0,128}$/;
/** The list of keys that leads to this node. */
class KeyNode {
    constructor(key, parent, count, 
    /** Otherwise it lives only while its object is read. */
    isKept) {
        this.key = key;
        this.parent = parent;
        this.count = count;
        this.isKept = isKept;
        /** Of the list, once it is declared. */
        this.number = -1;
        this.sightings = 0;
        /** The child that was followed last. It nearly always is the next one too. */
        this.next = undefined;
        /** The first key of the last object that stood under this key. */
        this.inner = undefined;
        /** Made with the second child. */
        this.children = undefined;
    }
    keys() {
        const keys = [];
        for (let node = this; node.parent; node = node.parent)
            keys.push(node.key);
        return keys.reverse();
    }
}
class KeyTree {
    constructor() {
        this.root = new KeyNode('', undefined, 0, true);
        /** By number, in the form that the module takes. */
        this.declared = [];
        this.#nodes = 0;
        this.#misses = 0;
    }
    #nodes;
    #misses;
    get isOutdated() {
        return this.#misses > MAX_MISSES;
    }
    child(parent, key) {
        const { next } = parent;
        const child = (next?.key === key ? next : parent.children?.get(key)) ?? this.#add(parent, key);
        if (child.isKept)
            parent.next = child;
        return child;
    }
    /** Counts an object whose list has no number yet, and may give it one. */
    count(node) {
        if (++node.sightings < SIGHTINGS_TO_DECLARE || node === this.root)
            return;
        if (this.declared.length === MAX_LISTS)
            this.#misses++;
        else
            node.number = this.declared.push(node.keys().join('"')) - 1;
    }
    #add(parent, key) {
        const hasRoom = this.#nodes < MAX_NODES;
        if (!hasRoom)
            this.#misses++;
        const isKept = hasRoom && parent.isKept && parent.count < MAX_KEYS && PLAIN_KEY.test(key);
        const child = new KeyNode(key, parent, parent.count + 1, isKept);
        if (!isKept)
            return child;
        this.#nodes++;
        if (parent.next) {
            parent.children ??= new Map([[parent.next.key, parent.next]]);
            parent.children.set(key, child);
        }
        return child;
    }
}

// Reads a JavaScript value, each property once, into the cells of src/json/flat/mod.rs. It stops
// where JSON.stringify would change or drop something. All else is judged, and written, in Rust.
/** Safely past the highest size limit. Each word and each character stands for a byte at least. */
const GIVE_UP_SIZE = 16 * 1024 * 1024 + 1024;
/** Deeper than Rust accepts. It only has to end the recursion. */
const GIVE_UP_DEPTH = 128;
/** The most that one value takes: two cells. */
const VALUE_WORDS = 4;
/**
 * So many characters may stand before the cells, as in Rust. Up to here, copying them one by one
 * costs less than the call into Node that copies the rest of the text.
 */
const INLINE_UNITS = 80;
const FIRST_WORD = INLINE_UNITS / 2;
const MAX_KEPT_WORDS = 256 * 1024;
const STRING = 0;
const INTEGER = 1;
const NULL = 2;
const FALSE = 3;
const TRUE = 4;
const BREAK = 5;
const DOUBLE = 6;
const ARRAY = 7;
const OBJECT = 8;
const DECLARED = 9;
const { hasOwnProperty: hasOwn } = Object.prototype;
class Cells {
    constructor(wordCount) {
        this.words = new Int32Array(wordCount);
        this.units = new Uint16Array(this.words.buffer);
        this.doubles = new Float64Array(this.words.buffer);
        this.views = new Views(this.words);
    }
}
/** Taken while in use, since a getter may itself call encode. */
let idleCells;
let keyTree = new KeyTree();
/** Messages come in runs of a kind, so the last one says whether all text is likely to fit inline. */
let inlineRoom = INLINE_UNITS;
/**
 * One for each message: V8 stores a new string faster into a new object than into an old one. Its
 * members are not `#private`, which would make them too large to be inlined. Methods that read a
 * value return whether to go on.
 */
class FlatValue {
    constructor(value) {
        this.broken = undefined;
        this.at = FIRST_WORD;
        this.inlineUnits = 0;
        /** All other strings. Joining them and copying once is faster than reading their characters. */
        this.text = '';
        /** The characters of keys that are not in `text` yet. */
        this.heldKeys = 0;
        if (keyTree.isOutdated)
            keyTree = new KeyTree();
        this.tree = keyTree;
        this.cells = idleCells ?? new Cells(1024);
        idleCells = undefined;
        this.words = this.cells.words;
        this.lastSafe = this.words.length - VALUE_WORDS;
        this.value(value, this.tree.root, undefined);
    }
    /** Roughly a lower bound on the bytes of its JSON. */
    get size() {
        return this.at + this.text.length + this.heldKeys;
    }
    /** False if reading broke off. The module has then refused the value. */
    writeTo(core, slot) {
        const { declared } = this.tree;
        if (core.keyLists !== declared) {
            core.keyLists = declared;
            core.keyListCount = 0;
        }
        for (; core.keyListCount < declared.length; core.keyListCount++) {
            core.api.declare_keys(core.keyListCount, declared[core.keyListCount]);
        }
        core.memory.writeValue(this.cells.views.of(this.at), this.text);
        inlineRoom = this.inlineUnits + this.text.length < INLINE_UNITS ? INLINE_UNITS : 0;
        if (this.words.length <= MAX_KEPT_WORDS)
            idleCells = this.cells;
        if (this.broken === undefined)
            return true;
        core.api.refuse_unfinished(slot, this.broken.unsupported, this.broken.unwritten);
        return false;
    }
    /** `under` is the key under which the value stands, or under which its array does. */
    value(value, under, parent) {
        if (this.at > this.lastSafe && !this.makeRoom())
            return false;
        if (typeof value === 'string')
            return this.string(value);
        if (typeof value === 'number')
            return this.number(value);
        if (typeof value === 'boolean')
            return this.push(value ? TRUE : FALSE, 0);
        if (typeof value !== 'object')
            return this.stop(typeof value, 0);
        return value === null ? this.push(NULL, 0) : this.container(value, under, parent);
    }
    push(head, data) {
        const { words, at } = this;
        words[at] = head;
        words[at + 1] = data;
        this.at = at + 2;
        return true;
    }
    string(value) {
        const { length } = value;
        const start = this.inlineUnits;
        if (start + length >= inlineRoom)
            return this.joinedString(value);
        const { units } = this.cells;
        for (let index = 0; index < length; index++)
            units[start + index] = value.charCodeAt(index);
        this.inlineUnits = start + length;
        return this.push((length << 4) | STRING, start);
    }
    joinedString(value) {
        const start = this.text.length;
        if (start + value.length > GIVE_UP_SIZE)
            return this.stop(undefined, value.length + 2);
        this.text += value;
        return this.push((value.length << 4) | STRING, INLINE_UNITS + start);
    }
    number(value) {
        if ((value | 0) === value)
            return this.push(INTEGER, value);
        if (!Number.isFinite(value))
            return this.stop('number', 0);
        this.push(DOUBLE, 2);
        this.cells.doubles[this.at >> 1] = value;
        this.at += 2;
        return true;
    }
    container(container, under, parent) {
        for (let ancestor = parent; ancestor !== undefined; ancestor = ancestor.parent) {
            if (ancestor.container === container)
                return this.stop('cycle', 0);
        }
        const reason = whyNotData(container);
        const depth = parent === undefined ? 0 : parent.depth + 1;
        if (reason !== undefined || depth === GIVE_UP_DEPTH)
            return this.stop(reason, 0);
        const start = this.at;
        this.at = start + 2;
        const self = { container, depth, parent };
        const head = Array.isArray(container)
            ? this.array(container, under, self)
            : this.object(container, under, self);
        this.words[start] = head;
        this.words[start + 1] = (this.at - start) >> 1;
        return this.broken === undefined;
    }
    /** Returns the head of its cell, as `object` does. */
    array(array, under, self) {
        const { length } = array;
        let count = 0;
        while (count < length && this.value(array[count++], under, self))
            ;
        return (count << 4) | ARRAY;
    }
    object(object, under, self) {
        let node = this.tree.root;
        let expected = under.inner;
        // V8 reads a property faster inside for-in than by a key from Object.keys.
        for (const key in object) {
            if (!hasOwn.call(object, key))
                continue;
            const value = object[key];
            if (value === undefined)
                continue;
            node =
                expected !== undefined && expected.key === key ? expected : this.follow(node, key, under);
            expected = node.next;
            if (!this.value(value, node, self))
                break;
        }
        return node.number >= 0 ? (node.number << 4) | DECLARED : this.spellKeys(node);
    }
    follow(node, key, under) {
        // Of a longer key, this much is enough for Rust to give up at it.
        const child = this.tree.child(node, key.length > GIVE_UP_SIZE ? key.slice(0, GIVE_UP_SIZE) : key);
        if (child.isKept) {
            if (child.count === 1)
                under.inner = child;
        }
        else {
            this.heldKeys += child.key.length;
            this.stopIfTooLarge();
        }
        return child;
    }
    spellKeys(last) {
        this.tree.count(last);
        const end = this.at + 2 * last.count;
        this.grow(end);
        for (let node = last, at = end - 2; node.parent !== undefined; node = node.parent, at -= 2) {
            this.words[at] = (node.key.length << 4) | STRING;
            this.words[at + 1] = INLINE_UNITS + this.text.length;
            this.text += node.key;
            if (!node.isKept)
                this.heldKeys -= node.key.length;
        }
        this.at = end;
        this.stopIfTooLarge();
        return (last.count << 4) | OBJECT;
    }
    /** It takes effect at the next value, which is the only place where a break can stand. */
    stopIfTooLarge() {
        if (this.size > GIVE_UP_SIZE)
            this.lastSafe = -1;
    }
    makeRoom() {
        this.grow(this.at);
        return this.size <= GIVE_UP_SIZE || this.stop(undefined, 1);
    }
    /** So that a value fits at `position`. */
    grow(position) {
        if (position + VALUE_WORDS <= this.words.length)
            return;
        this.cells = new Cells(2 * (position + VALUE_WORDS));
        this.cells.words.set(this.words);
        this.words = this.cells.words;
        this.lastSafe = Math.min(this.words.length - VALUE_WORDS, GIVE_UP_SIZE);
    }
    stop(unsupported, unwritten) {
        this.broken = { unsupported, unwritten };
        this.push(BREAK, 0);
        return false;
    }
}

// The two calls and their variants: JavaScript values in and out, around one call into Rust.
const UNVERSIONED = -1;
const REFUSED = -2;
/** Up to this size, copying a body costs less than asking whether to. */
const ALWAYS_COPIED = 1024;
/**
 * WebAssembly memory never shrinks, so an instance that has refused a larger value is replaced. A
 * body is copied in only if it is within the limit, and then needs no more room than a good one.
 */
const MAX_REFUSED_BYTES = 1024 * 1024;
function encodeForPublish(value, contract = weeklyDigest) {
    return unwrap(tryEncodeForPublish(value, contract));
}
function decodeForConsume(body, contract = weeklyDigest) {
    return unwrap(decode(body, contract, true));
}
function checkValue(value, contract = weeklyDigest) {
    if (value === undefined)
        return decodeForConsume(value, contract);
    const binding = bindingOf(contract);
    const { conversion } = binding;
    if (conversion === undefined)
        return unwrap(consumeValue(value, binding));
    return unwrap(conversion.receive(conversion.check(value, consumeValue)));
}
function tryEncodeForPublish(value, contract = weeklyDigest) {
    const binding = bindingOf(contract);
    return binding.conversion === undefined
        ? publish(value, binding)
        : binding.conversion.publish(value, publish, consumeBody);
}
function tryDecodeForConsume(body, contract = weeklyDigest) {
    return decode(body, contract, false);
}
function decode(body, contract, withStack) {
    const binding = bindingOf(contract);
    const result = consumeBody(body, binding, withStack);
    return binding.conversion === undefined ? result : binding.conversion.receive(result);
}
function unwrap(result) {
    if (result.ok)
        return result.value;
    throw result.error;
}
function toBytes(body) {
    const bytes = viewOf(body);
    if (bytes)
        return bytes;
    const cure = 'If the queue has parsed the JSON already, call checkValue.';
    throw new TypeError(`The body must be a Uint8Array, an ArrayBuffer or a string, not ${tagOf(body)}. ${cure}`);
}
/** Decode without the contract's conversion: the message as it was sent. */
function consumeBody(body, binding, withStack = true) {
    const source = typeof body === 'string' || body instanceof Uint8Array ? body : toBytes(body);
    const length = typeof source === 'string' ? utf8Length(source) : source.length;
    const core = coreFor(binding);
    try {
        // Rust checks the size in any case. Asking first keeps a huge body from being copied.
        if (length > ALWAYS_COPIED && core.raw.admit(binding.slot, length) === REFUSED) {
            return refusal(core, 'body', withStack);
        }
        core.memory.writeBody(source, length);
        const version = core.consume(binding.slot, length);
        if (version === REFUSED)
            return refusal(core, 'body', withStack);
        return accepted(core.builder.build(), version);
    }
    catch (error) {
        discardCore();
        throw error;
    }
}
/** Reads the whole value first, and only then enters the module. So does `publish`. */
function consumeValue(value, binding) {
    const flat = new FlatValue(value);
    const core = coreFor(binding);
    try {
        const length = flat.writeTo(core, binding.slot)
            ? core.raw.value_to_body(binding.slot)
            : REFUSED;
        const version = length === REFUSED ? REFUSED : core.consume(binding.slot, length);
        if (version === REFUSED)
            return valueRefusal(core, flat);
        return accepted(core.builder.build(), version);
    }
    catch (error) {
        discardCore();
        throw error;
    }
}
function publish(value, binding) {
    const flat = new FlatValue(value);
    const core = coreFor(binding);
    try {
        const version = flat.writeTo(core, binding.slot) ? core.publish(binding.slot) : REFUSED;
        if (version === REFUSED)
            return valueRefusal(core, flat);
        return accepted(core.memory.copyOutput(), version);
    }
    catch (error) {
        discardCore();
        throw error;
    }
}
function accepted(value, version) {
    return { ok: true, value, version: version === UNVERSIONED ? undefined : version };
}
function refusal(core, source, withStack = true) {
    const { explanation, details } = readRejection(core.memory, source);
    const error = withStack ? new InvalidMessageError(explanation) : withoutStack(explanation);
    setIssueDetails(error, details);
    return { ok: false, error };
}
/** A string that was too long to be written has taken room too. */
function valueRefusal(core, flat) {
    const result = refusal(core, 'value');
    if (Math.max(flat.size, core.memory.messageLength) > MAX_REFUSED_BYTES)
        discardCore();
    return result;
}
function withoutStack(explanation) {
    const limit = Error.stackTraceLimit;
    // Assigning would throw where Error is frozen.
    Reflect.set(Error, 'stackTraceLimit', 0);
    try {
        return new InvalidMessageError(explanation);
    }
    finally {
        Reflect.set(Error, 'stackTraceLimit', limit);
    }
}

const NAMES = ['sns', 'eventbridge', 'cloudevents', 'nestjs'];
const NEWLINE = 0x0a;
/**
 * Takes a message out of its envelope.
 * @throws {InvalidMessageError} if the envelope is broken, or larger than 16 MiB.
 */
function unwrapEnvelope(body, envelope) {
    const layers = checkEnvelope(envelope);
    const bytes = bytesOf(body);
    if (!bytes)
        throw new TypeError('The body must be a Uint8Array, an ArrayBuffer or a string.');
    return layers.reduce(open, { body: bytes, type: undefined, id: undefined });
}
/** Returns its layers, or throws a TypeError. */
function checkEnvelope(envelope) {
    const layers = [envelope].flat();
    for (const layer of layers.filter((layer) => !NAMES.includes(layer))) {
        if (typeof layer !== 'object' || layer?.payload === undefined) {
            throw new TypeError(`envelope must be one of '${NAMES.join("', '")}', { payload, type?, id? }, or a list of these.`);
        }
        const { payload, type, id, ...rest } = layer;
        refuseUnknown(rest, 'envelope');
        for (const [name, pointer] of Object.entries({ payload, type, id })) {
            if (pointer === undefined || (pointer === '' && name === 'payload'))
                continue;
            if (typeof pointer !== 'string' || !pointer.startsWith('/') || !pointer.isWellFormed()) {
                throw new TypeError(`envelope.${name} must be a JSON Pointer, such as '/data'.`);
            }
        }
    }
    return layers;
}
function open(outer, layer) {
    // The scanner has the words for a body that is too large or no JSON, and throws them.
    const refuseAsJson = () => decodeForConsume(outer.body, anyEnvelope);
    if (outer.body.length > anyEnvelope.maxBytes)
        refuseAsJson();
    const answer = callCore(layer, outer.body);
    const end = answer.indexOf(NEWLINE);
    const { type, id, fault } = JSON.parse(new TextDecoder().decode(answer.subarray(0, end)));
    if (fault?.length === 0)
        refuseAsJson();
    if (fault)
        throw invalid(layer, ...fault);
    const body = bytesOf(answer.subarray(end + 1));
    return { body, type: type ?? outer.type, id: id ?? outer.id };
}
function callCore(layer, bytes) {
    const { api } = coreFor(bindingOf(anyEnvelope));
    try {
        return api.open_envelope(JSON.stringify(layer), bytes);
    }
    catch (error) {
        discardCore();
        throw error;
    }
}
function invalid(layer, path = '', message = 'cannot be read') {
    const name = typeof layer === 'string' ? `${layer} envelope` : 'envelope';
    const error = new InvalidMessageError({
        code: 'INVALID_ENVELOPE',
        message: `${name}: ${path || 'the message'} ${message}`,
        issues: [{ path, keyword: 'envelope', message }],
        hint: 'The message may have come without this envelope, or in another one.',
    });
    // The path is the envelope's own pointer, and holds nothing of the message.
    setIssueDetails(error, [{ maskedPath: path }]);
    return error;
}

// Tries a contract on live traffic, and refuses nothing.
const MAX_KINDS = 1000;
const OTHER = { code: 'OTHER', path: '', keyword: '' };
/** Counts what a contract would refuse, so that it can be tried before it is enforced. */
function observeContract(contract, options) {
    optionalObject(options, 'options', '{ onFinding }');
    const { onFinding, side = 'consume', ...rest } = options ?? {};
    refuseUnknown(rest, 'observeContract');
    optionalFunction(onFinding, 'onFinding');
    if (side !== 'consume' && side !== 'publish') {
        throw new TypeError("side must be 'consume' or 'publish'.");
    }
    // Throws now for what is no contract, since observe() cannot.
    bindingOf(contract);
    const findings = new Map();
    let [seen, refused, hasWarned] = [0, 0, false];
    function check(bodyOrValue) {
        const body = bytesOf(bodyOrValue);
        if (body)
            decodeForConsume(body, contract);
        else if (side === 'publish')
            encodeForPublish(bodyOrValue, contract);
        else
            checkValue(bodyOrValue, contract);
    }
    function count(kinds) {
        const counted = new Set();
        for (const found of kinds) {
            const kind = findings.size < MAX_KINDS || findings.has(JSON.stringify(found)) ? found : OTHER;
            const name = JSON.stringify(kind);
            if (counted.has(name))
                continue;
            counted.add(name);
            const finding = Object.freeze({ ...kind, count: (findings.get(name)?.count ?? 0) + 1 });
            findings.set(name, finding);
            void notify(finding);
        }
    }
    async function notify(finding) {
        try {
            await onFinding?.(finding);
        }
        catch {
            if (!hasWarned)
                emitWarning('FINDING_HOOK_FAILED', 'onFinding threw. Counting goes on.');
            hasWarned = true;
        }
    }
    return {
        observe(bodyOrValue) {
            seen++;
            try {
                check(bodyOrValue);
            }
            catch (error) {
                refused++;
                count(kindsOf(error));
            }
        },
        report() {
            return { seen, refused, findings: [...findings.values()].sort((a, b) => b.count - a.count) };
        },
    };
}
function kindsOf(error) {
    if (!(error instanceof InvalidMessageError)) {
        return [{ code: 'CHECK_FAILED', path: '', keyword: '' }];
    }
    return issueDetails(error).map(({ maskedPath }, position) => ({
        code: error.code,
        path: maskedPath.replace(/\/\d+(?=\/|$)/g, '/*'),
        keyword: error.issues[position].keyword,
    }));
}

Object.defineProperty(exports, "boundary_wasm_core$defaults", {
    enumerable: true,
    get: function () { return core_cjs.defaults; }
});
exports.boundary_body$bytesOf = bytesOf;
exports.boundary_body$viewOf = viewOf;
exports.boundary_codec_build_value$ValueBuilder = ValueBuilder;
exports.boundary_codec_calls$checkValue = checkValue;
exports.boundary_codec_calls$consumeBody = consumeBody;
exports.boundary_codec_calls$decodeForConsume = decodeForConsume;
exports.boundary_codec_calls$encodeForPublish = encodeForPublish;
exports.boundary_codec_calls$tryDecodeForConsume = tryDecodeForConsume;
exports.boundary_codec_calls$tryEncodeForPublish = tryEncodeForPublish;
exports.boundary_codec_flatten_value$FlatValue = FlatValue;
exports.boundary_codec_generated_code$LONGEST_SPELLED = LONGEST_SPELLED;
exports.boundary_codec_generated_code$generate = generate;
exports.boundary_codec_generated_code$spellers = spellers;
exports.boundary_codec_key_tree$KeyNode = KeyNode;
exports.boundary_codec_key_tree$KeyTree = KeyTree;
exports.boundary_codec_read_rejection$readRejection = readRejection;
exports.boundary_contract_built_in$anyEnvelope = anyEnvelope;
exports.boundary_contract_built_in$anyJson = anyJson;
exports.boundary_contract_built_in$userReminder = userReminder;
exports.boundary_contract_built_in$weeklyDigest = weeklyDigest;
exports.boundary_contract_contract$bindingOf = bindingOf;
exports.boundary_contract_contract$defineContract = defineContract;
exports.boundary_contract_contract$uncheckedContract = uncheckedContract;
exports.boundary_contract_contract_file$MAX_MESSAGE_BYTES = MAX_MESSAGE_BYTES;
exports.boundary_contract_contract_file$toContractFile = toContractFile;
exports.boundary_contract_conversion$Conversion = Conversion;
exports.boundary_contract_fields$inEachVersion = inEachVersion;
exports.boundary_contract_fields$keyFields = keyFields;
exports.boundary_contract_fields$readField = readField;
exports.boundary_contract_fields$statedVersion = statedVersion;
exports.boundary_contract_fields$subjectField = subjectField;
exports.boundary_contract_libraries_arktype$exportArkType = exportArkType;
exports.boundary_contract_libraries_library$ASYNCHRONOUS = ASYNCHRONOUS;
exports.boundary_contract_libraries_library$TARGET = TARGET;
exports.boundary_contract_libraries_library$fault = fault;
exports.boundary_contract_libraries_library$loosen = loosen;
exports.boundary_contract_libraries_library$mark = mark;
exports.boundary_contract_libraries_library$pathsOf = pathsOf;
exports.boundary_contract_libraries_library$standardParser = standardParser;
exports.boundary_contract_libraries_library$takeMarks = takeMarks;
exports.boundary_contract_libraries_library$unexportable = unexportable;
exports.boundary_contract_libraries_valibot$exportValibot = exportValibot;
exports.boundary_contract_libraries_zod$exportZod = exportZod;
exports.boundary_contract_libraries_zod$zodParser = zodParser;
exports.boundary_contract_libraries_zod3$exportZod3 = exportZod3;
exports.boundary_contract_libraries_zod3$isZod3 = isZod3;
exports.boundary_contract_native_values$Place = Place;
exports.boundary_contract_native_values$anywhere = anywhere;
exports.boundary_contract_native_values$fromWire = fromWire;
exports.boundary_contract_native_values$linkPlaces = linkPlaces;
exports.boundary_contract_native_values$toWire = toWire;
exports.boundary_contract_plain_schema$NATIVE_TYPE = NATIVE_TYPE;
exports.boundary_contract_plain_schema$child = child;
exports.boundary_contract_plain_schema$copySchema = copySchema;
exports.boundary_contract_plain_schema$lostFlags = lostFlags;
exports.boundary_contract_plain_schema$nativeSchema = nativeSchema;
exports.boundary_contract_plain_schema$subschemas = subschemas;
exports.boundary_contract_plain_schema$vendorOf = vendorOf;
exports.boundary_contract_standard_schema$UNEXPORTED = UNEXPORTED;
exports.boundary_contract_standard_schema$toJsonSchema = toJsonSchema;
exports.boundary_contract_standard_schema$uncheckedFormats = uncheckedFormats;
exports.boundary_envelope$checkEnvelope = checkEnvelope;
exports.boundary_envelope$unwrapEnvelope = unwrapEnvelope;
exports.boundary_errors$ContractDefinitionError = ContractDefinitionError;
exports.boundary_errors$InvalidMessageError = InvalidMessageError;
exports.boundary_errors$issueDetails = issueDetails;
exports.boundary_errors$setIssueDetails = setIssueDetails;
exports.boundary_observe$observeContract = observeContract;
exports.boundary_plain_data$tagOf = tagOf;
exports.boundary_plain_data$whyNotData = whyNotData;
exports.boundary_wasm_core$Core = Core;
exports.boundary_wasm_core$compile = compile;
exports.boundary_wasm_core$coreFor = coreFor;
exports.boundary_wasm_core$discardCore = discardCore;
exports.boundary_wasm_memory$Memory = Memory;
exports.boundary_wasm_memory$Views = Views;
exports.boundary_wasm_text$allocate = allocate;
exports.boundary_wasm_text$restoreLoneSurrogates = restoreLoneSurrogates;
exports.boundary_wasm_text$textAccess = textAccess;
exports.boundary_wasm_text$utf8Length = utf8Length;
exports.boundary_wasm_text$utf8Of = utf8Of;
exports.brand$shareAcrossCopies = shareAcrossCopies;
exports.clock$LONGEST_TIMER_MS = LONGEST_TIMER_MS;
exports.clock$sleep = sleep;
exports.clock$systemClock = systemClock;
exports.index$ContractDefinitionError = ContractDefinitionError;
exports.index$InvalidMessageError = InvalidMessageError;
exports.index$MAX_MESSAGE_BYTES = MAX_MESSAGE_BYTES;
exports.index$checkValue = checkValue;
exports.index$decodeForConsume = decodeForConsume;
exports.index$defineContract = defineContract;
exports.index$encodeForPublish = encodeForPublish;
exports.index$observeContract = observeContract;
exports.index$tryDecodeForConsume = tryDecodeForConsume;
exports.index$tryEncodeForPublish = tryEncodeForPublish;
exports.index$unwrapEnvelope = unwrapEnvelope;
exports.index$userReminder = userReminder;
exports.index$weeklyDigest = weeklyDigest;
exports.options$checkName = checkName;
exports.options$optionalFunction = optionalFunction;
exports.options$optionalObject = optionalObject;
exports.options$refuseUnknown = refuseUnknown;
exports.options$spanMs = spanMs;
exports.options$warnOfFunctions = warnOfFunctions;
exports.options$warnOfType = warnOfType;
exports.options$warnOfUnknown = warnOfUnknown;
exports.options$wholeNumber = wholeNumber;
exports.warnings$emitWarning = emitWarning;
