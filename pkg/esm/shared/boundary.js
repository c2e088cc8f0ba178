import { instantiate, defaults } from '#core';

/**
 * Emits a process warning, which users can filter by `type` and `code`. Where there is no
 * `process`, as in a browser, it writes to the console instead.
 */
function emitWarning(code, text, type = 'QueueContractWarning') {
    if (typeof globalThis.process?.emitWarning === 'function')
        process.emitWarning(text, { type, code });
    else
        console.warn(`[${code}] ${type}: ${text}`);
}

/**
 * Makes `instanceof` work across copies of this package, as when one process loads both the ESM and
 * the CJS build. Subclasses keep the ordinary prototype test. If `type` is an error class, its
 * `name` is set to `shownName`.
 */
function shareAcrossCopies(type, name, shownName = name) {
    if (type.prototype instanceof Error) {
        // Where Error.prototype is frozen, assigning `name` throws unless the class has its own `name`.
        const nameProperty = { value: shownName, writable: true, configurable: true };
        Object.defineProperty(type.prototype, 'name', nameProperty);
    }
    const brand = addBrand(type, name);
    Object.defineProperty(type, Symbol.hasInstance, {
        value(candidate) {
            if (this !== type)
                return Function.prototype[Symbol.hasInstance].call(this, candidate);
            return typeof candidate === 'object' && candidate !== null && brand in candidate;
        },
    });
}
/** Makes instances of `type` count as instances of the shared class with this name. */
function addBrand(type, name) {
    const brand = Symbol.for(`queue-contract.${name}`);
    Object.defineProperty(type.prototype, brand, { value: true });
    return brand;
}

/**
 * The error for a message that breaks its contract. Retrying cannot help. The error holds no value
 * from the message, so it is safe to log.
 */
class InvalidMessageError extends Error {
    constructor(explanation) {
        super(explanation.message);
        // A rest pattern would be shorter, but would take a tenth of the time spent on a refusal.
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
/**
 * A contract's option is unknown, or has the wrong type. It is a TypeError, as for any other call,
 * and also counts as a ContractDefinitionError, since the option may have come from a file.
 */
class ContractOptionError extends TypeError {
}
addBrand(ContractOptionError, 'ContractDefinitionError');
/** A schema or an upgrade returned a promise. This is a bug in the program, not in the message. */
class AsynchronousSchemaError extends TypeError {
}
shareAcrossCopies(AsynchronousSchemaError, 'AsynchronousSchemaError', 'TypeError');
/**
 * Details are stored under a symbol. With a WeakMap, garbage collection takes a quarter of the time
 * spent on a refusal.
 */
const DETAILS = Symbol('details');
function setIssueDetails(error, list) {
    Object.defineProperty(error, DETAILS, { value: list });
}
/**
 * Returns a detail for each of the error's issues. If the error has no stored details, as when a
 * user constructed it, every key in its paths is masked.
 */
function issueDetails(error) {
    return (error[DETAILS] ??
        error.issues.map(({ path }) => ({ maskedPath: path.replace(/[^/]+/g, '*') })));
}

// Generates specialised functions where no general function is as fast. If the runtime forbids `new
// Function`, encode and decode fall back to general code, with the same results.
const LONGEST_SPELLED = 32;
let canGenerateCode = true;
function generate(parameters, body) {
    if (!canGenerateCode)
        return undefined;
    try {
        // V8 shares one compiled function among equal texts, and then optimises it for none of its uses.
        // Another instance or copy of the core would otherwise build the same records 40% slower.
        return new Function(parameters, `${body}\n// ${Math.random()}`);
    }
    catch {
        canGenerateCode = false;
        return undefined;
    }
}
/**
 * Functions that build a string from ASCII bytes in memory, indexed by the string's length. Each
 * function is generated on its first call.
 */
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

// How to make the objects and arrays that JSON.parse would, without V8's slow paths.
/**
 * The highest integer key that is simply assigned. For a higher key, such as "1023", V8 would
 * allocate an array of that length.
 */
const HIGHEST_DENSE_INDEX = 32;
const RESERVED = [...Object.getOwnPropertyNames(Object.prototype), 'prototype'];
/** Use this in place of an array literal, for the reason given at `plainObjectCode`. */
const listOf = (...items) => items;
/**
 * Returns the source of an expression that makes an object from `keys` and the expressions in
 * `values`, and a prelude that must precede it. An object literal would be faster at first. But
 * once a large message has survived a garbage collection, V8 allocates all objects of that literal
 * in the old generation, which halves the speed.
 */
function plainObjectCode(keys, values) {
    const stores = keys.map((key, at) => `this[${JSON.stringify(key)}]=value${at}`);
    const parameters = keys.map((_, at) => `value${at}`);
    return {
        prelude: `const Plain=function(${parameters}){${stores.join(';')}};Plain.prototype=Object.prototype;`,
        object: `new Plain(${values})`,
    };
}
/**
 * Whether a key is a name such as `__proto__`. Assigning such a key would run a setter, or fail
 * where Object.prototype is frozen.
 */
function isReserved(key) {
    return key in Object.prototype || key === 'prototype';
}
function hasReserved(object) {
    return RESERVED.some((key) => Object.hasOwn(object, key));
}
function isIndexAbove(highest, key) {
    return key.length <= '4294967295'.length && key.charCodeAt(0) <= 0x39 && Number(key) > highest;
}
/** Whether a key can be set by plain assignment, with no special handling. */
function isOrdinaryKey(key) {
    return !isIndexAbove(HIGHEST_DENSE_INDEX, key) && !isReserved(key);
}

// The scanner's tokens, which src/json/tape.rs defines. Each token is four 32-bit words. The first
// word holds its kind and, for an object, the slot of its shape. A shape is a list of keys that the
// scanner has learned.
const TOKEN_WORDS = 4;
/** A key token of this kind marks a member that is to be left out. */
const NULL$1 = 0;
const INTEGER$1 = 3;
const DECIMAL = 4;
const ASCII = 5;
const ARRAY$1 = 8;
const OBJECT$1 = 9;

// Generates the code that builds the objects of one shape. That code calls a `ValueBuilder`.
/**
 * Generates a constructor for one shape, which is several times faster than adding the keys one by
 * one. For each member, the code first tries the kind of value that the member had when the shape
 * was learned. Keys are escaped as JSON strings, so a message cannot inject code.
 */
function constructorFor(members, usesSpellers) {
    const kept = members.flatMap(({ key }, index) => (key === undefined ? [] : [{ key, index }]));
    if (kept.some(({ key }) => isReserved(key)))
        return undefined;
    const reads = members.slice(0, (kept.at(-1)?.index ?? -1) + 1).map(({ key, kind }, index) => {
        const skip = `at=builder.after(at)+${TOKEN_WORDS};`;
        if (key === undefined)
            return skip;
        const usual = usualRead(kind, usesSpellers);
        const any = `{var value${index}=builder.read(at);${skip}}`;
        return usual
            ? `if(${usual.if}){value${index}=${usual.value};at+=${2 * TOKEN_WORDS}}else${any}`
            : any;
    });
    const values = kept.map(({ index }) => `value${index}`);
    const keys = kept.map(({ key }) => key);
    const literal = `{${keys.map((key, index) => `${JSON.stringify(key)}:${values[index]}`)}}`;
    const { prelude, object } = usesSpellers || !keys.every(isOrdinaryKey)
        ? { prelude: '', object: literal }
        : plainObjectCode(keys, values);
    const body = `${prelude}
    return (builder,at)=>{
      const {words,view}=builder.memory;at+=${2 * TOKEN_WORDS};${reads.join('')}
      return ${object}}`;
    return generate('spellers', body)?.(spellers);
}
function usualRead(kind, usesSpellers) {
    if (kind === INTEGER$1 || kind === DECIMAL) {
        return {
            if: `words[at]===${INTEGER$1}||words[at]===${DECIMAL}`,
            value: 'builder.readNumber(at)',
        };
    }
    if (kind !== ASCII)
        return undefined;
    if (!usesSpellers)
        return { if: `words[at]===${ASCII}`, value: 'builder.readAscii(at)' };
    return {
        if: `words[at]===${ASCII}&&words[at+3]<=${LONGEST_SPELLED}`,
        value: 'spellers[words[at+3]](view,builder.message+words[at+2])',
    };
}

/**
 * Text is copied out of WebAssembly memory in windows of this many characters, and short strings
 * are slices of a window. A slice keeps its window alive, so the window's size limits how much
 * memory a retained id can hold on to.
 */
const WINDOW = 1024;
/**
 * In a message of up to this many bytes, building the strings with `spellers` costs less than one
 * call into Node.
 */
const SHORT_MESSAGE = 160;
const LITERALS = [null, false, true];
/** From this many keys on, V8 keeps an object as a hash table. */
const TABLE_KEYS = 128;
/** For an object with fewer keys than this, calling JSON.parse costs more than it saves. */
const FEWEST_PARSED_KEYS = 6;
/** How many bits of a key's fingerprint make up its index in `recentKeys`. */
const RECENT_KEY_BITS = 12;
const LONGEST_RECENT_KEY = 64;
const CLOSING_BRACE = 0x7d;
/**
 * The template for arrays of two numbers, such as coordinates, which come by the thousand. They are
 * made by copying the template, because V8 never allocates a copy in the old generation.
 */
const NUMBER_PAIR = [0.5, 0.5];
const HIGHEST_INDEX = 2 ** 32 - 2;
/**
 * Each WebAssembly instance has one builder. The members are not `#private`, because that would
 * make the methods too large for V8 to inline into the generated constructors.
 */
class ValueBuilder {
    constructor(memory) {
        this.memory = memory;
        /**
         * Whether the last message had a key such as `__proto__`. Each schema library treats such keys in
         * its own way, so the library must then be run.
         */
        this.hasReservedKey = false;
        /** The constructors by shape slot. They are dropped when Rust clears its table of shapes. */
        this.constructors = [];
        this.rootConstructors = [];
        /** A cache of ordinary keys. V8 has already interned these strings, so they are faster to use. */
        this.recentKeys = new Array(1 << RECENT_KEY_BITS).fill('');
        this.parsedCount = 0;
        this.generation = 0;
        this.message = 0;
        this.isShort = false;
        /** The current window of the message's bytes. */
        this.ascii = '';
        this.asciiStart = 0;
        this.asciiEnd = 0;
        /** The current window of the strings that Rust has converted to UTF-16. */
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
        this.hasReservedKey = false;
        const root = memory.tokens >>> 2;
        const slot = memory.words[root] >> 16;
        const value = slot > 0
            ? (this.rootConstructors[slot] ?? this.learnShape(root, true))(this, root)
            : this.read(root);
        this.ascii = this.text = '';
        return value;
    }
    forgetShapes() {
        this.generation = this.memory.shapeGeneration;
        this.constructors = [];
        this.rootConstructors = [];
    }
    read(at) {
        return this.memory.words[at] === ASCII ? this.readAscii(at) : this.readOther(at);
    }
    /** Returns the position of the token that follows the whole value at `at`. */
    after(at) {
        const { words } = this.memory;
        return at + (words[at] >= ARRAY$1 ? TOKEN_WORDS * words[at + 3] : TOKEN_WORDS);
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
            return head < 0 ? this.readNative(at) : LITERALS[head];
        if (head < ASCII)
            return this.readNumber(at);
        if (head > OBJECT$1)
            return (this.constructors[head >>> 16] ?? this.learnShape(at, false))(this, at);
        if (head === ARRAY$1)
            return this.readArray(at + TOKEN_WORDS, words[at + 2]);
        return head === OBJECT$1 ? this.readObject(at) : this.readText(at);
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
    readNative(at) {
        const { words, doubles, text } = this.memory;
        if ((words[at] & 0xffff) === DECIMAL)
            return new Date(doubles[(at >> 1) + 1]);
        const start = this.message + words[at + 2];
        return BigInt(text.latin1Slice(start, start + words[at + 3]));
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
        // Short arrays are made at their exact size, since a first push allocates room for 17 elements.
        if (count === 0)
            return listOf();
        if (count === 1)
            return listOf(this.read(first));
        if (this.isNumber(first) && this.areNumbers(first, count))
            return this.readNumbers(first, count);
        const second = this.after(first);
        if (count === 2)
            return listOf(this.read(first), this.read(second));
        if (count === 3)
            return listOf(this.read(first), this.read(second), this.read(this.after(second)));
        const array = listOf();
        for (let at = first; array.length < count; at = this.after(at))
            array.push(this.read(at));
        return array;
    }
    isNumber(at) {
        const head = this.memory.words[at];
        return head === INTEGER$1 || head === DECIMAL;
    }
    areNumbers(first, count) {
        let index = 1;
        while (index < count && this.isNumber(first + TOKEN_WORDS * index))
            index++;
        return index === count;
    }
    /** Builds an array of numbers in a way that lets V8 store them unboxed. */
    readNumbers(first, count) {
        const { doubles } = this.memory;
        const start = (first >> 1) + 1;
        const array = count === 2 ? NUMBER_PAIR.slice() : new Array(count);
        for (let index = 0; index < count; index++)
            array[index] = doubles[start + 2 * index];
        return array;
    }
    /** Builds an object that has no generated constructor. */
    readObject(at) {
        const first = at + TOKEN_WORDS;
        const count = this.memory.words[at + 2];
        if (count >= TABLE_KEYS)
            return this.readTable(first, count);
        const mayParse = count >= FEWEST_PARSED_KEYS && this.isFlatWithNewKeys(at, count);
        return mayParse ? this.parseFlatObject(at, count) : this.readMembers(first, count);
    }
    /**
     * Whether an object is flat, and its first or last key is not in `recentKeys`. Flat means that it
     * holds only ASCII scalars, and that Rust has marked none of them.
     */
    isFlatWithNewKeys(object, count) {
        const { words } = this.memory;
        const first = object + TOKEN_WORDS;
        const lastKey = first + 2 * TOKEN_WORDS * (count - 1);
        for (let key = first; key <= lastKey; key += 2 * TOKEN_WORDS) {
            if ((words[key] & 0xffff) !== ASCII || words[key + TOKEN_WORDS] >>> 0 > ASCII)
                return false;
        }
        return this.recentKey(first) === undefined || this.recentKey(lastKey) === undefined;
    }
    /**
     * Builds a flat object with JSON.parse, which creates new keys, such as ids, twice as fast as
     * JavaScript code can. Rust has already validated the text.
     */
    parseFlatObject(object, count) {
        const { words, bytes, text } = this.memory;
        const last = object + 2 * TOKEN_WORDS * count;
        const from = words[last] === ASCII ? words[last + 2] + words[last + 3] : words[last + 1];
        const end = bytes.indexOf(CLOSING_BRACE, this.message + from) + 1;
        const parsed = JSON.parse(text.latin1Slice(this.message + words[object + 1], end));
        this.hasReservedKey ||= hasReserved(parsed);
        // Cache one of the keys. If the keys do repeat, later objects will then skip JSON.parse.
        const sample = object + TOKEN_WORDS + 2 * TOKEN_WORDS * (this.parsedCount++ % count);
        this.rememberKey(sample, this.decodeKey(sample));
        return parsed;
    }
    /**
     * Builds an object with many keys. It starts without a prototype, so that V8 makes it a hash
     * table from the start and no inherited setter can run.
     */
    readTable(first, count) {
        const table = Object.create(null);
        let isSparse = false;
        for (let index = 0, at = first; index < count; index++, at = this.after(at + TOKEN_WORDS)) {
            if ((this.memory.words[at] & 0xffff) === NULL$1)
                continue;
            const key = this.readKey(at);
            if (!isSparse)
                isSparse = makeSparseFor(key, table, count);
            table[key] = this.read(at + TOKEN_WORDS);
        }
        this.hasReservedKey ||= hasReserved(table);
        return Object.setPrototypeOf(table, Object.prototype);
    }
    readMembers(first, count) {
        const object = {};
        let isSparse = false;
        for (let index = 0, at = first; index < count; index++, at = this.after(at + TOKEN_WORDS)) {
            if ((this.memory.words[at] & 0xffff) === NULL$1)
                continue;
            const recent = this.recentKey(at);
            const key = recent ?? this.readKey(at);
            const value = this.read(at + TOKEN_WORDS);
            if (recent !== undefined || this.rememberKey(at, key))
                object[key] = value;
            else if (isReserved(key))
                this.addReserved(object, key, value);
            else {
                if (!isSparse)
                    isSparse = makeSparseFor(key, object, count);
                object[key] = value;
            }
        }
        return object;
    }
    recentKey(at) {
        const { words, bytes } = this.memory;
        const key = this.recentKeys[words[at] >>> (32 - RECENT_KEY_BITS)];
        const start = this.message + words[at + 2];
        const length = words[at + 3];
        if (key.length !== length)
            return undefined;
        for (let index = 0; index < length; index++) {
            if (key.charCodeAt(index) !== bytes[start + index])
                return undefined;
        }
        return key;
    }
    /**
     * Returns whether the key is an ordinary one, and caches it if it is also short and ASCII. Only
     * an ASCII key can be compared directly with a message's bytes.
     */
    rememberKey(at, key) {
        if (!isOrdinaryKey(key))
            return false;
        const head = this.memory.words[at];
        if ((head & 0xffff) === ASCII && key.length <= LONGEST_RECENT_KEY) {
            this.recentKeys[head >>> (32 - RECENT_KEY_BITS)] = key;
        }
        return true;
    }
    addReserved(object, key, value) {
        this.hasReservedKey = true;
        const ordinary = { value, writable: true, enumerable: true, configurable: true };
        Object.defineProperty(object, key, ordinary);
    }
    readKey(at) {
        return (this.memory.words[at] & 0xffff) === ASCII ? this.readAscii(at) : this.decodeKey(at);
    }
    /** Rust does not convert keys to UTF-16, because the keys of a known shape are never read. */
    decodeKey(at) {
        const { words, text } = this.memory;
        const start = this.message + words[at + 2];
        return text.utf8Slice(start, start + words[at + 3]);
    }
    /** Makes the constructor for the shape of the object at `object`. */
    learnShape(object, isRoot) {
        const { words } = this.memory;
        const members = [];
        // `spellers` save nothing if a long string or a nested value needs a window anyway.
        let needsWindow = false;
        for (let at = object + TOKEN_WORDS; members.length < words[object + 2]; at = this.after(at + TOKEN_WORDS)) {
            const key = (words[at] & 0xffff) === NULL$1 ? undefined : this.decodeKey(at);
            const kind = words[at + TOKEN_WORDS];
            members.push({ key, kind });
            const isLong = kind === ASCII ? words[at + TOKEN_WORDS + 3] > LONGEST_SPELLED : kind >= ARRAY$1;
            needsWindow ||= isLong && key !== undefined;
        }
        const construct = constructorFor(members, isRoot && (this.isShort || !needsWindow)) ??
            ((builder, at) => builder.readObject(at));
        (isRoot ? this.rootConstructors : this.constructors)[words[object] >>> 16] = construct;
        return construct;
    }
}
/**
 * If `key` is an index that would make V8 allocate a long array, this forces V8 to keep the
 * object's indexes in a hash table instead. Returns whether it did so.
 */
function makeSparseFor(key, object, count) {
    if (!isIndexAbove(HIGHEST_DENSE_INDEX + 2 * count, key))
        return false;
    object[HIGHEST_INDEX] = 0;
    return delete object[HIGHEST_INDEX];
}

// Copies text into and out of WebAssembly memory. Buffer's methods are used where they exist, since
// on a small message they take a third of the time of TextEncoder and TextDecoder.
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
        return new TextEncoder().encodeInto(text, this.#bytes.subarray(start, start + length)).written;
    }
}
/** Cached, because Node's global `Buffer` is a getter that is too slow to call for each message. */
const NodeBuffer = globalThis.Buffer;
/** Tests for `ucs2Write`, because a bundler's Buffer polyfill lacks these methods. */
function textAccess(buffer) {
    return NodeBuffer?.prototype.ucs2Write
        ? NodeBuffer.from(buffer)
        : new WebText(buffer);
}
function utf8Length(text) {
    return NodeBuffer ? NodeBuffer.byteLength(text) : new TextEncoder().encode(text).length;
}
/** Allocates bytes that may be uninitialised. Without Buffer, the result is a plain Uint8Array. */
function allocate(length) {
    return NodeBuffer ? NodeBuffer.allocUnsafe(length) : new Uint8Array(length);
}
function utf8Of(text) {
    const bytes = NodeBuffer ? NodeBuffer.from(text) : new TextEncoder().encode(text);
    restoreLoneSurrogates(text, bytes);
    return bytes;
}
/**
 * Encoders replace a lone surrogate with U+FFFD, which would let the damaged text pass as valid.
 * This writes the surrogate's own three bytes instead. Those are not valid UTF-8, so the message is
 * refused.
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

const LONGEST_KEPT_VIEW = 1024;
const JOB_TEXTS = { content: 12, comparable: 14, spelledComparable: 16, identity: 18 };
/**
 * Caches the views of an array that begin at `start`, by length. Creating a view takes five times
 * as long as copying a small message from it.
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
class ModuleMemory {
    #outputViews;
    #exports;
    #results;
    /** The reserved capacities. Up to these sizes, a write needs no call to reserve more memory. */
    #bodyRoom = 0;
    #cellRoom = 0;
    #unitRoom = 0;
    constructor(exports) {
        this.#exports = exports;
        this.#results = exports.results() >>> 2;
        this.#createViews();
    }
    /** Renews the views if necessary. Any call may grow the memory, which detaches the old views. */
    refresh() {
        if (this.words[0] === undefined)
            this.#createViews();
    }
    #createViews() {
        const { buffer } = this.#exports.memory;
        this.bytes = new Uint8Array(buffer);
        this.words = new Int32Array(buffer);
        this.doubles = new Float64Array(buffer);
        this.view = new DataView(buffer);
        this.text = textAccess(buffer);
        this.#outputViews = new Views(this.bytes);
    }
    // The results of the last call, in the order of `Results` in src/wasm/session.rs.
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
    get errorNumbers() {
        return this.words[this.#results + 10] >>> 0;
    }
    get strayCount() {
        return this.words[this.#results + 11];
    }
    /** Returns the start and end addresses of one of the texts that identify the last job. */
    jobText(name) {
        this.refresh();
        const at = this.#results + JOB_TEXTS[name];
        return [this.words[at] >>> 0, this.words[at + 1] >>> 0];
    }
    /** Copies a body in, and returns its length in bytes. `room` must be at least that length. */
    writeBody(body, room) {
        if (room > this.#bodyRoom) {
            this.#exports.reserve_body(room);
            this.#bodyRoom = room;
        }
        this.refresh();
        const start = this.message;
        if (typeof body !== 'string') {
            this.bytes.set(body, start);
            return body.length;
        }
        const length = this.text.utf8Write(body, start, room);
        if (length !== body.length)
            restoreLoneSurrogates(body, this.bytes, start);
        return length;
    }
    /** The type, the id and the source of the envelope that has just been opened. */
    labels() {
        let start = this.output + this.outputLength;
        const next = (length) => {
            if (length < 0)
                return undefined;
            start += length;
            return this.text.utf8Slice(start - length, start);
        };
        return [20, 21, 22].map((word) => next(this.words[this.#results + word]));
    }
    /** Copies in a value's cells, which are two words each, and its text. */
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
    /**
     * Returns the output as a string. If `isWide`, Rust has converted it to UTF-16. If not, it is
     * ASCII.
     */
    readOutput(isWide) {
        this.refresh();
        if (isWide)
            return this.text.ucs2Slice(this.utf16, this.utf16 + 2 * this.utf16Length);
        return this.text.latin1Slice(this.output, this.output + this.outputLength);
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

// The WebAssembly instance (src/wasm/exports.rs), and which contracts are compiled in it.
/**
 * The most new contracts that stay compiled before the oldest is evicted. Finalizers free dropped
 * contracts too, but they run only when the program is idle. An evicted contract that is used again
 * is recompiled and never evicted again, so no contract is compiled more than twice in one
 * instance.
 */
const MAX_EVICTABLE = 1024;
class Core {
    #compiled;
    /** The contracts that may be evicted, oldest first. */
    #evictable;
    #freeSlots;
    constructor() {
        /** The key tree's declared lists. This instance has received the first `keyListCount` of them. */
        this.keyLists = [];
        this.keyListCount = 0;
        /** The slot of each envelope that is defined in this instance, by the envelope's name or JSON. */
        this.envelopes = new Map();
        this.#compiled = new Set();
        /** The contracts that may be evicted, oldest first. */
        this.#evictable = new Set();
        this.#freeSlots = [];
        ({ api: this.api, raw: this.raw } = instantiate());
        ({ consume: this.consume, consume_job: this.consumeJob, publish: this.publish } = this.raw);
        ({ accept_unchanged: this.acceptUnchanged, widen_output: this.widenOutput } = this.raw);
        this.memory = new ModuleMemory(this.raw);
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
        if ('badOption' in outcome)
            throw new ContractOptionError(outcome.badOption);
        if ('mistake' in outcome)
            throw new ContractDefinitionError(outcome.mistake);
        this.#freeSlots.pop();
        this.#compiled.add(binding);
        if (!isInUse)
            this.#evictable.add(binding);
        binding.core = this;
        binding.slot = slot;
        binding.takesNativeValues ||= outcome.hasNativeValues;
        return outcome.warnings;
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
/** Returns the instance that holds the contract, and compiles the contract first if necessary. */
function coreFor(binding) {
    if (binding.core === undefined)
        compile(binding, true);
    return binding.core;
}
/** Returns a short hash for detecting changes to a text. It is not cryptographically secure. */
function fingerprint(text) {
    current ??= new Core();
    return current.api.fingerprint(text.toWellFormed());
}
/**
 * Runs `call` on the instance, and discards the instance if `call` throws. Use it off the hot path.
 * `call` must not run a user's code.
 */
function withCore(binding, call) {
    const core = coreFor(binding);
    try {
        return call(core);
    }
    catch (error) {
        discardCore();
        throw error;
    }
}
/**
 * After a trap, or any other throw in the middle of a call, Rust's state cannot be trusted. The
 * next call starts a fresh instance.
 */
function discardCore() {
    current?.unbindAll();
    current = undefined;
}

// Distinguishes plain data from objects that JSON.stringify would change or lose parts of.
const { propertyIsEnumerable: isEnumerable } = Object.prototype;
/**
 * Returns undefined for plain data, or else the object's kind as src/report/wording.rs names it.
 */
function whyNotData(object) {
    // Read `toJSON` first: V8 then knows the object's layout, and need not look up its prototype.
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
/** Returns the built-in tag, such as 'Date'. Unlike `instanceof`, it works across realms. */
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
/**
 * Whether the object inherits data, as from `Object.create(defaults)`. Methods and the members of
 * Object.prototype do not count.
 */
function inheritsFields(object) {
    for (const key in object) {
        if (Object.hasOwn(object, key) || key in Object.prototype)
            continue;
        if (typeof Reflect.get(object, key) !== 'function')
            return true;
    }
    return false;
}

const NATIVE_TYPE = 'x-queue-contract-type';
/**
 * The schema of a date or a big integer. Our validator reads only `NATIVE_TYPE`. The format and the
 * pattern are for other validators.
 */
function nativeSchema(type) {
    const form = type === 'date' ? { format: 'date-time' } : { pattern: '^(?:0|-?[1-9][0-9]*)$' };
    return { type: 'string', ...form, [NATIVE_TYPE]: type };
}
/**
 * Returns the name of the library that made a Standard Schema, or undefined for any other value.
 */
function vendorOf(value) {
    const candidate = value;
    const vendor = candidate?.['~standard']?.vendor;
    // zod also marks the JSON Schema that it generates. The user may have edited that, so a value
    // with `$schema` counts as plain JSON Schema.
    return typeof vendor === 'string' && candidate?.$schema === undefined ? vendor : undefined;
}
/** Copies a schema as frozen JSON, and refuses whatever `JSON.stringify` would quietly change. */
function copySchema(source, lost) {
    if (typeof source === 'boolean')
        return copySchema(source ? {} : { not: {} }, lost);
    if (Object.hasOwn(Object(source), 'ast') && typeof source === 'function') {
        throw new Error('an Effect schema must be wrapped in Schema.toStandardSchemaV1()');
    }
    if (typeof source !== 'object' || source === null || Array.isArray(source)) {
        throw new Error("a schema must be a JSON Schema object, or a Standard Schema such as zod's");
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
/**
 * Converts a TypeBox node to standard JSON Schema. TypeBox differs only in its dates, big integers
 * and draft 7 tuples, and in the code that it attaches to a schema.
 */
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
        const what = lostFlags(pattern.flags);
        if (what)
            lost.push({ pointer, what });
        return { ...node, pattern: pattern.source };
    }
    return node;
}
/** Returns the warning for a pattern whose flags are dropped, or undefined if no flag matters. */
function lostFlags(allFlags) {
    // The other flags do not change which strings a JSON Schema pattern matches.
    const flags = allFlags.replace(/[^imsy]/g, '');
    return flags ? `the pattern is matched without its flags (${flags})` : undefined;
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

// A gap is something that a schema library does and that its exported JSON Schema does not.
/** Stands in a gap's `code` for a function that the library does not expose. */
const UNSEEN = Symbol('unseen');
/** A symbol, so that spreading a schema keeps its gaps, and JSON drops them. */
const GAPS = Symbol('gaps');
function gapsOf(schema) {
    return schema[GAPS] ?? [];
}
function withGaps(schema, ...gaps) {
    return gaps.length === 0 ? schema : { ...schema, [GAPS]: [...gapsOf(schema), ...gaps] };
}
/** Every gap in a schema, with its JSON Pointer. */
function allGaps(root) {
    return [...subschemas(root)].flatMap(([pointer, schema]) => gapsOf(schema).map((gap) => [pointer, gap]));
}
/** The schema of a type that JSON cannot hold, such as a Map. It makes the export fail. */
function neverSent(what) {
    return withGaps({}, { what: `${what} has no form in JSON`, effect: 'fault' });
}
/** A root carries its resolver, because its `$defs` lack the schemas that only gaps' code uses. */
const RESOLVER = Symbol('resolver');
function withResolver(root, resolve) {
    return { ...root, [RESOLVER]: resolve };
}
function resolverOf(root) {
    return root[RESOLVER] ?? (() => undefined);
}
/** Serialises gaps' code for fingerprinting. `isWhole` is false if any of it is `UNSEEN`. */
function codeText(code, resolve) {
    let isWhole = true;
    const followed = new Set();
    const text = JSON.stringify(code, (key, value) => {
        if (key === '$ref' && typeof value === 'string' && !followed.has(value)) {
            followed.add(value);
            return [value, resolve(value)];
        }
        isWhole &&= value !== UNSEEN;
        // Whitespace is normalised, since line ends and indentation vary between checkouts.
        if (typeof value === 'function')
            return String(value).replace(/\s+/g, ' ');
        if (typeof value === 'bigint' || value instanceof RegExp)
            return String(value);
        const inner = typeof value === 'object' && value !== null ? gapsOf(value) : [];
        return inner.length > 0
            ? { ...value, code: inner.map(({ code }) => code) }
            : value;
    });
    return { text, isWhole };
}
/** Every field name in a schema, including those in schemas that only its gaps' code holds. */
function fieldNamesIn(schema) {
    return [...subschemas(schema)].flatMap(([, part]) => [
        ...Object.keys(part.properties ?? {}),
        ...gapsOf(part).flatMap(({ code = [] }) => code.flat(2).flatMap(fieldNamesIn)),
    ]);
}

// Descriptions and defaults. Only values that are the same in every run enter a contract file.
/**
 * Copies the standard annotations from `notes`. Other metadata is ignored, since it could add
 * rules.
 */
function annotate(schema, notes) {
    const kept = ['title', 'description', 'deprecated', 'examples'].flatMap((name) => {
        const value = stableJson(notes?.[name]);
        return value === undefined ? [] : [[name, JSON.parse(value)]];
    });
    return kept.length > 0 ? { ...schema, ...Object.fromEntries(kept) } : schema;
}
/**
 * Adds a default to the schema, if its value is fixed. Libraries do not say which defaults are
 * generated, so the value is made twice and compared.
 */
function withDefault(schema, given) {
    const make = () => (typeof given === 'function' ? given() : given);
    const gap = { what: 'the default is not filled in', effect: 'output' };
    try {
        const text = stableJson(make());
        const isFixed = text !== undefined && text === stableJson(unlessClockIsRead(make));
        return withGaps(isFixed ? { ...schema, default: JSON.parse(text) } : schema, gap);
    }
    catch {
        // The function needs something that exists only while a message is read.
        return withGaps(schema, gap);
    }
}
/**
 * Returns what stands for a `catch` or a `fallback` in a fingerprint. zod wraps a plain value in a
 * function that only returns it. Any other function may have side effects, and is not called.
 */
function fallbackCode(given) {
    const isFunction = typeof given === 'function';
    if (isFunction && !/^\(\)\s*=>\s*[\w$]+$/.test(String(given)))
        return given;
    try {
        return stableJson(isFunction ? given() : given);
    }
    catch {
        // The value has no form in JSON, or its variable has not been initialised yet.
        return undefined;
    }
}
/**
 * Returns undefined if `make` asks for the time. A value such as today's date or an hour from now
 * looks fixed in any other way. The global `Date` is only watched, and answers as usual.
 */
function unlessClockIsRead(make) {
    const real = Date;
    let isRead = false;
    const watched = new Proxy(real, {
        get(_, member) {
            isRead ||= member === 'now';
            return Reflect.get(real, member);
        },
        construct(_, given, made) {
            isRead ||= given.length === 0;
            return Reflect.construct(real, given, made);
        },
    });
    Reflect.set(globalThis, 'Date', watched);
    try {
        const value = make();
        return isRead ? undefined : value;
    }
    finally {
        Reflect.set(globalThis, 'Date', real);
    }
}
/** Returns a value's JSON as it is sent, or undefined if it seems to hold the time of loading. */
function stableJson(value) {
    let isStable = true;
    const text = JSON.stringify(value, function (key, member) {
        // Nobody writes a fixed date to the millisecond.
        const hasMilliseconds = tagOf(this[key]) === 'Date' && Number(this[key]) % 1000 !== 0;
        isStable &&= !hasMilliseconds && !isNow(member);
        return typeof member === 'bigint' ? String(member) : member;
    });
    return isStable ? text : undefined;
}
function isNow(value) {
    const times = typeof value === 'number' ? [value, 1000 * value] : [Date.parse(String(value))];
    return times.some((time) => Math.abs(time - Date.now()) < 60_000);
}

// Turns a JavaScript RegExp into a JSON Schema pattern, which has no flags and reads code points.
const TOKEN = /\\[pPu]\{[^}]*\}|\\u[\da-fA-F]{4}|\\x..|\\c.|\\k<[^>]*>|\\.|\[(?:\\.|[^\]\\])*\]|\(\?(?:<?[=!]|<[^>]*>|[a-z-]*:)|\{[\d,]*\}|./gsu;
/** Without the u flag, these tokens can match half of a surrogate pair, such as half an emoji. */
const MATCHES_HALVES = /^(\.$|\[\^)|\\[SWD]/;
/** These tokens have a different meaning without the u flag. */
const NEEDS_UNICODE = /\\[pPB]|\\u\{|\\u[d-fD-F]|[\u{d800}-\u{10ffff}]/u;
/** Tokens for which we cannot work out which other letters the i flag makes them match. */
const FOLDS_UNPREDICTABLY = /\\[1-9kpPuxc]|[^\0-\x7f]|^\(\?[a-z-]+:/;
/** The ASCII letters, and the two other letters that fold to ASCII under the flags i and u. */
const LETTERS = [...'ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz\u017f\u212a'];
/** Returns a pattern that matches exactly the same strings, or undefined if that is not certain. */
function exactPattern({ source, flags }) {
    if (/[msv]/.test(flags) || !isValidUnicode(source))
        return undefined;
    const isUnicode = flags.includes('u');
    let tokens = source.match(TOKEN) ?? [];
    if (!isUnicode && tokens.some(dependsOnUnits))
        return undefined;
    if (flags.includes('i')) {
        const isBoundary = (token) => isUnicode && /\\[bBW]/.test(token);
        if (tokens.some((token) => FOLDS_UNPREDICTABLY.test(token) || isBoundary(token)))
            return;
        tokens = tokens.map((token) => inBothCases(token, isUnicode ? 'u' : ''));
    }
    return flags.includes('y') ? `^(?:${tokens.join('')})` : tokens.join('');
}
/** A pattern that matches just this text. */
function escapeText(text) {
    return text.replace(/[$()*+./?[\\\]^{|}]/g, '\\$&');
}
function isValidUnicode(source) {
    try {
        return Boolean(new RegExp(source, 'u'));
    }
    catch {
        return false;
    }
}
/**
 * Whether a token could match differently when the text is read as code points instead of UTF-16
 * units. A repeated token is safe, since it takes both halves of a surrogate pair or neither,
 * unless the following token can take a half.
 */
function dependsOnUnits(token, at, tokens) {
    if (NEEDS_UNICODE.test(token))
        return true;
    if (!MATCHES_HALVES.test(token) || tokens[at + 1] === '*')
        return false;
    const [repetition, next = '$', after = ''] = tokens.slice(at + 1, at + 4);
    const endsRun = !MATCHES_HALVES.test(next) && !/^[()?]/.test(next) && !/^[*?{]/.test(after);
    return repetition !== '+' || !endsRun;
}
function inBothCases(token, flags) {
    if (!/^([A-Za-z]$|\[|\\w)/.test(token))
        return token;
    const [exact, folded] = [new RegExp(token, flags), new RegExp(token, `${flags}i`)];
    const others = LETTERS.filter((letter) => exact.test(letter) !== folded.test(letter));
    if (others.length === 0)
        return token;
    const [, negation = '', members = token] = /^\[(\^?)(.*)\]$/s.exec(token) ?? [];
    return `[${negation}${asRanges(others)}${members.replace(/^-/, '\\-')}]`;
}
function asRanges(letters) {
    const has = (letter, step) => letters.includes(String.fromCharCode(letter.charCodeAt(0) + step));
    const inner = letters.map((letter) => (has(letter, -1) && has(letter, 1) ? '-' : letter));
    return inner.join('').replace(/-+/g, '-');
}

// The checks that schema libraries have in common, with their JSON Schema keywords, if any.
/** On a string's schema, this keyword makes `minLength` and `maxLength` count UTF-16 units. */
const LENGTH_UNIT = 'x-queue-contract-length';
function lengthCheck({ min, max }, unit) {
    const isCount = (bound = 0) => Number.isSafeInteger(bound) && bound >= 0;
    const check = { name: 'length', code: [min, max] };
    if (!isCount(min) || !isCount(max))
        return check;
    const countsUnits = unit === 'utf16' && (max !== undefined || (min ?? 0) > 1);
    const string = { minLength: min, maxLength: max, [LENGTH_UNIT]: countsUnits ? unit : undefined };
    return { ...check, string, array: { minItems: min, maxItems: max } };
}
/** `bound` may also be a date, a big integer or a text, for which there is no keyword. */
function boundCheck(side, bound, isInclusive) {
    const [inclusive, exclusive] = side === 'min' ? ['minimum', 'exclusiveMinimum'] : ['maximum', 'exclusiveMaximum'];
    const keyword = isInclusive ? inclusive : exclusive;
    const number = Number.isFinite(bound) ? { [keyword]: bound } : undefined;
    return { name: keyword, number, code: [bound] };
}
function integerCheck(minimum, maximum) {
    return { name: 'integer', number: { type: 'integer', minimum, maximum } };
}
/** The check is approximate, because each library tolerates rounding errors in its own way. */
function multipleCheck(divisor) {
    const isUsable = typeof divisor === 'number' && divisor > 0;
    const number = isUsable ? { multipleOf: divisor } : undefined;
    return { name: 'multipleOf', number, isApproximate: true, code: [divisor] };
}
function patternCheck(regex, format) {
    const pattern = exactPattern(regex);
    const check = { name: 'pattern', format, code: [regex] };
    if (pattern !== undefined)
        return { ...check, string: { pattern } };
    const what = lostFlags(regex.flags);
    return { ...check, string: { pattern: regex.source }, isApproximate: true, what };
}
function textCheck(place, text) {
    const source = `${place === 'start' ? '^' : ''}${escapeText(text)}${place === 'end' ? '$' : ''}`;
    return patternCheck(new RegExp(source, text.isWellFormed() ? 'u' : ''));
}
/** A format, such as a URL, that the library checks with its own code instead of a pattern. */
function formatCheck(format, code) {
    const what = `the format "${format}" is checked only with formats: 'assert'`;
    return { name: format, format, what, isFormat: true, code };
}
function refinement(what, ...code) {
    return { name: 'refinement', what: `${what} is not enforced`, code };
}
function transformation(what, ...code) {
    return { name: 'transformation', what: `${what} is not run`, changesValue: true, code };
}
function pipeInto(next, what, ...code) {
    return { ...transformation(what, ...code, next), next };
}

// The pieces of JSON Schema that every library's export is made of.
/**
 * A keyword on a library's object. It says whether decode keeps or strips undeclared fields. Encode
 * refuses such fields by default.
 */
const UNDECLARED = 'x-queue-contract-undeclared';
/**
 * A keyword on a schema that accepts any value, because the library may repair one that does not
 * fit.
 */
const REPAIR = 'x-queue-contract-repair';
const NEVER = { not: {} };
/** `others` says what the library does with undeclared fields, or gives the schema for them. */
function objectOf(fields, others) {
    const required = fields.filter(([, , isRequired]) => isRequired).map(([name]) => name);
    return {
        type: 'object',
        properties: Object.fromEntries(fields.map(([name, schema]) => [name, schema])),
        required: required.length > 0 ? required : undefined,
        [typeof others === 'string' ? UNDECLARED : 'additionalProperties']: others,
    };
}
/**
 * JSON has only string keys. For any other key type, such as numbers, the library checks the keys.
 */
function recordOf(key, value) {
    const record = { type: 'object', additionalProperties: value };
    if (key.type !== 'string') {
        return withGaps(record, { what: "the record's keys are not checked", code: [key] });
    }
    const hasRules = Object.keys(key).length > 1 || gapsOf(key).length > 0;
    return hasRules ? { ...record, propertyNames: key } : record;
}
function tupleOf(items, minItems, rest) {
    return {
        type: 'array',
        prefixItems: items.length > 0 ? items : undefined,
        items: rest,
        minItems: minItems > 0 ? minItems : undefined,
    };
}
function unionOf(branches) {
    const possible = branches.filter((branch) => branch !== NEVER);
    return possible.length > 1 ? { anyOf: possible } : (possible[0] ?? NEVER);
}
/**
 * Accepts any value. One that fits `schema` has its dates and undeclared fields recognised. With
 * `repair`, so do the undeclared fields of one that does not fit.
 */
function ifItFits(schema, repair) {
    // biome-ignore lint/suspicious/noThenProperty: it is JSON Schema's keyword.
    return { if: schema, then: schema, ...(repair && { [REPAIR]: repair }) };
}
/** An object's schema without `type`, for a library that may also accept null or cast a string. */
function outline(...object) {
    return { ...objectOf(...object), type: undefined };
}
const COERCED_DATE = { [NATIVE_TYPE]: 'coerced-date' };
function orNull(schema) {
    return unionOf([schema, { type: 'null' }]);
}
/** The schema of a list of constants. Values that JSON cannot hold, such as NaN, are left out. */
function constantsOf(all) {
    const listing = (values, base) => values.length === 0
        ? NEVER
        : { ...base, ...(values.length === 1 ? { const: values[0] } : { enum: values }) };
    const distinct = [...new Set(all)];
    const plain = distinct.filter((value) => value === null || /^(string|boolean)$/.test(typeof value) || Number.isFinite(value));
    const types = new Set(plain.map((value) => (value === null ? 'null' : typeof value)));
    const digits = distinct.filter((value) => typeof value === 'bigint').map(String);
    return unionOf([
        listing(plain, types.size === 1 ? { type: [...types][0] } : {}),
        listing(digits, nativeSchema('bigint')),
    ]);
}
/** Returns an enum's values, without the number-to-name entries that a numeric enum also has. */
function enumValues(members) {
    return Object.values(members).filter((value) => typeof members[value] !== 'number');
}
/** Adds keywords to a schema. Of two bounds the tighter is kept, and of two patterns both are. */
function constrain(schema, keywords) {
    const result = { ...schema };
    for (const [keyword, value] of Object.entries(keywords)) {
        const known = result[keyword];
        if (value === undefined)
            continue;
        if (known === undefined)
            result[keyword] = value;
        else if (/^(min|exclusiveMin)/.test(keyword))
            result[keyword] = Math.max(Number(known), Number(value));
        else if (/^(max|exclusiveMax)/.test(keyword))
            result[keyword] = Math.min(Number(known), Number(value));
        else if (keyword !== 'pattern' && keyword !== 'multipleOf')
            result[keyword] = value;
        else
            result.allOf = [...(result.allOf ?? []), { [keyword]: value }];
    }
    return result;
}

// Exports an ArkType type to JSON Schema by walking its internal nodes.
function readArkType(node, exporter) {
    const schema = readKind(node, exporter);
    return annotate(schema, node.meta.keyword === undefined ? node.meta : undefined);
}
function partOf$1(node, exporter) {
    // Each use of an alias may resolve to a copy.
    const target = node.kind === 'alias' ? node.resolution : node;
    return exporter.export(target, undefined, node.kind === 'alias' ? target.id : target);
}
function readKind(node, exporter) {
    const { kind, inner } = node;
    switch (kind) {
        case 'alias':
            return partOf$1(node, exporter);
        case 'unit':
            if (inner.unit instanceof Date) {
                return withGaps(nativeSchema('date'), {
                    what: 'the date is not compared',
                    code: [inner.unit],
                });
            }
            return constantsOf([inner.unit]);
        case 'domain':
            if (inner.domain === 'bigint')
                return nativeSchema('bigint');
            if (inner.domain === 'symbol')
                return neverSent('a symbol');
            return { type: inner.domain === 'object' ? ['object', 'array'] : inner.domain };
        case 'proto':
            if (inner.proto === Date)
                return nativeSchema('date');
            if (inner.proto === Object)
                return { type: ['object', 'array'] };
            return inner.proto === Array ? { type: 'array' } : neverSent('a class instance');
        case 'union':
            return readUnion$1(inner.branches ?? [], exporter);
        case 'morph': {
            const steps = inner.in ? [inner.in, ...inner.morphs] : inner.morphs;
            const [first, ...rest] = steps.map((step) => (isNode(step) ? partOf$1(step, exporter) : step));
            const [input, code] = isNode(steps[0]) ? [first, rest] : [{}, steps];
            return exporter.withChecks(input, [transformation('the morph', ...code)]);
        }
        case 'intersection':
            return readIntersection$1(node, exporter);
        default:
            return exporter.leftToLibrary(`ArkType's ${kind}`);
    }
}
function isNode(step) {
    return typeof step.kind === 'string';
}
function readUnion$1(branches, exporter) {
    const isConstant = ({ kind, inner }) => kind === 'unit' && !(inner.unit instanceof Date);
    const units = branches.filter(isConstant).map(({ inner }) => inner.unit);
    const hasBoth = units.includes(true) && units.includes(false);
    return unionOf([
        ...branches.filter((branch) => !isConstant(branch)).map((branch) => partOf$1(branch, exporter)),
        ...(hasBoth ? [{ type: 'boolean' }] : []),
        constantsOf(hasBoth ? units.filter((unit) => typeof unit !== 'boolean') : units),
    ]);
}
function readIntersection$1({ inner, meta }, exporter) {
    const { domain, proto, structure, ...constraints } = inner;
    const basis = (domain ?? proto);
    let schema = basis ? readKind(basis, exporter) : {};
    if (structure?.inner.sequence)
        schema = readSequence(structure, exporter);
    else if (structure && domain)
        schema = readObject$2(structure, exporter);
    else if (structure)
        schema = withGaps(schema, { what: 'its properties are not checked' });
    const checks = Object.values(constraints).flat().map((constraint) => readConstraint(constraint, constraint.meta.format ?? meta.format));
    return exporter.withChecks(schema, checks);
}
function readConstraint({ kind, inner, meta }, format) {
    const rule = inner.rule;
    switch (kind) {
        case 'minLength':
            return lengthCheck({ min: rule }, 'utf16');
        case 'maxLength':
            return lengthCheck({ max: rule }, 'utf16');
        case 'exactLength':
            return lengthCheck({ min: rule, max: rule }, 'utf16');
        case 'min':
        case 'max':
            return boundCheck(kind, rule, !inner.exclusive);
        case 'divisor':
            return { name: kind, number: { type: 'integer', multipleOf: rule === 1 ? undefined : rule } };
        case 'pattern':
            return patternCheck(new RegExp(rule, inner.flags), format);
        case 'predicate': {
            const standard = meta.jsonSchema?.format ?? format;
            if (standard)
                return formatCheck(standard, [inner.predicate]);
            return refinement('narrow(), or a keyword that is checked by code,', inner.predicate);
        }
        default:
            return { name: kind, code: [rule] };
    }
}
function readObject$2({ inner }, exporter) {
    const { required = [], optional = [], index = [], undeclared } = inner;
    const fields = [...required, ...optional]
        .filter(({ inner: { key } }) => typeof key === 'string')
        .map(({ kind, inner: field }) => {
        const value = partOf$1(field.value, exporter);
        const schema = 'default' in field ? withDefault(value, field.default) : value;
        return [field.key, schema, kind === 'required'];
    });
    const others = undeclared === 'reject' ? false : undeclared === 'delete' ? 'strip' : 'keep';
    const entries = index.map(({ inner: { signature, value } }) => {
        const [{ type, pattern, ...more }, schema] = [
            partOf$1(signature, exporter),
            partOf$1(value, exporter),
        ];
        const isPlain = type === 'string' && Reflect.ownKeys(more).every((key) => key === 'description');
        return { pattern: isPlain ? (pattern ?? '') : undefined, schema, more };
    });
    if (entries.some(({ pattern }) => pattern === undefined)) {
        const gap = { what: 'the index signature is not enforced', code: entries };
        return withGaps(objectOf(fields, {}), gap);
    }
    if (entries.length === 0)
        return objectOf(fields, others);
    const [only] = entries;
    if (fields.length === 0 && entries.length === 1 && only.pattern === '') {
        return { type: 'object', additionalProperties: only.schema };
    }
    const patternProperties = Object.fromEntries(entries.map((it) => [it.pattern, it.schema]));
    return { ...objectOf(fields, others), patternProperties };
}
function readSequence({ inner: structure }, exporter) {
    const { prefix = [], defaultables = [], optionals = [], variadic, postfix, } = structure.sequence.inner;
    const part = (node) => partOf$1(node, exporter);
    const items = [
        ...prefix.map(part),
        ...defaultables.map(([node, value]) => withDefault(part(node), value)),
        ...optionals.map(part),
    ];
    const rest = variadic ? unionOf([variadic, ...(postfix ?? [])].map(part)) : false;
    const tuple = tupleOf(items, prefix.length, rest);
    if (Object.keys(structure).some((key) => /^(required|optional|index)$/.test(key))) {
        return withGaps(tuple, { what: "the array's properties are not checked" });
    }
    return postfix
        ? withGaps(tuple, { what: 'the types of the last items are not checked by position', code: [] })
        : tuple;
}

// Exports the encoded side of an Effect 4 schema. Effect itself runs the schema's checks.
function readEffect$1(node, exporter) {
    const checks = (node.checks ?? []).map(({ annotations }) => refinement('a check', annotations?.representation ?? UNSEEN));
    const decoded = exporter.withChecks(readType$3(node, exporter), checks);
    const { encoding = [] } = node;
    if (encoding.length === 0)
        return annotate(decoded, node.annotations);
    const sides = encoding.map(({ to }) => exporter.export(to));
    const code = [
        decoded,
        sides,
        encoding.map((link) => link.transformation.decode?.transform ?? UNSEEN),
    ];
    const what = 'the transformation is not run';
    // Middleware, such as catchDecoding, may recover from any value.
    const schema = encoding.some(({ transformation }) => transformation._tag !== 'Transformation')
        ? exporter.widen(sides.at(-1), what, 'catch', ...code)
        : withGaps(sides.at(-1), { what, code, changesValue: true });
    return annotate(schema, node.annotations);
}
function readType$3(node, exporter) {
    const part = (inner) => exporter.export(inner);
    switch (node._tag) {
        case 'String':
        case 'Number':
        case 'Boolean':
        case 'Null':
            return { type: node._tag.toLowerCase() };
        case 'BigInt':
            return nativeSchema('bigint');
        case 'Any':
        case 'Unknown':
            return {};
        case 'Never':
        case 'Undefined':
        case 'Void':
            return NEVER;
        case 'Literal':
            return constantsOf([node.literal]);
        case 'Enum':
            return constantsOf(node.enums.map(([, value]) => value));
        case 'Union':
            return unionOf(node.types.map(part));
        case 'Suspend':
            return exporter.lazy(node.thunk, () => part(node.thunk()));
        case 'Arrays': {
            const minItems = node.elements.filter((element) => !isOptional(element)).length;
            const rest = node.rest.length > 0 && unionOf(node.rest.map(part));
            return tupleOf(node.elements.map(part), minItems, rest);
        }
        case 'Objects':
            return readObject$1(node, exporter);
        default: {
            const known = node.annotations?.representation;
            if (known?.id === 'effect/schema/Date')
                return nativeSchema('date');
            return exporter.leftToLibrary(`Effect's ${node._tag}`, known ?? UNSEEN);
        }
    }
}
function readObject$1(node, exporter) {
    const fields = node.propertySignatures.map(({ name, type }) => [String(name), exporter.export(type), !isOptional(type)]);
    const [index, ...more] = node.indexSignatures.map(({ parameter, type }) => ({
        key: exporter.export(parameter),
        value: exporter.export(type),
        isForEveryKey: parameter._tag === 'String' && !parameter.checks,
    }));
    // For a struct with no fields and no index signature, Effect accepts every value but null.
    if (!index)
        return fields.length > 0 ? objectOf(fields, 'strip') : { not: { type: 'null' } };
    if (index.isForEveryKey && more.length === 0)
        return objectOf(fields, index.value);
    const gap = { what: 'the index signature is not enforced', code: [index, more] };
    return withGaps(objectOf(fields, {}), gap);
}
function isOptional(node) {
    const link = node.encoding?.at(-1);
    if (!link)
        return node.context?.isOptional === true;
    return link.transformation._tag !== 'Transformation' || isOptional(link.to);
}

// Exports a library's schema to JSON Schema. A library's own export does not report what it leaves
// out. So the other files in this folder read each library's schemas directly, and record each rule
// that cannot be exported as a gap (see gaps.ts).
/** How many levels to follow a function that builds a new recursive schema on each call. */
const MAX_UNROLLED = 4;
class Exporter {
    #read;
    /** A schema is undefined while it is being read. */
    #exported = new Map();
    /** The entries of `$defs`, keyed by their `$ref`. */
    #definitions = new Map();
    #getters = [];
    /**
     * Exports a whole schema. With `parse`, the library runs too. The export may then omit any rule,
     * but must never refuse a value that the library accepts.
     */
    static run(source, read, parse) {
        const exporter = new Exporter(read, parse);
        exporter.#exported.set(source, { ref: '#' });
        const root = read(source, exporter);
        return withResolver(exporter.#withDefinitions(root), (reference) => reference === '#' ? root : exporter.#definitions.get(reference)?.schema);
    }
    constructor(read, parse) {
        this.parse = parse;
        this.#read = read;
    }
    /** Exports a subschema. It goes into `$defs` if it has a name or is recursive. */
    export(source, name, identity = source) {
        const known = this.#exported.get(identity);
        if (known?.schema)
            return known.schema;
        if (known) {
            known.ref ??= this.#reserve(name);
            return { $ref: known.ref };
        }
        const entry = {};
        this.#exported.set(identity, entry);
        const schema = this.#read(source, this);
        if (name !== undefined)
            entry.ref ??= this.#reserve(name);
        entry.schema = entry.ref === undefined ? schema : this.#define(entry.ref, schema);
        return entry.schema;
    }
    /** Exports a lazy schema, which `getter` returns when it is first needed. */
    lazy(getter, read) {
        const text = String(getter);
        if (this.#getters.filter((outer) => outer === text).length === MAX_UNROLLED) {
            return this.leftToLibrary('a recursive schema that is built anew at each level', UNSEEN);
        }
        this.#getters.push(text);
        const schema = read();
        this.#getters.pop();
        return schema;
    }
    /** Returns the target of a `$ref` if it has been exported yet, and otherwise `schema` itself. */
    resolve(schema) {
        return this.#definitions.get(schema.$ref)?.schema ?? schema;
    }
    /** Exports a type that only the library can check. Without `parse`, such a type is an error. */
    leftToLibrary(what, ...code) {
        if (this.parse)
            return withGaps({}, { code });
        const fault = `${what} cannot be exported to JSON Schema, and so needs parse: true`;
        return withGaps({}, { what: fault, effect: 'fault' });
    }
    withChecks(base, checks) {
        let schema = base;
        for (const check of checks) {
            // Where any value enters a pipe, the schema at its end is the one that declares the fields.
            if (this.parse && check.next && Object.keys(schema).length === 0) {
                schema = withGaps(this.#loosened(check.next, 'preprocess'), ...gapsOf(schema));
            }
            const type = NATIVE_TYPE in schema ? undefined : schema.type;
            const kind = type === 'integer' ? 'number' : type;
            const keywords = kind === 'string' || kind === 'number' || kind === 'array' ? check[kind] : undefined;
            const isChanged = gapsOf(schema).some(({ changesValue }) => changesValue);
            const isApplied = keywords && !(this.parse && (isChanged || check.isApproximate));
            if (kind === 'string' && check.format && !(this.parse && isChanged)) {
                schema = { ...schema, format: check.format };
            }
            if (isApplied)
                schema = constrain(schema, keywords);
            if (isApplied && (this.parse || check.what === undefined))
                continue;
            const what = check.what ?? `the "${check.name}" check is not enforced`;
            schema = withGaps(schema, { ...check, what, code: [check.name, keywords, check.code] });
        }
        return schema;
    }
    /** Loosens a schema whose input the library may convert or replace, so that any value passes. */
    widen(schema, what, repair, ...code) {
        const gap = { what, changesValue: true, code: [schema, ...code] };
        return withGaps(this.parse ? annotate(this.#loosened(schema, repair), schema) : schema, gap);
    }
    /** Accepts any value, and keeps what `schema` says of dates and undeclared fields. */
    #loosened(schema, repair) {
        const native = schema[NATIVE_TYPE];
        if (native) {
            const isPreprocessed = [repair, schema[REPAIR]].includes('preprocess');
            const coerced = { [NATIVE_TYPE]: native.replace(/^(coerced-)?/, 'coerced-') };
            return isPreprocessed ? { ...coerced, [REPAIR]: 'preprocess' } : coerced;
        }
        const hasInside = [...subschemas(schema)].some(([, part]) => NATIVE_TYPE in part || '$ref' in part || part.type === 'object');
        if (!hasInside || allGaps(schema).some(([, { effect }]) => effect === 'fault'))
            return {};
        return ifItFits('$ref' in schema ? schema : this.#define(this.#reserve(), schema), repair);
    }
    /**
     * Exports a coerced type. A coerced date or big integer is not widened without `parse`, since its
     * purpose is to accept the string that is sent.
     */
    coerced(schema) {
        const isAsSent = !this.parse && NATIVE_TYPE in schema;
        return isAsSent ? schema : this.widen(schema, 'coerce is not applied');
    }
    #reserve(wanted = 'part') {
        for (let count = 1;; count++) {
            const name = count === 1 ? wanted : `${wanted}${count}`;
            const ref = `#${encodeURI(child('/$defs', name)).replaceAll('#', '%23')}`;
            if (this.#definitions.has(ref))
                continue;
            this.#definitions.set(ref, { name, schema: { $ref: ref } });
            return ref;
        }
    }
    #define($ref, schema) {
        this.#definitions.get($ref).schema = schema;
        return { $ref };
    }
    /**
     * Adds the `$defs` that `root` uses. Definitions that were read only for a gap's code are
     * omitted.
     */
    #withDefinitions(root) {
        const used = new Map();
        const visit = (schema) => {
            for (const [, { $ref }] of subschemas(schema)) {
                const definition = this.#definitions.get($ref);
                if (!definition || used.has(definition.name))
                    continue;
                used.set(definition.name, definition.schema);
                visit(definition.schema);
            }
        };
        visit(root);
        return used.size > 0 ? { ...root, $defs: Object.fromEntries(used) } : root;
    }
}

// Exports a Joi schema from the result of its `describe()`. Joi coerces almost any value to the
// declared type. So only the field names and the dates are exported, and Joi does all the checking.
function readJoi(source) {
    const description = source.describe();
    return withGaps(fromJoi(description, {}), { code: [description] });
}
/** `isCertain` is false under a `when()`, which may change any rule but adds only known fields. */
function fromJoi(given, inherited, isCertain = true) {
    if (given.whens)
        return fromJoi(withEveryBranch(given), inherited, false);
    const { type, flags = {}, keys, items, matches, renames } = given;
    const preferences = { ...inherited, ...given.preferences };
    const isExact = isCertain && flags.failover === undefined;
    const part = (inner) => fromJoi(inner, preferences, isExact);
    const anyOf = (all) => all.some(isFreeForm) ? {} : anyOfObjects(all.map(part));
    if (type === 'date')
        return flags.result === 'raw' || !isCertain ? {} : COERCED_DATE;
    if (items && !given.ordered)
        return { items: anyOf(items) };
    if (matches)
        return anyOf(matches.flatMap(branchesOf));
    if (!keys)
        return {};
    const fields = Object.entries(keys).map(([name, field]) => {
        const isRequired = (field.flags?.presence ?? preferences.presence) === 'required';
        const isSent = !renames && !field.whens && field.flags?.default === undefined;
        return [name, part(field), isRequired && isSent && isExact];
    });
    if (given.patterns || renames || flags.unknown || preferences.allowUnknown) {
        return outline(fields, {});
    }
    return outline(fields, isExact && !preferences.stripUnknown ? false : 'keep');
}
function branchesOf({ schema, then, otherwise, switch: cases = [] }) {
    return [schema ?? then ?? [], otherwise ?? [], cases.flatMap(branchesOf)].flat();
}
function isFreeForm({ type, keys, items, matches, flags }) {
    const mayHoldFields = /^(any|object|array|link)$/.test(type) && flags?.presence !== 'forbidden';
    return mayHoldFields && !(keys ?? items ?? matches);
}
/**
 * Joi adds the chosen branch of a `when()` to the schema that it is on. This adds every branch, so
 * that a field is declared if any of them declares it.
 */
function withEveryBranch({ whens = [], ...base }) {
    const branches = whens.flatMap(branchesOf);
    const isExhaustive = whens.every((when) => (when.switch?.at(-1) ?? when).otherwise);
    if (isFreeForm(base) && (!isExhaustive || branches.some(isFreeForm)))
        return base;
    return branches.reduce(withBranch, base);
}
function withBranch(base, branch) {
    const added = branch.whens ? withEveryBranch(branch) : branch;
    const merged = { ...added, ...base, flags: { ...added.flags, ...base.flags } };
    if (base.items && added.items)
        merged.items = [...base.items, ...added.items];
    if (base.matches && added.matches)
        merged.matches = [...base.matches, ...added.matches];
    if (!base.keys)
        return merged;
    const keys = { ...base.keys };
    for (const [name, field] of Object.entries(added.keys ?? {})) {
        const known = keys[name];
        keys[name] = known ? { ...known, whens: [...(known.whens ?? []), { schema: field }] } : field;
    }
    return { ...merged, keys };
}
/**
 * Combines alternatives, giving each a type. An untyped branch without fields would match any
 * object, and so let every undeclared field through.
 */
function anyOfObjects(branches) {
    if (branches.length === 1)
        return branches[0];
    const scalar = { not: { type: ['object', 'array'] } };
    const typed = branches.map((branch) => {
        if (branch.properties)
            return { ...branch, type: 'object' };
        return branch.items ? { ...branch, type: 'array' } : scalar;
    });
    return ifItFits({ anyOf: typed });
}

// Reads and sets the fields that a contract's options name, in a value that a schema library or an
// upgrade has returned. src/contract/field.rs finds the same fields in a message's bytes.
/** `name` is a top-level field or, if there is none of that name, a JSON Pointer. */
function readField(value, name) {
    const literal = member(value, name);
    return literal !== undefined || !name.startsWith('/') ? literal : readPath(value, pathOf(name));
}
function readPath(value, path) {
    return path.reduce(member, value);
}
/**
 * Returns the value with one field added. A non-object, such as a string, is returned unchanged.
 */
function withField(value, name, added) {
    function add(parent, [key, ...rest]) {
        if (key === undefined)
            return added;
        if (typeof parent !== 'object' || parent === null || Array.isArray(parent))
            return parent;
        const child = add(member(parent, key) ?? {}, rest);
        if (Object.getPrototypeOf(parent) !== Object.prototype) {
            // A copy of a class's instance would lack its private fields.
            Reflect.set(parent, key, child);
            return parent;
        }
        // Copy the object, since it may be a default value that the library gives to every caller.
        const copy = { ...parent, [key]: child };
        return Object.isFrozen(parent) ? Object.freeze(copy) : copy;
    }
    return add(value, pathOf(name));
}
function pathOf(name) {
    if (!name.startsWith('/'))
        return [name];
    const keys = name.slice(1).split('/');
    return keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}
function member(parent, key) {
    const isOwn = typeof parent === 'object' && parent !== null && Object.hasOwn(parent, key);
    return isOwn ? parent[key] : undefined;
}
function inVersion(option, version = -1) {
    if (typeof option !== 'object' || Array.isArray(option))
        return option;
    const byVersion = option;
    return byVersion[version] ?? Object.values(byVersion).at(-1);
}
/** For an unknown version, this function and `subjectField` use the contract's last version. */
function keyFields(file, version) {
    return inVersion(file.idempotencyKey, version);
}
function subjectField(file, version) {
    return inVersion(file.subject, version);
}

// Runs a schema library on a message.
const ASYNCHRONOUS = "A contract's schema must not be asynchronous.";
/** How zod and Yup report a promise. Other errors may quote a message that holds the same words. */
const MET_A_PROMISE = /^(Encountered Promise during s|Async\w* \w+ encountered during s|S|Validation test of type: .* during a s)ynchronous (parse|validate)/;
/** `isFieldName` says whether the schema has a field of that name anywhere. */
function parserOf(source, vendor, isFieldName) {
    const parse = vendor === 'zod' && 'safeParse' in Object(source)
        ? zodParser(source)
        : vendor === 'yup'
            ? yupParser(source)
            : standardParser(source);
    return (value) => {
        try {
            const result = parse(value);
            if (!result.paths)
                return result;
            return {
                ...result,
                paths: result.paths.map((path) => withoutValues(path, value, isFieldName)),
            };
        }
        catch (cause) {
            if (cause instanceof AsynchronousSchemaError)
                throw cause;
            if (MET_A_PROMISE.test(cause?.message)) {
                throw new AsynchronousSchemaError(ASYNCHRONOUS);
            }
            return { paths: [], cause };
        }
    };
}
/**
 * Cuts a path at a key that is neither in the message nor a field's name. A transform has made such
 * a key, perhaps from one of the message's values.
 */
function withoutValues(path, message, isFieldName) {
    const end = path.findIndex((step, at) => typeof step === 'string' &&
        !isFieldName(step) &&
        readPath(message, path.slice(0, at + 1)) === undefined);
    return end === -1 ? path : path.slice(0, end);
}
function standardParser({ '~standard': standard }) {
    return (value) => {
        const result = standard.validate(value);
        if ('then' in result) {
            Promise.resolve(result).catch(() => { });
            throw new AsynchronousSchemaError(ASYNCHRONOUS);
        }
        const { issues } = result;
        return issues ? { paths: pathsOf(issues), cause: issues } : { value: result.value };
    };
}
/**
 * Uses `safeParse`, because zod's `~standard.validate` returns a promise when the schema throws.
 * The schema would then look asynchronous.
 */
function zodParser(schema) {
    return (value) => {
        const { data, error } = schema.safeParse(value);
        return error ? { paths: pathsOf(error.issues), cause: error } : { value: data };
    };
}
/** Uses `validateSync`, because Yup's `~standard.validate` always returns a promise. */
function yupParser(schema) {
    return (value) => {
        try {
            return { value: schema.validateSync(value, { abortEarly: false, disableStackTrace: true }) };
        }
        catch (cause) {
            const { inner } = cause;
            if (!Array.isArray(inner))
                throw cause;
            return { paths: pathsOf(inner.map(({ path = '' }) => ({ path: yupPath(path) }))), cause };
        }
    };
}
/** Parses a path in Yup's notation, such as `lines[0].cents` or `by["a.b"]`. */
function yupPath(text) {
    const steps = text.matchAll(/\["(.*?)"\]|\[(\d+)\]|[^.[]+/gs);
    return Array.from(steps, ([name, quoted, index]) => quoted ?? (index ? Number(index) : name));
}
/**
 * Sanitises the issues' paths. A library may report any path, but Rust accepts neither a lone
 * surrogate nor a negative index.
 */
function pathsOf(issues) {
    return Array.from(issues, ({ path = [] }) => Array.from(path, (step) => {
        const key = typeof step === 'object' ? step?.key : step;
        return typeof key === 'number' && key >>> 0 === key ? key : String(key).toWellFormed();
    }));
}

// Describes what decides the values that a library's code is given. A `refine` that has not changed
// may still refuse a message, if it now sees other fields or defaults than the producer's did.
const ANNOTATIONS = new Set(['title', 'description', 'deprecated', 'examples']);
/**
 * Lists the fields, defaults and conversions within `schema`. Rules that only accept or refuse a
 * value are left out, since they do not change it and `compat` can judge them itself.
 */
function valueShapeOf(schema, resolve) {
    const facts = [];
    const pending = [['', schema]];
    const firstPlaces = new Map();
    for (const [start, top] of pending) {
        const parts = Array.from(subschemas(top))
            .filter(([pointer]) => !pointer.startsWith('/$defs/'))
            .map(([pointer, part]) => [start + placeOf(pointer, top), part]);
        for (const [place, part] of parts.sort(byPlace)) {
            for (const fact of factsOf(part))
                facts.push([place, fact]);
            const target = resolve(part.$ref);
            if (!target)
                continue;
            if (firstPlaces.has(target))
                facts.push([place, { sameAs: firstPlaces.get(target) }]);
            else
                pending.push([place, target]);
            firstPlaces.set(target, firstPlaces.get(target) ?? place);
        }
    }
    return facts.sort(byPlace);
}
const byPlace = ([one], [other]) => Number(one > other) - Number(one < other);
function factsOf(part) {
    const conversions = gapsOf(part).filter(({ changesValue, effect, what }) => changesValue || (effect === 'output' && what));
    return [
        ...Object.keys(part.properties ?? {})
            .sort()
            .map((field) => ({ field })),
        ...['default', NATIVE_TYPE].filter((key) => key in part).map((key) => ({ [key]: part[key] })),
        ...(part.additionalProperties ? ['keeps other fields'] : []),
        ...conversions.map(({ code }) => ({ conversion: code })),
    ];
}
/**
 * Lists the other branches of each union around `pointer` that may take the same values. A producer
 * may have accepted a value by such a branch, without the consent of the code at `pointer`.
 */
function rivalBranchesOf(pointer, root, resolve) {
    const steps = pointer.matchAll(/\/(?:properties|\$defs)\/[^/]*|(\/anyOf)\/(\d+)/g);
    return Array.from(steps).flatMap(({ 1: keyword, 2: number, index }) => {
        if (!keyword)
            return [];
        const listed = readField(root, pointer.slice(0, index) + keyword);
        const branches = listed.map((branch) => resolve(branch.$ref) ?? branch);
        const [own] = branches.splice(Number(number), 1);
        return branches.filter((other) => mayOverlap(own, other)).map(withoutAnnotations);
    });
}
function mayOverlap(one, other) {
    const [kind, otherKind] = [one, other].map(({ type }) => (type === 'integer' ? 'number' : type));
    if (typeof kind === 'string' && typeof otherKind === 'string' && kind !== otherKind)
        return false;
    // A tag that both branches let a value omit does not tell them apart.
    const required = [one, other].flatMap((branch) => (branch.required ?? []));
    return !required.some((name) => {
        const [tags, otherTags] = [one, other].map((branch) => tagsOf(branch, name));
        return tags && otherTags && !tags.some((tag) => otherTags.includes(tag));
    });
}
/** Returns the constants that a branch allows in the field `name`, if it allows nothing else. */
function tagsOf(branch, name) {
    const field = Object(Object(branch.properties)[name]);
    return 'const' in field ? [field.const] : field.enum;
}
/** Copies a schema without its annotations. A field or a default's key of such a name is kept. */
function withoutAnnotations(schema) {
    const parts = new Set(Array.from(subschemas(schema), ([, part]) => part));
    function copy(value) {
        if (typeof value !== 'object' || value === null)
            return value;
        if (Array.isArray(value))
            return value.map(copy);
        // Spreading keeps the gaps, which are under a symbol.
        const copied = { ...value };
        for (const [key, member] of Object.entries(value)) {
            if (parts.has(value) && ANNOTATIONS.has(key))
                delete copied[key];
            else
                copied[key] = copy(member);
        }
        return copied;
    }
    return copy(schema);
}
/**
 * Says where code runs, so that moving it to another field changes the fingerprint. A union's branch
 * is known by its constant fields and a definition by nothing, since their numbers may shift.
 */
function placeOf(pointer, root) {
    const steps = /\/properties\/[^/]*|(\/\$defs\/[^/]*)|(\/(?:any|one|all)Of\/\d+)/g;
    return pointer.replace(steps, (step, definition, branch, at) => {
        if (!branch)
            return definition ? '' : step;
        const { properties = {} } = readField(root, pointer.slice(0, at) + step);
        const fields = Object.values(properties);
        return fields.flatMap((field) => field.const ?? []).join();
    });
}

// Records in an exported schema where its library checks more, and with which code.
/** A keyword at the root. It lists the paths in a message at which the library checks more. */
const UNEXPORTED = 'x-queue-contract-unexported';
/**
 * Holds a fingerprint of the code at each such path, and of what decides the values that the code is
 * given. It ends in `?` if some code is hidden.
 */
const CODE$1 = 'x-queue-contract-code';
/** Returns the keywords to add to the root. */
function unexportedIn(root) {
    const byPath = new Map();
    const resolve = resolverOf(root);
    for (const [pointer, schema] of subschemas(root)) {
        const gaps = gapsOf(schema).filter(({ effect }) => effect !== 'output');
        if (gaps.length === 0)
            continue;
        const path = pathInMessage(pointer);
        const codes = gaps.map(({ code }) => code);
        const inputs = [valueShapeOf(schema, resolve), rivalBranchesOf(pointer, root, resolve)];
        byPath.set(path, [...(byPath.get(path) ?? []), [placeOf(pointer, root), codes, inputs]]);
    }
    if (byPath.size === 0)
        return {};
    const sorted = [...byPath].sort(([one], [other]) => (one < other ? -1 : 1));
    const fingerprints = sorted.flatMap(([path, here]) => {
        if (here.some(([, codes]) => codes.includes(undefined)))
            return [];
        const { text, isWhole } = codeText(here, resolve);
        return [[path, `${fingerprint(text)}${isWhole ? '' : '?'}`]];
    });
    return { [UNEXPORTED]: sorted.map(([path]) => path), [CODE$1]: Object.fromEntries(fingerprints) };
}
/** The paths in a message at which a change to the library's code may leave no trace in `root`. */
function hiddenCodeIn(root) {
    const fingerprints = Object(root)[CODE$1] ?? {};
    return Object.keys(fingerprints).filter((path) => fingerprints[path].endsWith('?'));
}
/** Converts a pointer into a schema to a path in the message, as far as it leads through fields. */
function pathInMessage(pointer) {
    const steps = pointer.match(/^(\/properties\/[^/]*|\/(any|one|all)Of\/\d+)*/)?.[0] ?? '';
    return steps.replace(/\/properties(\/[^/]*)|\/\w+\/\d+/g, '$1');
}

// Exports a Valibot schema to JSON Schema.
const FORMATS = {
    email: 'email',
    rfc_email: 'email',
    uuid: 'uuid',
    url: 'uri',
    iso_date: 'date',
    iso_timestamp: 'date-time',
    ipv4: 'ipv4',
    ipv6: 'ipv6',
};
/** These actions change only the TypeScript type. */
const TYPE_ONLY = /^(brand|flavor|readonly)$/;
/** The members in which an action keeps its settings and the user's functions. */
const SETTINGS = ['requirement', 'operation', 'config', 'form', 'locales', 'paths', 'initial'];
/** Valibot does not expose the functions of these actions. */
const HIDDEN = /^raw_(check|transform)$/;
/**
 * Returns the Valibot schema, even if it is wrapped in `toStandardJsonSchema()`. The wrapper does
 * not expose the schema. But its export looks the schema up in `referenceMap`, which a hook can
 * reach, so the hook intercepts that lookup.
 */
function unwrapValibot(source) {
    if (source.kind === 'schema')
        return source;
    let wrapped;
    const overrideSchema = ({ referenceMap }) => {
        referenceMap.get = (schema) => {
            wrapped = schema;
            return 'any';
        };
    };
    const libraryOptions = { definitions: { any: { type: 'any' } }, overrideSchema };
    const { jsonSchema } = source['~standard'];
    jsonSchema?.input({ target: 'draft-2020-12', libraryOptions });
    return wrapped;
}
function readValibot(source, exporter) {
    const typed = source.pipe ? readPipe(source.pipe, exporter) : readType$2(source, exporter);
    // This gap makes the library run, so that an asynchronous schema is reported as a mistake.
    const schema = source.async ? withGaps(typed, { code: [] }) : typed;
    return 'fallback' in source
        ? exporter.widen(schema, 'fallback() is not applied', 'catch', fallbackCode(source.fallback))
        : schema;
}
function readPipe([first, ...steps], exporter) {
    const notes = steps.filter(({ kind }) => kind === 'metadata');
    const checks = steps
        .filter(({ kind, type }) => kind !== 'metadata' && !TYPE_ONLY.test(type))
        .map((step) => readStep(step, exporter));
    return annotate(exporter.withChecks(exporter.export(first), checks), Object.assign({}, ...notes));
}
function readType$2(source, exporter) {
    const { type } = source;
    const part = (inner) => exporter.export(inner);
    const defaulted = (schema) => source.default === undefined ? schema : withDefault(schema, source.default);
    switch (type) {
        case 'string':
        case 'number':
        case 'boolean':
        case 'null':
            return { type };
        case 'date':
        case 'bigint':
            return nativeSchema(type);
        case 'any':
        case 'unknown':
            return {};
        case 'never':
        case 'undefined':
        case 'void':
            return NEVER;
        case 'literal':
            return constantsOf([source.literal]);
        case 'picklist':
        case 'enum':
            return constantsOf(source.options);
        case 'optional':
        case 'exact_optional':
        case 'undefinedable':
            return defaulted(part(source.wrapped));
        case 'nullable':
        case 'nullish':
            return defaulted(orNull(part(source.wrapped)));
        case 'non_optional':
            return part(source.wrapped);
        case 'non_nullable':
        case 'non_nullish':
            return { allOf: [part(source.wrapped), { not: { type: 'null' } }] };
        case 'lazy':
            // A getter that looks at the value may return any schema.
            if (source.getter.length > 0)
                return exporter.leftToLibrary('this lazy()', source.getter, UNSEEN);
            return exporter.lazy(source.getter, () => part(source.getter(undefined)));
        case 'union':
        case 'variant':
            return unionOf(source.options.map(part));
        case 'intersect':
            return source.options.length > 0 ? { allOf: source.options.map(part) } : NEVER;
        case 'array':
            return { type: 'array', items: part(source.item) };
        case 'record':
            return recordOf(part(source.key), part(source.value));
        case 'tuple':
        case 'loose_tuple':
        case 'strict_tuple':
        case 'tuple_with_rest':
            return readTuple$1(source, exporter);
        case 'object':
        case 'loose_object':
        case 'strict_object':
        case 'object_with_rest': {
            const fields = Object.entries(source.entries).map(([name, field]) => [name, part(field), !mayBeAbsent$1(field)]);
            return objectOf(fields, type === 'object' ? 'strip' : restOf(source, exporter));
        }
        default:
            if (source.class === Date)
                return nativeSchema('date');
            return /^(map|set|symbol|nan|blob|file|function|promise|instance)$/.test(type)
                ? neverSent(`this "${type}" schema`)
                : exporter.leftToLibrary(`this "${type}" schema`, source.check ?? UNSEEN);
    }
}
function restOf({ type, rest }, exporter) {
    return rest ? exporter.export(rest) : !type.startsWith('strict') && {};
}
function readTuple$1(source, exporter) {
    const { items, type } = source;
    const minItems = items.findLastIndex((item) => !mayTakeUndefined(item)) + 1;
    const parts = items.map((item) => exporter.export(item));
    const tuple = tupleOf(parts, minItems, restOf(source, exporter));
    // Valibot pads an array that is too short, and tuple() truncates one that is too long.
    if (minItems < items.length)
        return withGaps(tuple, { changesValue: true, code: [] });
    return type === 'tuple' ? withGaps(tuple, { effect: 'output', changesValue: true }) : tuple;
}
function mayBeAbsent$1(field) {
    return /^(optional|exact_optional|nullish)$/.test(field.type) || field.fallback !== undefined;
}
function mayTakeUndefined(source) {
    const { type, wrapped, options } = source;
    if (/^(optional|nullish|undefined(able)?|void|any|unknown|custom|lazy)$/.test(type))
        return true;
    if (type === 'union' || type === 'intersect')
        return options.some(mayTakeUndefined) || 'fallback' in source;
    return 'fallback' in source || (wrapped !== undefined && mayTakeUndefined(wrapped));
}
function readStep(step, exporter) {
    const { kind, type, requirement } = step;
    if (kind === 'schema') {
        const what = 'the pipe is enforced only up to its second schema';
        const next = exporter.export(step);
        return { name: type, what, changesValue: true, code: [next], next };
    }
    const settings = SETTINGS.map((name) => Reflect.get(step, name));
    const code = [...settings, HIDDEN.test(type) ? UNSEEN : undefined];
    const other = { name: type, code, changesValue: kind !== 'validation' };
    if (kind !== 'validation' || step.async)
        return other;
    const format = FORMATS[type];
    const isPattern = requirement instanceof RegExp;
    if (format && !(isPattern && exporter.parse))
        return formatCheck(format, code);
    if (isPattern)
        return patternCheck(requirement, format);
    return exactCheck(type, requirement) ?? other;
}
function exactCheck(type, requirement) {
    const length = (min, max) => lengthCheck({ min, max }, 'utf16');
    const checks = {
        min_length: () => length(requirement),
        max_length: () => length(undefined, requirement),
        length: () => length(requirement, requirement),
        non_empty: () => length(1),
        empty: () => length(undefined, 0),
        min_value: () => boundCheck('min', requirement, true),
        max_value: () => boundCheck('max', requirement, true),
        gt_value: () => boundCheck('min', requirement, false),
        lt_value: () => boundCheck('max', requirement, false),
        integer: () => integerCheck(),
        safe_integer: () => integerCheck(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER),
        finite: () => ({ name: type, number: {} }),
        multiple_of: () => multipleCheck(requirement),
        starts_with: () => textCheck('start', requirement),
        ends_with: () => textCheck('end', requirement),
    };
    return checks[type]?.();
}

// Exports a Yup schema. Yup coerces almost any value to the declared type. So only the field names,
// the dates and the defaults are exported, and Yup does all the checking.
function readYup(source) {
    // Defaults are left out of the fingerprinted rules, since a default may be the current time.
    const rules = JSON.stringify(source.describe(), function (key, value) {
        if (key === 'default' && typeof this.type === 'string')
            return undefined;
        return value instanceof RegExp ? String(value) : value;
    });
    const functions = partsOf(source).map(({ tests, transforms, builder }) => [
        tests?.map(({ OPTIONS }) => OPTIONS?.test),
        transforms,
        builder,
    ]);
    return withGaps(fromYup(source, false), { code: [rules, functions, UNSEEN] });
}
const tupleIn = ({ spec }) => (Array.isArray(spec?.types) ? spec.types : undefined);
function partsOf(schema) {
    const { fields = {}, innerType } = schema;
    const inner = [Object.values(fields), innerType ?? tupleIn(schema) ?? []].flat();
    return [schema, ...inner.flatMap(partsOf)];
}
/** Whether only a value can tell which fields are declared, here or further down. */
function dependsOnValue({ type = '', conditions = [], transforms = [] }) {
    const hasCode = conditions.length + transforms.length > 0;
    return type === 'lazy' || (hasCode && /^(mixed|object|array|tuple)$/.test(type));
}
function fromYup(source, isWithinOpen) {
    const { type, fields = {}, innerType, spec } = source;
    const isOpen = isWithinOpen || dependsOnValue(source);
    const part = (inner) => fromYup(inner, isOpen);
    const entries = Object.entries(fields);
    let schema = {};
    if (type === 'date')
        schema = COERCED_DATE;
    else if (type === 'tuple')
        schema = { prefixItems: tupleIn(source)?.map(part) };
    else if (innerType)
        schema = { items: part(innerType) };
    else if (entries.length > 0) {
        // No field is exported as required, since `when()` may make any field optional.
        const named = entries.map(([name, field]) => [name, part(field), false]);
        schema = outline(named, isOpen ? {} : 'keep');
    }
    return spec?.default === undefined ? schema : withDefault(schema, spec.default);
}
/**
 * Returns a function that finds a message's undeclared fields, if the export cannot say them all. It
 * takes the message as it was sent and as Yup has returned it.
 */
function undeclaredFinder(source) {
    if (!partsOf(source).some(dependsOnValue))
        return undefined;
    return (message, output) => {
        function find(given, sent, path) {
            if (!given || typeof sent !== 'object' || sent === null)
                return [];
            const parent = path.length > 0 ? readPath(output, path.slice(0, -1)) : undefined;
            const schema = given.resolve({ value: sent, parent });
            const { fields = {}, innerType, transforms = [] } = schema;
            // A transform may rename fields, as `camelCase()` does.
            const value = transforms.reduce((last, transform) => transform.call(schema, last, sent, schema, {}), sent);
            if (Array.isArray(value)) {
                return value.flatMap((item, at) => find(innerType ?? tupleIn(schema)?.[at], item, [...path, at]));
            }
            if (Object.keys(fields).length === 0)
                return [];
            return Object.entries(value ?? {}).flatMap(([name, member]) => Object.hasOwn(fields, name)
                ? find(fields[name], member, [...path, name])
                : [[...path, name]]);
        }
        return find(source, message, []);
    };
}

// Finds the settings that zod keeps inside its own functions, by calling those functions. Each is
// first recognised by its text, so that no function of the user's with side effects is called.
/** Returns what `z.stringbool()` makes of each of its words, or undefined for another codec. */
function stringBoolWords(transform) {
    if (!/expected:\s*["'`]stringbool["'`]/.test(String(transform)))
        return undefined;
    const issues = [];
    try {
        transform('\0', { issues });
        const words = (issues[0]?.values ?? []).flatMap((word) => [word, word.toUpperCase()]);
        return words.sort().map((word) => [word, transform(word, { issues: [] })]);
    }
    catch {
        // This release of zod calls the function in another way.
        return undefined;
    }
}
/** Each of Unicode's four normal forms spells this text differently. */
const TELLS_FORMS_APART = '\u1E9B\u0323';
/** Returns a text that stands for the form of `normalize()`, or undefined for another function. */
function normalForm(overwrite) {
    if (!/^\(?([\w$]+)\)?\s*=>\s*\1\.normalize\([\w$]+\)$/.test(String(overwrite)))
        return undefined;
    try {
        return overwrite(TELLS_FORMS_APART);
    }
    catch {
        // The form is not one of the four, so every message will be refused.
        return undefined;
    }
}

// Reads the checks on a zod 4 schema.
const FLOAT32 = 3.4028234663852886e38;
const NUMBER_FORMATS = {
    safeint: integerCheck(Number.MIN_SAFE_INTEGER, Number.MAX_SAFE_INTEGER),
    int32: integerCheck(-2147483648, 2 ** 31 - 1),
    uint32: integerCheck(0, 2 ** 32 - 1),
    float32: { name: 'float32', number: { minimum: -FLOAT32, maximum: FLOAT32 } },
    float64: { name: 'float64', number: {} },
};
/** zod checks these formats by their pattern alone. It may check any other format with code. */
const BY_PATTERN = /^(regex|g?uu?id|email|emoji|nanoid|cuid2?|ulid|xid|ksuid|date(time)?|time|duration|ipv4|cidrv4|mac|e164|(lower|upper)case)$/;
const STANDARD_FORMATS = {
    guid: 'uuid',
    datetime: 'date-time',
    ...Object.fromEntries(['uuid', 'email', 'date', 'duration', 'hostname', 'ipv4', 'ipv6'].map((name) => [name, name])),
};
const BASE64 = /^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$/;
/** Whether the schema comes from zod 4.`minor` or a later release. */
function isFrom({ _zod: { version } }, minor) {
    return version.minor >= minor;
}
function checksOf$1(source, part) {
    const { def } = source._zod;
    // A format schema is also its own first check. So is z.custom(), but zod.ts treats that as a
    // type.
    const own = def.check && def.type !== 'custom' ? [def] : [];
    const checks = [
        ...own,
        ...(def.checks ?? []).map(({ _zod }) => ({ ..._zod.def, run: _zod.check })),
    ]
        .filter(({ check }) => check !== 'describe' && check !== 'meta')
        .map((check) => readCheck$1(check, isFrom(source, 5) ? 'code points' : 'utf16', part));
    return def.type === 'template_literal' ? [patternCheck(source._zod.pattern), ...checks] : checks;
}
function readCheck$1(def, unit, part) {
    const { check = '', minimum, maximum, length, format = '' } = def;
    if (/^(min_length|max_length|length_equals)$/.test(check)) {
        return lengthCheck({ min: minimum ?? length, max: maximum ?? length }, unit);
    }
    // superRefine() wraps the user's function in one of zod's own, so that code cannot be seen.
    if (check === 'custom') {
        return refinement('refine()', ...(def.fn ? [def.fn] : [def.run, UNSEEN]), def.when);
    }
    if (check === 'overwrite') {
        return transformation('trim(), toLowerCase() or the like', def.tx, normalForm(def.tx));
    }
    if (check === 'property' || check === 'properties') {
        const schemas = Object.entries(def.shape ?? { [String(def.property)]: def.schema });
        return { name: check, code: schemas.map(([name, schema]) => [name, part(schema)]) };
    }
    const byName = { name: format || check, code: [format || UNSEEN] };
    if (def.when)
        return byName;
    switch (check) {
        case 'greater_than':
        case 'less_than':
            return boundCheck(check === 'less_than' ? 'max' : 'min', def.value, Boolean(def.inclusive));
        case 'multiple_of':
            return multipleCheck(def.value);
        case 'number_format':
            return NUMBER_FORMATS[format] ?? byName;
        case 'string_format':
            return readFormat(def, format);
        default:
            return byName;
    }
}
function readFormat(def, name) {
    const { pattern, prefix, suffix, includes, protocol, hostname, fn } = def;
    if (prefix !== undefined)
        return textCheck('start', prefix);
    if (suffix !== undefined)
        return textCheck('end', suffix);
    if (includes !== undefined && !def.position)
        return textCheck('anywhere', includes);
    if (name === 'url') {
        const url = { ...formatCheck('uri', [protocol, hostname, def.normalize]), changesValue: true };
        if (!protocol && !hostname)
            return url;
        return { ...url, isFormat: false, what: "the URL's protocol and hostname are not checked" };
    }
    const code = [pattern, fn, def.alg];
    if (!pattern)
        return { name, code };
    const check = patternCheck(name === 'base64' ? BASE64 : pattern, STANDARD_FORMATS[name]);
    // A check with a pattern and a function is z.stringFormat(), whose function only tests the
    // pattern.
    if (BY_PATTERN.test(name) || fn)
        return check;
    const what = /^base64/.test(name) ? undefined : `the "${name}" check is only approximated`;
    return { ...check, name, isApproximate: true, what, code };
}

// Exports a zod 4 or zod/mini schema to JSON Schema.
const PIPE = 'transform(), preprocess() or pipe()';
function isZod(value) {
    return typeof value?._zod?.def?.type === 'string';
}
function readZod(source, exporter) {
    const checked = exporter.withChecks(readType$1(source, exporter), checksIn(source, exporter));
    const schema = source._zod.def.coerce ? exporter.coerced(checked) : checked;
    return annotate(schema, metadataOf(source));
}
function checksIn(source, exporter) {
    return checksOf$1(source, (inner) => partOf(inner, exporter));
}
function metadataOf(source) {
    const { __zod_globalRegistry: registry } = globalThis;
    return source.meta?.() ?? registry?.get(source);
}
function partOf(source, exporter) {
    return exporter.export(source, metadataOf(source)?.id);
}
function readType$1(source, exporter) {
    const { def, bag, values } = source._zod;
    const part = (inner) => partOf(inner, exporter);
    switch (def.type) {
        case 'string':
        case 'number':
        case 'boolean':
        case 'null':
            return { type: def.type };
        case 'template_literal':
            return { type: 'string' };
        case 'date':
        case 'bigint':
            return nativeSchema(def.type);
        case 'any':
        case 'unknown':
            return {};
        case 'never':
        case 'undefined':
        case 'void':
            return NEVER;
        case 'literal':
        case 'enum':
            return constantsOf([...(values ?? [])]);
        case 'optional':
        case 'nonoptional':
            return part(def.innerType);
        case 'nullable':
            return orNull(part(def.innerType));
        case 'readonly':
            return withGaps(part(def.innerType), { effect: 'output' });
        case 'default':
        case 'prefault':
            return withDefault(part(def.innerType), () => def.defaultValue);
        case 'catch':
        case 'success': {
            const what = `${def.type}() is not applied`;
            return exporter.widen(part(def.innerType), what, 'catch', fallbackCode(def.catchValue));
        }
        case 'lazy':
            return exporter.lazy(def.getter, () => part(source._zod.innerType));
        case 'pipe':
            return def.in._zod.def.type === 'transform'
                ? exporter.widen(part(def.out), `${PIPE} is not run`, 'preprocess', part(def.in))
                : exporter.withChecks(part(def.in), [
                    pipeInto(part(def.out), PIPE, def.transform, stringBoolWords(def.transform)),
                ]);
        case 'array':
            return { type: 'array', items: part(def.element) };
        case 'tuple':
            return readTuple(source, exporter);
        case 'object':
            return readObject(source, exporter);
        case 'record':
            return readRecord(source, exporter);
        case 'union':
            return readUnion(def, def.options.map(part), exporter.parse);
        case 'intersection':
            return readIntersection([part(def.left), part(def.right)], exporter);
        case 'custom':
            if (bag.Class === Date)
                return nativeSchema('date');
            return exporter.leftToLibrary('z.custom()', def.fn);
        case 'transform': {
            const gap = { changesValue: true, code: [def.transform] };
            return withGaps(exporter.leftToLibrary('z.transform()'), gap);
        }
        default:
            return /^(map|set|symbol|nan|function|file)$/.test(def.type)
                ? neverSent(`z.${def.type}()`)
                : exporter.leftToLibrary(`z.${def.type}()`);
    }
}
function readObject(source, exporter) {
    const { shape, catchall } = source._zod.def;
    // Since zod 4.4, a field is required unless marked optional, even if its schema accepts
    // undefined.
    const mayBeAbsent = (field) => field._zod.optin !== undefined || (!isFrom(source, 4) && takesUndefined(field));
    const fields = Object.entries(shape).map(([name, field]) => [name, partOf(field, exporter), !mayBeAbsent(field)]);
    const others = catchall && partOf(catchall, exporter);
    return objectOf(fields, catchall?._zod.def.type === 'never' ? false : (others ?? 'strip'));
}
function readTuple(source, exporter) {
    const { items, rest } = source._zod.def;
    const minItems = items.findLastIndex((item) => !takesUndefined(item)) + 1;
    const parts = items.map((item) => partOf(item, exporter));
    const tuple = tupleOf(parts, minItems, rest ? partOf(rest, exporter) : false);
    // zod's releases differ in how they treat missing items that are not plainly optional().
    const isPlain = items.slice(minItems).every(({ _zod }) => _zod.def.type === 'optional');
    return isPlain ? tuple : withGaps(tuple, { code: [] });
}
function readRecord(source, exporter) {
    const { keyType, valueType, mode, partial } = source._zod.def;
    const [key, value] = [partOf(keyType, exporter), partOf(valueType, exporter)];
    const names = partial ? undefined : keyType._zod.values;
    if (names) {
        const isRequired = !takesUndefined(valueType);
        const fields = [...names].map((name) => [String(name), value, isRequired]);
        const object = objectOf(fields, mode === 'loose' ? {} : false);
        const isPlain = isRequired && /^(enum|literal)$/.test(keyType._zod.def.type);
        return isPlain ? object : withGaps(object, { code: [key] });
    }
    if (mode !== 'loose')
        return recordOf(key, value);
    const [check, ...more] = checksIn(keyType, exporter);
    if (key.type === 'string' && check === undefined)
        return recordOf(key, value);
    if (key.pattern !== undefined && !check?.isApproximate && more.length === 0) {
        return { type: 'object', patternProperties: { [key.pattern]: value } };
    }
    const what = 'looseRecord() also checks the keys that zod would let pass';
    return { type: 'object', additionalProperties: exporter.widen(value, what, undefined, key) };
}
function readUnion(def, branches, parse) {
    const { discriminator: tag, options } = def;
    if (tag === undefined && def.inclusive === false) {
        // `oneOf` would refuse a value if its branches differ only in code that was not exported.
        return parse ? withGaps(unionOf(branches), { code: ['xor'] }) : { oneOf: branches };
    }
    const untagged = options.filter(({ _zod }) => tag && _zod.propValues?.[tag]?.has(undefined));
    return untagged.length > 0 ? withGaps(unionOf(branches), { code: [tag] }) : unionOf(branches);
}
/**
 * zod allows a key that either side of an intersection declares. In `allOf` each side knows only
 * its own keys, so closed sides are opened when the library runs too.
 */
function readIntersection(sides, exporter) {
    let hasClosedSide = false;
    function open(side) {
        const { additionalProperties, propertyNames, ...rest } = exporter.resolve(side);
        if (additionalProperties === false || propertyNames) {
            hasClosedSide = true;
            return propertyNames ? { type: 'object' } : { ...rest, [UNDECLARED]: 'strip' };
        }
        const keyword = ['anyOf', 'allOf'].find((name) => name in rest && !('type' in rest));
        return keyword ? { ...rest, [keyword]: rest[keyword].map(open) } : side;
    }
    const opened = sides.map(open);
    if (!hasClosedSide)
        return { allOf: sides };
    const what = "a closed side of the intersection refuses the other side's fields; use extend()";
    return withGaps({ allOf: exporter.parse ? opened : sides }, { what, code: sides });
}
/** zod's own `isOptional()` would run the schema's refinements and transforms to find out. */
function takesUndefined({ _zod: { def, optin, values, innerType } }) {
    if (optin !== undefined || def.coerce || values?.has(undefined))
        return true;
    if (def.type === 'union')
        return def.options.some(takesUndefined);
    if (def.type === 'intersection')
        return [def.left, def.right].every(takesUndefined);
    if (def.type === 'nonoptional' && def.innerType._zod.def.type === 'optional')
        return false;
    if (/^(any|unknown|void|custom|transform|catch|success)$/.test(def.type))
        return true;
    const inner = def.innerType ?? def.in ?? innerType;
    return inner !== undefined && takesUndefined(inner);
}

// Exports a zod 3 schema to JSON Schema.
const WRAPPED = {
    Nullable: 'innerType',
    Readonly: 'innerType',
    Effects: 'schema',
    Branded: 'type',
    Pipeline: 'in',
};
function isZod3(value) {
    return /^Zod/.test(value?._def?.typeName ?? '');
}
const kindOf = ({ _def }) => _def.typeName.slice('Zod'.length);
function readZod3(source, exporter) {
    const { _def: def } = source;
    const checks = exporter.parse ? checksOf(source) : [];
    const checked = exporter.withChecks(readType(source, exporter), checks);
    return annotate(def.coerce ? exporter.coerced(checked) : checked, {
        description: def.description,
    });
}
function readType(source, exporter) {
    const { _def: def } = source;
    const kind = kindOf(source);
    const part = (inner) => exporter.export(inner);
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
            return NEVER;
        case 'Literal':
            return constantsOf([def.value]);
        case 'Enum':
        case 'NativeEnum':
            return constantsOf(enumValues(def.values));
        case 'Optional':
            return part(def.innerType);
        case 'Branded':
            return part(def.type);
        case 'Nullable':
            return orNull(part(def.innerType));
        case 'Readonly':
            return withGaps(part(def.innerType), { effect: 'output' });
        case 'Default':
            return withDefault(part(def.innerType), def.defaultValue);
        case 'Catch': {
            const value = fallbackCode(def.catchValue);
            return exporter.widen(part(def.innerType), 'catch() is not applied', 'catch', value);
        }
        case 'Effects':
            return readEffect(def, part(def.schema), exporter);
        case 'Pipeline':
            return exporter.withChecks(part(def.in), [pipeInto(part(def.out), 'pipe()')]);
        case 'Lazy':
            return exporter.lazy(def.getter, () => part(def.getter()));
        case 'Union':
        case 'DiscriminatedUnion':
            return unionOf(def.options.map(part));
        case 'Intersection':
            return { allOf: [part(def.left), part(def.right)] };
        case 'Array':
            return { type: 'array', items: part(def.type) };
        case 'Tuple':
            return tupleOf(def.items.map(part), def.items.length, def.rest ? part(def.rest) : false);
        case 'Record':
            return recordOf(part(def.keyType), part(def.valueType));
        case 'Object': {
            const fields = Object.entries(def.shape()).map(([name, field]) => [name, part(field), !mayBeAbsent(field, exporter.parse)]);
            if (kindOf(def.catchall) !== 'Never')
                return objectOf(fields, part(def.catchall));
            const isLoose = def.unknownKeys === 'passthrough';
            return objectOf(fields, def.unknownKeys === 'strict' ? false : isLoose ? {} : 'strip');
        }
        default:
            return neverSent(`z.${kind.toLowerCase()}()`);
    }
}
function readEffect({ effect }, inner, exporter) {
    const { type, transform } = effect;
    if (type === 'preprocess')
        return exporter.widen(inner, 'preprocess() is not run', 'preprocess', transform);
    // refine() wraps the user's function in one of zod's own, so the user's code cannot be seen.
    const check = transform
        ? transformation('transform()', transform)
        : refinement('refine()', effect.refinement, UNSEEN);
    return exporter.withChecks(inner, [check]);
}
function checksOf(source) {
    const { checks = [], minLength, maxLength, exactLength } = source._def;
    const lengths = [
        { min: minLength?.value, max: maxLength?.value },
        { min: exactLength?.value, max: exactLength?.value },
    ];
    if (kindOf(source) === 'Array')
        return lengths.map((range) => lengthCheck(range, 'utf16'));
    return checks.map((check) => readCheck(check, kindOf(source) === 'String'));
}
function readCheck({ message: _, ...check }, isString) {
    const { kind, value } = check;
    if (kind === 'min' || kind === 'max') {
        const isInclusive = check.inclusive ?? true;
        return isString
            ? lengthCheck({ [kind]: value }, 'utf16')
            : boundCheck(kind, value, isInclusive);
    }
    if (kind === 'length')
        return lengthCheck({ min: value, max: value }, 'utf16');
    if (kind === 'int')
        return integerCheck();
    if (kind === 'finite')
        return { name: kind, number: {} };
    if (kind === 'regex')
        return patternCheck(check.regex);
    if (kind === 'startsWith')
        return textCheck('start', value);
    if (kind === 'endsWith')
        return textCheck('end', value);
    if (kind === 'includes' && !check.position)
        return textCheck('anywhere', value);
    return { name: kind, changesValue: /^(trim|to\w+Case)$/.test(kind), code: [check] };
}
/** zod's own `isOptional()` would run the schema's refinements and transforms to find out. */
function mayBeAbsent(source, parse) {
    const { _def: def } = source;
    const kind = kindOf(source);
    const isOptional = (inner) => mayBeAbsent(inner, parse);
    if (/^(Optional|Default|Catch|Any|Unknown|Undefined|Void)$/.test(kind))
        return true;
    const coercesUndefined = def.coerce && (kind === 'String' || kind === 'Boolean');
    if (parse && (coercesUndefined || def.effect?.type === 'preprocess'))
        return true;
    if (kind === 'Literal')
        return def.value === undefined;
    if (kind === 'Union')
        return def.options.some(isOptional);
    if (kind === 'Intersection')
        return isOptional(def.left) && isOptional(def.right);
    if (kind === 'Lazy')
        return isOptional(def.getter());
    return kind in WRAPPED && isOptional(def[WRAPPED[kind]]);
}

// Converts a user's schema, from any library, to plain JSON Schema, and reports the rules that JSON
// Schema cannot express.
/** A keyword at the root of a library's exported schema. */
const LIBRARY = 'x-queue-contract-library';
const DRAFT = 'https://json-schema.org/draft/2020-12/schema';
/**
 * Remembers each conversion by the schema that it produced. A derived contract starts from that
 * schema, which alone reveals neither the parser nor the lost rules.
 */
const converted = new WeakMap();
/** The schema comes back frozen, with a warning for each rule that will not be enforced. */
function toJsonSchema(given, parse, formats = 'auto') {
    const { schema, parser, lost } = convert(given, parse);
    const warnings = lost
        .filter(({ isFormat }) => !isFormat || formats === 'auto')
        .map(({ pointer, what }) => `at #${pointer}: ${what}`);
    const paths = schema[UNEXPORTED];
    if (!parser && Array.isArray(paths)) {
        const places = paths.map((path) => path || 'the message').join(', ');
        warnings.push(`a schema library checks more of ${places} than this file holds`);
    }
    return { schema, parser, warnings };
}
function convert(given, parse) {
    const known = converted.get(given);
    if (known && (!known.source || Boolean(known.parser) === parse))
        return known;
    const source = known?.source ?? given;
    const vendor = isZod3(source) ? 'zod' : vendorOf(source);
    const lost = [];
    const result = vendor
        ? fromLibrary(source, vendor, parse)
        : { schema: copySchema(source, lost), lost };
    converted.set(result.schema, result);
    return result;
}
function fromLibrary(source, vendor, parse) {
    const exported = exportOf(source, vendor, parse);
    const gaps = allGaps(exported);
    for (const [pointer, { what, effect }] of gaps) {
        if (effect === 'fault')
            throw new Error(`at #${pointer}: ${what}`);
    }
    const isNeeded = gaps.length > 0;
    const parts = Array.from(subschemas(exported), ([, part]) => part);
    const repairs = parts.flatMap((part) => part[REPAIR] ?? []);
    for (const part of parts) {
        // A repair may hide a closed object's refusal, so encode must look for its other fields itself.
        if (repairs.length > 0 && part.additionalProperties === false)
            part[UNDECLARED] = 'keep';
        // Undeclared fields are not stripped if the library runs, since it must see what was sent. Nor
        // are they stripped with `parse: false`, which never changes a value.
        if (UNDECLARED in part && (isNeeded || !parse))
            part[UNDECLARED] = 'keep';
        if (!parse)
            delete part[LENGTH_UNIT];
    }
    const root = { $schema: DRAFT, ...exported, [LIBRARY]: vendor };
    if (parse) {
        const parser = {
            run: parserOf(source, vendor, fieldNameTest(exported)),
            isNeeded,
            preprocesses: repairs.includes('preprocess'),
            findUndeclared: vendor === 'yup' ? undeclaredFinder(source) : undefined,
        };
        const schema = copySchema({ ...root, ...unexportedIn(exported) }, []);
        return { schema, source, parser, lost: [] };
    }
    const lost = gaps.flatMap(([pointer, { what, isFormat }]) => what === undefined ? [] : [{ pointer, what, isFormat }]);
    return { schema: copySchema(root, []), source, lost };
}
/** If the export shows no field at all, every word counts as a field's name. */
function fieldNameTest(exported) {
    let names;
    return (name) => {
        names ??= new Set(fieldNamesIn(exported));
        return names.size > 0 ? names.has(name) : /^[a-z_]\w*$/i.test(name);
    };
}
function exportOf(source, vendor, parse) {
    if (isZod(source))
        return Exporter.run(source, readZod, parse);
    if (isZod3(source)) {
        const schema = Exporter.run(source, readZod3, parse);
        const what = "with parse: false, only a zod 3 schema's types and fields are enforced";
        return parse ? schema : withGaps(schema, { what });
    }
    const valibot = vendor === 'valibot' ? unwrapValibot(source) : undefined;
    if (valibot)
        return Exporter.run(valibot, readValibot, parse);
    const { internal, ast } = source;
    if (vendor === 'arktype' && internal)
        return Exporter.run(internal, readArkType, parse);
    if (vendor === 'effect' && ast) {
        // Always run Effect, since options that were given alongside the schema may change its output.
        return withGaps(Exporter.run(ast, readEffect$1, parse), { effect: 'output' });
    }
    if (vendor === 'joi' && parse)
        return readJoi(source);
    if (vendor === 'yup' && parse)
        return readYup(source);
    return ownExport(source, parse);
}
/** Uses the export of a library that we cannot read. What it omits is unknown, so it gets a gap. */
function ownExport({ '~standard': { vendor, jsonSchema } }, parse) {
    const gap = { what: `${vendor} may check more than it exports` };
    try {
        if (!jsonSchema)
            throw new Error('it does not implement Standard JSON Schema');
        return withGaps(structuredClone(jsonSchema.input({ target: 'draft-2020-12' })), gap);
    }
    catch (cause) {
        if (parse)
            return withGaps({}, gap);
        const reason = cause.message;
        throw new Error(`this ${vendor} schema needs parse: true, since ${reason}`, { cause });
    }
}

// Turns a definition into the contract file, which is plain JSON. Every default is written out, so
// that a later release can change a default without changing existing contracts. Rust validates the
// resulting file.
/** The default size limit: 256 KiB, inclusive. */
const MAX_MESSAGE_BYTES = defaults.maxBytes;
/**
 * Returns the default of `strict`. It is false for a contract file exported before 0.3.0, which has
 * no `strict` setting. Such a file is recognised by stating all four of these settings, none of
 * them as 'auto'.
 */
function isStrict({ versionField, maxBytes, formats, unknownFields }) {
    const settings = [versionField, maxBytes, formats, unknownFields];
    return settings.includes(undefined) || formats === 'auto' || unknownFields === 'auto';
}
function toContractFile(definition, isStrictByDefault) {
    const { parse = true, upgrade, versions, schema, refs, ...settings } = definition;
    const { name, versionField, maxBytes, formats, unknownFields, ...rest } = settings;
    if (typeof parse !== 'boolean')
        throw new ContractOptionError('parse must be true or false');
    refuseCode({ ...settings, versions, refs });
    const parsers = new Map();
    const warnings = [];
    function convert(place, source, version) {
        try {
            // A library parses only whole messages, so not a schema in `refs`, whose `version` is null.
            const converted = toJsonSchema(source, parse && version !== null, formats);
            const { parser } = converted;
            // With `bigIntegers` the library must run: the export would accept a bigint for a number.
            const isNeeded = parser?.isNeeded || definition.bigIntegers === true;
            if (parser)
                parsers.set(version, { ...parser, isNeeded });
            warnings.push(...converted.warnings.map((warning) => `${place}: ${warning}`));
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
    const upgrades = upgradesOf(upgrade, Object.keys(versions ?? {}).map(Number));
    if (upgrades.size > 0)
        rest.upgradedVersions = [...upgrades.keys()];
    const written = {
        versionField: versionField ?? defaults.versionField,
        maxBytes: maxBytes ?? defaults.maxBytes,
        formats: formats ?? defaults.formats,
        unknownFields: unknownFields ?? defaults.unknownFields,
    };
    if (isStrict(written) !== isStrictByDefault)
        rest.strict ??= isStrictByDefault;
    // Sorted, so that equal contracts have equal files.
    const sorted = Object.entries(rest).sort(([a], [b]) => (a < b ? -1 : 1));
    const first = { name, versionField: written.versionField, ...Object.fromEntries(sorted) };
    const file = { ...first, ...written, ...schemas };
    return { file, code: { parsers, upgrades }, warnings };
}
/** Throws for an option that JSON cannot hold, such as a function, which would be silently lost. */
function refuseCode(options) {
    for (const [option, given] of Object.entries(options)) {
        const isByVersion = option !== 'versions' && option !== 'refs' && typeof given === 'object';
        const values = isByVersion ? Object.values(given ?? {}).flat() : [given];
        const code = values.find((value) => /^(function|symbol|bigint)$/.test(typeof value));
        if (code === undefined)
            continue;
        throw new ContractOptionError(`${option} cannot be a ${typeof code}: only upgrade takes code. A field is given by its name, or by a JSON Pointer`);
    }
}
/** A value that is not an object is returned unchanged, so that Rust reports the mistake. */
function mapValues(object, map) {
    if (typeof object !== 'object' || object === null || Array.isArray(object))
        return object;
    return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(key, value)]));
}
/** `versions` must be in ascending order. */
function upgradesOf(upgrade, versions) {
    if (upgrade === undefined)
        return new Map();
    if (typeof upgrade !== 'object' || upgrade === null || Array.isArray(upgrade)) {
        throw new ContractOptionError('upgrade must be an object of functions, by version');
    }
    const steps = Object.entries(upgrade).map(([key, run]) => {
        const from = Number(key);
        const to = versions.find((version) => version > from);
        const mistake = (what) => new ContractDefinitionError(`upgrade has ${key}, ${what}`);
        if (!versions.includes(from))
            throw mistake('which is not in versions');
        if (to === undefined)
            throw mistake('but no later version to lead to');
        if (typeof run !== 'function') {
            throw new ContractOptionError(`upgrade has ${key}, which must be a function`);
        }
        return [from, { run, to }];
    });
    return new Map(steps);
}

// Converts a message's body to bytes, from whichever form a queue's client delivers it in.
const NO_BYTES = new Uint8Array(0);
/**
 * Returns a binary body's bytes without copying them, or undefined for any other value. It tests
 * the built-in tag, because `instanceof` fails on another realm's classes, as under Jest or `vm`.
 */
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

// Cells are the flat form in which a JavaScript value is passed to Rust. Each cell is two 32-bit
// words. src/wasm/flat/mod.rs defines the format.
/**
 * How many UTF-16 units of text are stored in front of the cells. It must match the constant in
 * Rust. Up to this length, copying characters one by one costs less than the call into Node that
 * copies longer text.
 */
const INLINE_UNITS = 80;
const FIRST_WORD = INLINE_UNITS / 2;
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
const DATE = 10;
const BIGINT = 11;
class Cells {
    constructor(wordCount) {
        this.words = new Int32Array(wordCount);
        this.units = new Uint16Array(this.words.buffer);
        this.doubles = new Float64Array(this.words.buffer);
        this.views = new Views(this.words);
    }
}

// Copies a value from the cells that flatten-value.ts has made of it. The copy shares its strings
// with the original, so no string has to be read back out of WebAssembly memory.
/**
 * Copies one value, which must hold no date or big integer. The members are not `#private`, so that
 * V8 can inline the methods.
 */
class ValueCopy {
    constructor(words, doubles, 
    /** The value's strings, in the order of their cells. */
    strings, tree) {
        this.words = words;
        this.doubles = doubles;
        this.strings = strings;
        this.tree = tree;
        /**
         * Set if the copy must not be used, and build-value.ts must build the value instead. The usual
         * cause is a key that needs special handling, such as `__proto__`.
         */
        this.isSpoiled = false;
        this.at = FIRST_WORD;
        this.string = 0;
    }
    next() {
        const head = this.words[this.at];
        this.at += 2;
        return (head & 15) === STRING ? this.strings[this.string++] : this.other(head & 15, head >> 4);
    }
    other(op, operand) {
        if (op === INTEGER)
            return this.words[this.at - 1];
        if (op < DOUBLE)
            return op === NULL ? null : op === TRUE;
        if (op === ARRAY)
            return this.array(operand);
        if (op === OBJECT)
            return this.object(operand);
        if (op !== DOUBLE)
            return (this.tree.copiers[operand] ?? this.generateCopier(operand))(this);
        this.at += 2;
        return this.doubles[(this.at >> 1) - 1];
    }
    array(count) {
        if (count === 1)
            return listOf(this.next());
        if (count === 2)
            return listOf(this.next(), this.next());
        const op = this.words[this.at] & 15;
        const array = op === INTEGER || op === DOUBLE ? [] : listOf();
        while (array.length < count)
            array.push(this.next());
        return array;
    }
    object(count) {
        const values = this.array(count);
        const object = {};
        for (let index = 0; index < count; index++) {
            const key = this.next();
            if (isOrdinaryKey(key))
                object[key] = values[index];
            else
                this.isSpoiled = true;
        }
        return object;
    }
    generateCopier(list) {
        const keys = this.tree.declared[list].split('"');
        const { prelude, object } = plainObjectCode(keys, keys.map(() => 'copy.next()'));
        const code = keys.every(isOrdinaryKey) && `${prelude}return (copy)=>${object}`;
        const spoil = (copy) => {
            copy.isSpoiled = true;
            return copy.array(keys.length);
        };
        this.tree.copiers[list] = (code && generate('', code)?.()) || spoil;
        return this.tree.copiers[list];
    }
}

// A trie of the key lists that encoded objects have had. A frequent list is declared to Rust once.
// From then on, an object with those keys is passed as the list's number and its values.
/** Every table here is bounded, since keys may be data. */
const MAX_NODES = 16_384;
const MAX_LISTS = 2048;
const MAX_KEYS = 256;
const SIGHTINGS_TO_DECLARE = 8;
/** A full tree is replaced after this many keys or lists have found no room in it. */
const MAX_MISSES = 8 * MAX_NODES;
/** Once a node's `novelty` exceeds this, the objects under its key are treated as maps. */
const NEW_KEYS_OF_A_MAP = 512;
const LONGEST_KEY = 128;
/** Matches a key that needs no escaping in JSON. */
const PLAIN_KEY = /^[ !#-[\]-\ud7ff]*$/;
/** A node of the trie. It stands for the list of keys on the path from the root to the node. */
class KeyNode {
    constructor(key, parent, count, 
    /** Whether the node is stored in the tree. If not, it lives only while its object is read. */
    isKept) {
        this.key = key;
        this.parent = parent;
        this.count = count;
        this.isKept = isKept;
        /** The number under which the list was declared, or -1 if it has not been declared. */
        this.number = -1;
        this.sightings = 0;
        /** The child that was followed last. The next object nearly always follows the same child. */
        this.next = undefined;
        /** The node for the first key of the last object that was found under this key. */
        this.inner = undefined;
        /** This map is created only when the node gets a second child. */
        this.children = undefined;
        /**
         * Measures how much the keys vary among the objects under this key. It rises with each new key,
         * and falls with each object whose key list is already declared.
         */
        this.novelty = 0;
        this.lastKeys = [];
        this.values = undefined;
    }
    /** Whether the objects under this key are maps, whose keys are data that would fill the tree. */
    get holdsMaps() {
        return this.novelty > NEW_KEYS_OF_A_MAP;
    }
    /**
     * Notes a map's keys. If the same keys come twice in a row, the objects are records after all.
     */
    countMap(keys) {
        if (keys.length === 0 || keys.length > MAX_KEYS)
            return;
        const { lastKeys } = this;
        const isSame = keys.length === lastKeys.length && keys.every((key, at) => key === lastKeys[at]);
        if (isSame)
            this.novelty = Math.max(0, NEW_KEYS_OF_A_MAP - 2 * keys.length);
        if (keys.every((key) => key.length <= LONGEST_KEY))
            this.lastKeys = keys;
    }
    /** Returns the one node that stands in for every key of the maps under this key. */
    mapValues() {
        this.values ??= new KeyNode('', undefined, 0, false);
        return this.values;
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
        /** The declared key lists, by number. Each list is joined with `"`, as Rust expects. */
        this.declared = [];
        /** The copier of each declared list, by the list's number. */
        this.copiers = [];
        this.#contractNodes = [];
        this.#nodes = 0;
        this.#misses = 0;
    }
    #contractNodes;
    #nodes;
    #misses;
    get isOutdated() {
        return this.#misses > MAX_MISSES;
    }
    /** Returns the node that acts as the parent key for whole messages of the contract in `slot`. */
    top(slot) {
        this.#contractNodes[slot] ??= new KeyNode('', undefined, 0, false);
        return this.#contractNodes[slot];
    }
    child(parent, key, under) {
        const { next } = parent;
        const child = (next?.key === key ? next : parent.children?.get(key)) ?? this.#add(parent, key, under);
        if (child.isKept)
            parent.next = child;
        return child;
    }
    /** Counts an object whose key list is not declared, and declares the list once it is frequent. */
    count(node) {
        if (++node.sightings < SIGHTINGS_TO_DECLARE || node === this.root)
            return;
        if (this.declared.length === MAX_LISTS)
            this.#misses++;
        else
            node.number = this.declared.push(node.keys().join('"')) - 1;
    }
    #add(parent, key, under) {
        under.novelty++;
        const hasRoom = this.#nodes < MAX_NODES;
        if (!hasRoom)
            this.#misses++;
        const isKept = hasRoom &&
            parent.isKept &&
            parent.count < MAX_KEYS &&
            key.length <= LONGEST_KEY &&
            PLAIN_KEY.test(key);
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

// Lets a Date that was read from a sender's text be encoded as that same text. A Date drops any
// digits beyond the millisecond, and those may be all that tells two jobs' keys apart.
/** A global symbol, so that a Date that was read through `import` also works through `require`. */
const SENT = Symbol.for('queue-contract.sent-date');
function withSentText(date, text) {
    const value = { text, time: date.getTime() };
    return Object.defineProperty(date, SENT, { value });
}
/** Returns the text that the Date was read from, unless it has since been set to another `time`. */
function sentTextOf(date, time) {
    const sent = date[SENT];
    return sent?.time === time ? sent.text : undefined;
}

// Flattens a JavaScript value into the cells that src/wasm/flat/mod.rs defines. Each property is
// read once. Reading stops at anything that JSON.stringify would change or drop. Rust makes every
// other check, and writes the JSON.
/**
 * Reading stops at this size, which is safely above the highest `maxBytes`. Each word and each
 * character that has been read stands for at least one byte of JSON.
 */
const GIVE_UP_SIZE = 16 * 1024 * 1024 + 1024;
/** This limit only ends the recursion. Rust enforces the real limit, which is lower. */
const GIVE_UP_DEPTH = 128;
/** The most words that one value takes, which is two cells. */
const VALUE_WORDS = 4;
const MAX_KEPT_WORDS = 256 * 1024;
const { hasOwnProperty: hasOwn } = Object.prototype;
/** Shortens a huge key. What remains is still long enough for Rust to refuse the value. */
const truncateKey = (key) => (key.length > GIVE_UP_SIZE ? key.slice(0, GIVE_UP_SIZE) : key);
/** The reusable buffer. It is unset while in use, since a getter may itself call encode. */
let idleCells;
let keyTree = new KeyTree();
/**
 * How much text the next message may store inline. Similar messages tend to follow one another, so
 * inlining is skipped if the last message's text did not all fit.
 */
let inlineRoom = INLINE_UNITS;
/**
 * A value in the form of cells. Each message gets a new instance, because V8 stores a new string
 * faster into a new object than into an old one. The members are not `#private`, because that would
 * make the methods too large to inline. A method that reads a value returns whether reading should
 * continue.
 */
class FlatValue {
    constructor(value, { slot, takesNativeValues }, 
    /** If given, this array collects the strings that `copy` needs. */
    strings) {
        this.strings = strings;
        this.broken = undefined;
        this.at = FIRST_WORD;
        this.inlineUnits = 0;
        /**
         * The strings that are not inline. One copy of their concatenation beats reading each character.
         */
        this.text = '';
        /** The total length of the keys that have yet to be appended to `text`. */
        this.pendingKeyLength = 0;
        if (keyTree.isOutdated)
            keyTree = new KeyTree();
        this.tree = keyTree;
        this.takesNativeValues = takesNativeValues;
        this.cells = idleCells ?? new Cells(1024);
        idleCells = undefined;
        this.words = this.cells.words;
        this.lastSafe = this.words.length - VALUE_WORDS;
        this.value(value, this.tree.top(slot), undefined);
    }
    /** Roughly a lower bound on the size of the value's JSON, in bytes. */
    get size() {
        return this.at + this.text.length + this.pendingKeyLength;
    }
    /** Passes the value to Rust. Returns false if reading stopped early, and Rust has refused it. */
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
    /**
     * Returns a copy of the value, or undefined if it cannot be copied from its cells. Call it before
     * another value is read, since the cells are reused.
     */
    copy() {
        const copy = new ValueCopy(this.words, this.cells.doubles, this.strings ?? [], this.tree);
        const value = copy.next();
        return copy.isSpoiled ? undefined : value;
    }
    /** `under` is the node of the key that holds this value, or that holds its enclosing array. */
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
            return this.otherScalar(value);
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
        this.strings?.push(value);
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
        return Number.isFinite(value) ? this.double(DOUBLE, value) : this.stop('number', 0);
    }
    double(head, value) {
        this.push(head, 2);
        this.cells.doubles[this.at >> 1] = value;
        this.at += 2;
        return true;
    }
    otherScalar(value) {
        if (typeof value !== 'bigint' || !this.takesNativeValues)
            return this.stop(typeof value, 0);
        return this.push(BIGINT, 2) && this.string(String(value));
    }
    otherObject(object, reason) {
        if (reason !== 'Date' || !this.takesNativeValues)
            return this.stop(reason, 0);
        const time = Date.prototype.getTime.call(object);
        const text = sentTextOf(object, time);
        return text === undefined ? this.double(DATE, time) : this.string(text);
    }
    container(container, under, parent) {
        for (let ancestor = parent; ancestor !== undefined; ancestor = ancestor.parent) {
            if (ancestor.container === container)
                return this.stop('cycle', 0);
        }
        const reason = whyNotData(container);
        const depth = parent === undefined ? 0 : parent.depth + 1;
        if (reason !== undefined || depth === GIVE_UP_DEPTH)
            return this.otherObject(container, reason);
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
    /** Reads the items, and returns the first word of the array's cell. `object` does likewise. */
    array(array, under, self) {
        const { length } = array;
        let count = 0;
        while (count < length && this.value(array[count++], under, self))
            ;
        return (count << 4) | ARRAY;
    }
    object(object, under, self) {
        if (under.holdsMaps)
            return this.map(object, under, self);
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
        if (node.number >= 0) {
            if (under.novelty > 0)
                under.novelty--;
            return (node.number << 4) | DECLARED;
        }
        this.tree.count(node);
        return this.spellKeys(node.keys());
    }
    map(object, under, self) {
        const keys = [];
        const inner = under.mapValues();
        for (const key in object) {
            if (!hasOwn.call(object, key))
                continue;
            const value = object[key];
            if (value === undefined)
                continue;
            keys.push(truncateKey(key));
            this.countPendingKey(key);
            if (!this.value(value, inner, self))
                break;
        }
        under.countMap(keys);
        return this.spellKeys(keys);
    }
    /** Counts a key toward the value's size before `spellKeys` appends it to `text`. */
    countPendingKey(key) {
        this.pendingKeyLength += key.length;
        this.stopIfTooLarge();
    }
    follow(node, key, under) {
        const child = this.tree.child(node, truncateKey(key), under);
        if (!child.isKept)
            this.countPendingKey(key);
        else if (child.count === 1)
            under.inner = child;
        return child;
    }
    spellKeys(keys) {
        this.grow(this.at + 2 * keys.length);
        let { text } = this;
        for (const key of keys) {
            this.strings?.push(key);
            this.push((key.length << 4) | STRING, INLINE_UNITS + text.length);
            text += key;
        }
        this.pendingKeyLength = Math.max(0, this.pendingKeyLength - (text.length - this.text.length));
        this.text = text;
        this.stopIfTooLarge();
        return (keys.length << 4) | OBJECT;
    }
    /** Reading stops at the next value, since a BREAK cell can stand only in place of a value. */
    stopIfTooLarge() {
        if (this.size > GIVE_UP_SIZE)
            this.lastSafe = -1;
    }
    makeRoom() {
        this.grow(this.at);
        return this.size <= GIVE_UP_SIZE || this.stop(undefined, 1);
    }
    /** Enlarges the buffer, if necessary, so that a value fits at `position`. */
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

// Reads the error that Rust has written for a refused message. The fields come in the order that
// src/wasm/flat_error.rs defines.
/**
 * Byte offsets are reported only for a body, since the caller of encode has no bytes to look at.
 */
function readError(memory, source, withStack = true) {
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
    const error = withStack ? new InvalidMessageError(explanation) : withoutStack(explanation);
    setIssueDetails(error, details);
    return error;
}
function withoutStack(explanation) {
    const limit = Error.stackTraceLimit;
    // A plain assignment would throw where Error is frozen.
    Reflect.set(Error, 'stackTraceLimit', 0);
    try {
        return new InvalidMessageError(explanation);
    }
    finally {
        Reflect.set(Error, 'stackTraceLimit', limit);
    }
}
class Fields {
    #numbers;
    #nextNumber;
    #text;
    #nextCharacter = 0;
    constructor(memory) {
        this.#numbers = memory.doubles;
        this.#nextNumber = memory.errorNumbers >>> 3;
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

// Wrappers around the calls that check a message in Rust. They never run a contract's own code.
const UNVERSIONED = -1;
const REFUSED = -2;
/** Up to this size, copying a body into WebAssembly costs less than checking its size first. */
const ALWAYS_COPIED = 1024;
/**
 * The most bytes that UTF-8 needs for one UTF-16 unit. A short string is given this much room,
 * which saves measuring it first.
 */
const BYTES_PER_UNIT = 3;
/**
 * WebAssembly memory never shrinks, so the instance is replaced after it refuses a value larger
 * than this. Bodies need no such rule: a large body is copied in only if it is within the
 * contract's limit.
 */
const MAX_REFUSED_BYTES = 1024 * 1024;
/** Decodes a body. With `asJob`, Rust also leaves in memory the texts that identity.ts reads. */
function consumeBody(body, binding, withStack = true, asJob = false) {
    const source = typeof body === 'string' || body instanceof Uint8Array ? body : toBytes(body);
    const core = coreFor(binding);
    try {
        const { slot } = binding;
        const isLong = source.length > ALWAYS_COPIED;
        const size = isLong && typeof source === 'string' ? utf8Length(source) : source.length;
        // Rust checks the size in any case. Checking it first avoids copying a huge body.
        let version = isLong ? core.raw.admit(slot, size) : UNVERSIONED;
        if (version !== REFUSED) {
            const length = core.memory.writeBody(source, isLong ? size : BYTES_PER_UNIT * size);
            version = asJob ? core.consumeJob(slot, length) : core.consume(slot, length);
        }
        if (version === REFUSED)
            return { ok: false, error: readError(core.memory, 'body', withStack) };
        return accepted(core.builder.build(), version);
    }
    catch (error) {
        discardCore();
        throw error;
    }
}
/**
 * Checks a value that is already parsed. Like `publishValue`, it reads the whole value before it
 * enters WebAssembly, so that no getter runs in the middle of a call.
 */
function consumeValue(value, binding) {
    const flat = new FlatValue(value, binding, []);
    const core = coreFor(binding);
    try {
        const { slot } = binding;
        if (!flat.writeTo(core, slot))
            return valueRefusal(core, flat);
        const unchanged = core.acceptUnchanged(slot);
        const copy = unchanged === REFUSED ? undefined : flat.copy();
        core.builder.hasReservedKey = false;
        if (copy !== undefined)
            return accepted(copy, unchanged);
        const version = core.raw.consume_value(slot);
        if (version === REFUSED)
            return valueRefusal(core, flat);
        return accepted(core.builder.build(), version);
    }
    catch (error) {
        discardCore();
        throw error;
    }
}
/**
 * Encodes a value. `whileInMemory` is called while Rust still holds the value, whether the value
 * was accepted or refused.
 */
function publishValue(value, binding, readBody, whileInMemory) {
    const flat = new FlatValue(value, binding);
    const core = coreFor(binding);
    try {
        const version = flat.writeTo(core, binding.slot) ? core.publish(binding.slot) : REFUSED;
        whileInMemory?.(core, version !== REFUSED);
        if (version === REFUSED)
            return valueRefusal(core, flat);
        return accepted(readBody(core), version);
    }
    catch (error) {
        discardCore();
        throw error;
    }
}
const asBytes = ({ memory }) => memory.copyOutput();
const asText = ({ memory, widenOutput }) => memory.readOutput(widenOutput());
/** Returns the strays of the value that has just been accepted, or undefined if it has none. */
function takeStrays(binding) {
    const { api, memory } = coreFor(binding);
    return memory.strayCount === 0 ? undefined : api.take_strays();
}
function toBytes(body) {
    const bytes = viewOf(body);
    if (bytes)
        return bytes;
    const advice = 'If the queue has parsed the JSON already, call checkValue.';
    throw new TypeError(`The body must be a Uint8Array, an ArrayBuffer or a string, not ${tagOf(body)}. ${advice}`);
}
function accepted(value, version) {
    return { ok: true, value, version: version === UNVERSIONED ? undefined : version };
}
/**
 * Reads the error for a refused value, and discards the instance if the value was large. Both sizes
 * are tested, because a string that was too long to be written has still taken up memory.
 */
function valueRefusal(core, flat) {
    const error = readError(core.memory, 'value');
    if (Math.max(flat.size, core.memory.messageLength) > MAX_REFUSED_BYTES)
        discardCore();
    return { ok: false, error };
}

// A `preprocess` is mostly written for the text that JSON holds, and some only for a Date or a
// bigint. So it is given the text first, and the value wherever the library has no use for that.
function parseWithTexts(parse, message, texts) {
    const first = parse(withTexts(message, texts));
    const isUsed = usesOf(first);
    const used = texts.filter(isUsed);
    if (used.length === texts.length)
        return first;
    const second = parse(withTexts(message, used));
    const isBetter = first.paths || (!second.paths && texts.filter(usesOf(second)).length > used.length);
    return isBetter ? second : first;
}
/** Returns a test of whether the library has neither refused nor dropped a text's value. */
function usesOf(result) {
    if (!result.paths)
        return ([, path]) => (readPath(result.value, path) ?? null) !== null;
    // A function that throws gives no path.
    const refused = new Set(result.paths.length > 0 ? result.paths.map(String) : ['']);
    return ([, path]) => !refused.has('') && !path.some((_, at) => refused.has(String(path.slice(0, at + 1))));
}
/** The user's code may change its input, so each run gets a copy. */
function withTexts(message, texts) {
    const copy = copyOf(message);
    for (const [text, path] of texts) {
        if (path.length === 0)
            return text;
        let holder = copy;
        for (let at = 0; at < path.length - 1; at++)
            holder = holder[path[at]];
        holder[path[path.length - 1]] = text;
    }
    return copy;
}
function copyOf(value) {
    if (typeof value !== 'object' || value === null)
        return value;
    if (Array.isArray(value))
        return value.map(copyOf);
    if (value instanceof Date)
        return new Date(value);
    const copy = { ...value };
    for (const name in copy)
        if (typeof copy[name] === 'object')
            copy[name] = copyOf(copy[name]);
    return copy;
}

// Runs a contract's own code on a message that Rust has accepted: first the schema library's
// parser, then any upgrades.
const MAX_PATHS = 100;
/** The `after…` methods must be called directly after Rust's check, with that check's result. */
class Conversion {
    #binding;
    #versionField;
    #code;
    #runsCode;
    #refusesUndeclared;
    /** Returns undefined if Rust's checks are sufficient. The contract must already be compiled. */
    static of(binding, settings, code) {
        const hasCode = code.parsers.size + code.upgrades.size > 0 || code.refusal;
        return hasCode || binding.takesNativeValues
            ? new Conversion(binding, settings, code)
            : undefined;
    }
    constructor(binding, settings, code) {
        [this.#binding, this.#code] = [binding, code];
        this.#versionField = settings.versionField;
        this.#refusesUndeclared = settings.unknownFields !== 'schema';
        const needsLibrary = [...code.parsers.values()].some(({ isNeeded }) => isNeeded);
        this.#runsCode = needsLibrary || code.upgrades.size > 0;
        // The library may turn a string back into a date where the exported schema declares no date.
        binding.takesNativeValues ||= needsLibrary;
    }
    afterDecode(result) {
        if (this.#code.refusal)
            return { ok: false, error: this.#code.refusal() };
        return result.ok && (this.#runsCode || this.#hasReservedKey()) ? this.#run(result) : result;
    }
    afterCheck(result) {
        if (this.#code.refusal)
            return { ok: false, error: this.#code.refusal() };
        return result.ok ? this.#run(result, takeStrays(this.#binding)) : result;
    }
    /**
     * Refuses an encoded message that the consumer's schema library or upgrade would refuse. If such
     * code has run, `onReceived` is given what the consumer will get.
     */
    afterEncode(encoded, onReceived) {
        if (this.#code.refusal)
            return { ok: false, error: this.#code.refusal() };
        if (!encoded.ok || !(this.#runsCode || this.#binding.takesNativeValues))
            return encoded;
        const strays = takeStrays(this.#binding);
        const { parsers, upgrades } = this.#code;
        const hasCode = parsers.get(encoded.version)?.isNeeded || upgrades.has(encoded.version);
        if (!hasCode && !strays)
            return encoded;
        const decoded = consumeBody(encoded.value, this.#binding);
        const received = decoded.ok ? this.#run(decoded, strays, this.#refusesUndeclared) : decoded;
        if (!received.ok)
            return received;
        onReceived?.(received.value);
        return encoded;
    }
    /** The version of what decode returns for a message that was sent as `version`. */
    versionReached(version) {
        const upgrade = this.#code.upgrades.get(version);
        return upgrade ? this.versionReached(upgrade.to) : version;
    }
    #hasReservedKey() {
        return this.#binding.core?.builder.hasReservedKey === true;
    }
    /** Runs the parser and the upgrades. It modifies `result`, whose value must not be shared. */
    #run(result, strays, refusesUndeclared = false) {
        const texts = strays?.map(([, path]) => readPath(result.value, path));
        const parsed = this.#parse(result);
        const lost = strays?.find(([, path], index) => parsed.paths
            ? parsed.paths.some((refused) => refused.join('/') === path.join('/'))
            : textOfNative(readPath(parsed.value, path)) !== texts?.[index]);
        if (lost)
            return this.#refuse([lost[1]], { stray: lost[0] });
        if (parsed.paths)
            return this.#refuse(parsed.paths, 'parse', () => parsed.cause);
        const undeclared = refusesUndeclared && this.#undeclaredIn(result, parsed.value);
        if (undeclared && undeclared.length > 0)
            return this.#refuse(undeclared, 'undeclared');
        result.value = parsed.value;
        return this.#upgrade(result);
    }
    /** The version field needs no declaration, and nor do the objects that hold it. */
    #undeclaredIn({ value, version }, output) {
        const paths = this.#code.parsers.get(version)?.findUndeclared?.(value, output);
        const toVersion = version === undefined ? [] : pathOf(this.#versionField);
        return paths?.filter((path) => path.some((step, at) => step !== toVersion[at]));
    }
    #parse(result) {
        const parser = this.#code.parsers.get(result.version);
        if (!parser || !(parser.isNeeded || this.#hasReservedKey()))
            return result;
        const field = this.#versionField;
        const isStated = result.version !== undefined && readField(result.value, field) !== undefined;
        const texts = parser.preprocesses
            ? JSON.parse(coreFor(this.#binding).api.preprocessed_texts())
            : [];
        const parsed = texts.length > 0 ? parseWithTexts(parser.run, result.value, texts) : parser.run(result.value);
        if (parsed.paths || !isStated || readField(parsed.value, field) !== undefined)
            return parsed;
        return { value: withField(parsed.value, field, result.version) };
    }
    #upgrade(result) {
        const { upgrades } = this.#code;
        for (let step = upgrades.get(result.version); step; step = upgrades.get(step.to)) {
            try {
                result.value = step.run(result.value);
            }
            catch (cause) {
                return this.#refuse([], { upgrade: step.to }, () => cause);
            }
            const { value } = result;
            if (value === undefined || typeof value?.then === 'function') {
                Promise.resolve(value).catch(() => { });
                throw new AsynchronousSchemaError(`The upgrade to version ${step.to} must return the message synchronously, not undefined or a promise.`);
            }
        }
        return result;
    }
    /**
     * Builds the refusal. The library's own error may quote the message, so it is kept behind the
     * function `revealCause`. A logger would print a `cause` property, but does not call functions.
     */
    #refuse(paths, fault, revealCause) {
        const error = withCore(this.#binding, ({ api, memory }) => {
            api.refuse_paths(this.#binding.slot, paths.slice(0, MAX_PATHS), fault);
            return readError(memory, 'value');
        });
        if (revealCause)
            Object.defineProperty(error, 'revealCause', { value: revealCause });
        return { ok: false, error };
    }
}
/** Returns the text that a Date or a bigint is sent as, or undefined for any other value. */
function textOfNative(value) {
    if (typeof value === 'bigint')
        return String(value);
    return (tagOf(value) === 'Date' && Date.prototype.toJSON.call(value)) || undefined;
}

/** Each copy of the package has its own symbol, because it has its own WebAssembly instance. */
const BINDING = Symbol('binding');
/** Global symbols, so that a contract defined through `import` also works through `require`. */
const FILE = Symbol.for('queue-contract.file');
const CODE = Symbol.for('queue-contract.code');
const releaseWhenCollected = new FinalizationRegistry((binding) => binding.core?.release(binding));
const fromOtherCopies = new WeakMap();
const MAX_REMEMBERED_WARNINGS = 1000;
const emittedWarnings = new Set();
/**
 * Defines a contract: the schemas and limits that producers and consumers of a message share. A
 * mistake in the definition throws here, not when the first message arrives.
 */
const defineContract = ((definition) => {
    if (typeof definition !== 'object' || definition === null) {
        throw new ContractDefinitionError('A contract is defined by an object: { name, versions }');
    }
    return define(definition, isStrict(definition));
});
/**
 * Makes a contract without converting or compiling it. The built-in contracts use this so that
 * importing the package is fast. So do contracts that are only passed to the compatibility prover,
 * which compiles them itself. `toJSON()` keeps the options in the order given.
 */
function uncheckedContract({ name, versions, schema, ...options }) {
    const { versionField, ...last } = defaults;
    const file = deepFreeze({
        name,
        versionField,
        ...options,
        ...last,
        ...options,
        versions,
        schema,
    });
    return assemble(uncompiledBinding(JSON.stringify(file), file), {}, []);
}
/** Refuses every message, whatever it holds. */
function refusingContract(name, refusal) {
    const file = uncheckedContract({ name, schema: {} }).toJSON();
    const binding = uncompiledBinding(JSON.stringify(file), file);
    const code = { parsers: new Map(), upgrades: new Map(), refusal };
    binding.conversion = Conversion.of(binding, file, code);
    return assemble(binding, {}, [], code);
}
function isContract(value) {
    return typeof value === 'object' && value !== null && FILE in value;
}
function bindingOf(contract) {
    return contract?.[BINDING] ?? bindFromOtherCopy(contract);
}
function bindFromOtherCopy(contract) {
    const file = contract?.[FILE];
    if (file === undefined) {
        if (typeof Object(contract).contractFor === 'function') {
            throw new TypeError('This takes one contract, and not a catalog: use catalog.contractFor(type)');
        }
        const rule = 'must be a built-in one, or come from defineContract()';
        throw new TypeError(`The contract ${contract === undefined ? 'is undefined. It ' : ''}${rule}`);
    }
    let binding = fromOtherCopies.get(contract);
    if (binding === undefined) {
        binding = uncompiledBinding(file, JSON.parse(file));
        const code = contract[CODE];
        compile(binding);
        if (code)
            binding.conversion = Conversion.of(binding, binding.settings, code);
        fromOtherCopies.set(contract, binding);
        releaseWhenCollected.register(contract, binding);
    }
    return binding;
}
function define(definition, isStrictByDefault) {
    const label = typeof definition.name === 'string' ? `Contract "${definition.name}"` : 'Contract';
    try {
        const { file, code, warnings: lost } = toContractFile(definition, isStrictByDefault);
        // Copy the settings, since the caller may later change its arrays. The schemas are already
        // copies.
        const { versions, schema, refs, ...settings } = file;
        const copied = deepFreeze(JSON.parse(JSON.stringify(settings)));
        const binding = uncompiledBinding(JSON.stringify(file), { ...copied, versions, schema, refs });
        const warnings = [...new Set([...lost, ...compile(binding)])];
        binding.conversion = Conversion.of(binding, binding.settings, code);
        for (const warning of warnings)
            warnOnce(`${label}, ${warning}`);
        const upgrade = Object.fromEntries([...code.upgrades].map(([from, { run }]) => [from, run]));
        return assemble(binding, { parse: definition.parse, upgrade }, warnings, code);
    }
    catch (error) {
        if (!(error instanceof ContractDefinitionError))
            throw error;
        const Mistake = error instanceof TypeError ? ContractOptionError : ContractDefinitionError;
        throw new Mistake(`${label}: ${error.message}`, error.cause ? { cause: error.cause } : {});
    }
}
function uncompiledBinding(file, settings) {
    return {
        file,
        core: undefined,
        slot: 0,
        takesNativeValues: false,
        settings,
        conversion: undefined,
    };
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
        const definition = { ...file, ...inherited, ...changes };
        if (code?.upgrades.size)
            delete definition.upgradedVersions;
        if (changes.versions)
            definition.versions = { ...versions, ...changes.versions };
        if (changes.upgrade && typeof changes.upgrade === 'object') {
            definition.upgrade = { ...inherited.upgrade, ...changes.upgrade };
        }
        return define(definition, isStrict(file));
    }
    const contract = {
        name: file.name,
        formerNames: file.formerNames ?? Object.freeze([]),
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
    releaseWhenCollected.register(contract, binding);
    return Object.freeze(contract);
}
function warnOnce(warning) {
    if (emittedWarnings.has(warning))
        return;
    if (emittedWarnings.size === MAX_REMEMBERED_WARNINGS)
        emittedWarnings.clear();
    emittedWarnings.add(warning);
    emitWarning('QUEUE_CONTRACT_UNENFORCED', warning, 'ContractWarning');
}

const id = { type: 'string', minLength: 1 };
/**
 * The built-in contract for `WeeklyDigest` messages, and the default contract of encode and decode.
 * A job is identified by `customer_id` and `job_id`, and its subject is `customer_id`.
 */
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
/**
 * The built-in contract for `UserReminder` messages. A job is identified by `event_id`, and its
 * subject is `user_id`.
 */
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
/**
 * Accepts any JSON that meets the wire rules. It is used to get canonical bytes to hash or store.
 */
const anyJson = /* @__PURE__ */ uncheckedContract({
    name: 'JSON',
    schema: {},
    maxBytes: 16_777_216,
});
/**
 * Like `anyJson`, but its name shows in an error that the envelope is at fault, not the message.
 */
const anyEnvelope = /* @__PURE__ */ uncheckedContract({
    name: 'envelope',
    schema: {},
    maxBytes: 16_777_216,
});
/** Like `anyJson`, but for JSON from third parties, in which an id may be a 64-bit integer. */
const anyPayload = /* @__PURE__ */ uncheckedContract({
    name: 'JSON',
    schema: {},
    maxBytes: 16_777_216,
    bigIntegers: true,
});

// The public encode and decode functions. Each runs the checks in Rust, and then the contract's own
// code, if it has any: a schema library's parser, and upgrades.
function encodeForPublish(value, ...given) {
    return unwrap(encode(value, bindingFor(given), asBytes));
}
/**
 * Like `encodeForPublish`, but returns the JSON as a string, for a broker that takes text.
 * @throws {InvalidMessageError} if a consumer of the same contract would refuse the value.
 */
function encodeToString(value, contract) {
    return unwrap(encode(value, bindingOf(contract), asText));
}
function decodeForConsume(body, ...given) {
    return unwrap(decode(body, bindingFor(given), true));
}
function checkValue(value, ...given) {
    return unwrap(check(value, bindingFor(given)));
}
/** Like `checkValue`, but returns either the error or the value with its version. */
function tryCheckValue(value, contract) {
    return check(value, bindingOf(contract));
}
function tryEncodeForPublish(value, ...given) {
    return encode(value, bindingFor(given), asBytes);
}
function tryDecodeForConsume(body, ...given) {
    return decode(body, bindingFor(given), false);
}
/** Like `tryEncodeForPublish`, but `readBody` decides whether the result is bytes or text. */
function tryEncodeAs(value, contract, readBody) {
    return encode(value, bindingOf(contract), readBody);
}
function bindingFor(given) {
    return bindingOf(given.length === 0 ? weeklyDigest : given[0]);
}
function encode(value, binding, readBody) {
    const result = publishValue(value, binding, readBody);
    return binding.conversion === undefined ? result : binding.conversion.afterEncode(result);
}
function decode(body, binding, withStack) {
    const result = consumeBody(body, binding, withStack);
    return binding.conversion === undefined ? result : binding.conversion.afterDecode(result);
}
function check(value, binding) {
    if (value === undefined)
        return decode(value, binding, true);
    const result = consumeValue(value, binding);
    return binding.conversion?.afterCheck(result) ?? result;
}
function unwrap(result) {
    if (result.ok)
        return result.value;
    throw result.error;
}

// The contracts of a service's job types. Each is compiled when it is first used.
/** A global symbol, so that a catalog defined through `import` also works through `require`. */
const CATALOG = Symbol.for('queue-contract.catalog');
/**
 * Defines a catalog, which gives each type of job its own contract. A contract is compiled when it
 * is first used, so a mistake in its schema throws then. Call `toJSON()` to check them all at once.
 */
const defineCatalog = ((definition) => {
    const { name, entries } = checkDefinition(definition);
    const types = Object.freeze([...entries.keys()]);
    const compiled = new Map();
    let forUnknownTypes;
    function contractFor(type) {
        let contract = compiled.get(type);
        if (contract)
            return contract;
        if (!entries.has(type)) {
            forUnknownTypes ??= refusingContract(name, () => unknownType(name, types));
            return forUnknownTypes;
        }
        contract = contractOf(type, entries.get(type));
        compiled.set(type, contract);
        return contract;
    }
    const contracts = Object.create(null);
    for (const type of types) {
        Object.defineProperty(contracts, type, { enumerable: true, get: () => contractFor(type) });
    }
    const toJSON = () => ({
        name,
        contracts: Object.fromEntries(types.map((type) => [type, contractFor(type).toJSON()])),
    });
    const catalog = Object.defineProperties({ name, types, contracts: Object.freeze(contracts) }, { contractFor: { value: contractFor }, toJSON: { value: toJSON }, [CATALOG]: { value: true } });
    return Object.freeze(catalog);
});
function isCatalog(value) {
    return typeof value === 'object' && value !== null && CATALOG in value;
}
function checkCatalog(value) {
    if (!isCatalog(value))
        throw new TypeError('catalog must come from defineCatalog().');
}
/** The error omits the unknown type, since that text may come from a payload. */
function unknownType(catalog, types) {
    const message = 'has a type that is not in the catalog';
    return new InvalidMessageError({
        code: 'UNKNOWN_TYPE',
        message: `${catalog}: the message ${message}`,
        issues: [{ path: '', keyword: 'type', message }],
        hint: `The types are: ${types.join(', ')}.`,
    });
}
function checkDefinition(definition) {
    if (typeof definition !== 'object' || definition === null) {
        throw new ContractDefinitionError('A catalog is defined by an object: { name, contracts }');
    }
    const { name, contracts, ...rest } = definition;
    if (typeof name !== 'string' || name === '') {
        throw new ContractOptionError('Catalog: name must be a string that is not empty');
    }
    const mistake = (text) => new ContractOptionError(`Catalog "${name}": ${text}`);
    const [unknown] = Object.keys(rest);
    if (unknown !== undefined)
        throw mistake(`there is no option "${unknown}"`);
    const isByType = typeof contracts === 'object' && !Array.isArray(contracts);
    const entries = new Map(isByType ? Object.entries(contracts ?? {}) : []);
    if (entries.size === 0)
        throw mistake('contracts must give each type a schema or a contract');
    for (const [type, entry] of entries) {
        if (type === '')
            throw mistake('a type must have a name');
        // ArkType's and Effect's schemas are functions.
        if (entry !== null && /^(object|function|boolean)$/.test(typeof entry))
            continue;
        throw mistake(`"${type}" must have a schema or a contract, and has ${entry && typeof entry}`);
    }
    return { name, entries };
}
function contractOf(type, entry) {
    if (isContract(entry))
        return entry;
    const definition = isDefinition(entry) ? entry : { schema: entry };
    return defineContract({ name: type, ...definition });
}
/**
 * Tells a contract's definition from a bare schema. Neither `versions` nor `schema` is a JSON
 * Schema keyword, but a library's schema object may have a member of either name.
 */
function isDefinition(value) {
    if (typeof value !== 'object' || value === null || '~standard' in value)
        return false;
    return 'versions' in value || 'schema' in value;
}

// Lets any number of calls wait for one event, at a constant cost for each.
/**
 * Callbacks in the order in which they began to wait. This is a linked list, because a Set that
 * changes all the time keeps its removed members alive through its outgrown hash tables.
 */
class Waiters {
    /** Stands before the first waiter and after the last. */
    #ends = {};
    constructor() {
        this.#ends.previous = this.#ends.next = this.#ends;
    }
    get isEmpty() {
        return this.#ends.next === this.#ends;
    }
    /** Returns a function that removes the callback, if it is still waiting. */
    add(callback) {
        const next = this.#ends;
        const link = { callback, previous: next.previous, next };
        link.previous.next = next.previous = link;
        return () => unlink(link);
    }
    /** Removes the first callback and calls it. */
    callFirst() {
        const first = this.#ends.next;
        const { callback } = first;
        unlink(first);
        callback?.();
    }
    callAll() {
        while (!this.isEmpty)
            this.callFirst();
    }
}
function unlink(link) {
    link.previous.next = link.next;
    link.next.previous = link.previous;
    link.previous = link.next = link;
    link.callback = undefined;
}
/** A signal's waiters, and the one listener that calls them. */
const bySignal = new WeakMap();
/**
 * Calls `callback` when `signal` aborts, and returns a function that cancels the call. A signal
 * searches all its listeners whenever one is added, so the waiters of one signal share a listener.
 */
function onAbort(signal, callback) {
    let shared = bySignal.get(signal);
    if (!shared) {
        const waiters = new Waiters();
        shared = { waiters, listener: () => waiters.callAll() };
        bySignal.set(signal, shared);
    }
    const { waiters, listener } = shared;
    if (waiters.isEmpty)
        signal.addEventListener('abort', listener);
    const remove = waiters.add(callback);
    return () => {
        remove();
        // Node does not collect a signal of `AbortSignal.any` while it has a listener.
        if (waiters.isEmpty)
            signal.removeEventListener('abort', listener);
    };
}

/** The longest delay that `setTimeout` accepts. Node fires a timer with a longer delay at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;
const systemClock = {
    now: () => Date.now(),
    monotonic: () => performance.now(),
    setTimer(ms, callback, options) {
        if (ms > LONGEST_TIMER_MS)
            return setLongTimer(ms, callback, options);
        const timer = setTimeout(callback, Math.max(Math.ceil(ms), 0));
        if (options?.isBackground)
            timer.unref();
        return () => clearTimeout(timer);
    },
    random: () => Math.random(),
    uuid: () => crypto.randomUUID(),
};
function setLongTimer(ms, callback, options) {
    const waitForRest = () => {
        cancel = systemClock.setTimer(ms - LONGEST_TIMER_MS, callback, options);
    };
    let cancel = systemClock.setTimer(LONGEST_TIMER_MS, waitForRest, options);
    return () => cancel();
}
/** The same clock, but its timers do not keep the process alive. */
const inBackground = (clock) => ({
    ...clock,
    setTimer: (ms, callback) => clock.setTimer(ms, callback, { isBackground: true }),
});
/** Resolves after `ms`, or as soon as `signal` aborts. */
function sleep(ms, options = {}) {
    const { signal, clock = systemClock } = options;
    return new Promise((resolve) => {
        if (signal?.aborted)
            return resolve();
        const wake = () => {
            cancel();
            stopListening?.();
            resolve();
        };
        const cancel = clock.setTimer(ms, wake, options);
        const stopListening = signal && onAbort(signal, wake);
    });
}

function wholeNumber(value, what, min, max = LONGEST_TIMER_MS) {
    if (typeof value === 'number' && Number.isInteger(value) && value >= min && value <= max) {
        return value;
    }
    throw new TypeError(`${what} must be a whole number from ${min} to ${max}.`);
}
/** Throws for an unknown option, since a misspelled limit or check would be silently ignored. */
function refuseUnknown(rest, where) {
    const [unknown] = Object.keys(rest);
    if (unknown !== undefined)
        throw new TypeError(`${where} has no option '${unknown}'.`);
}
/** Checks an optional setting's type. Null counts as unset, as it does in a JSON settings file. */
function optionalType(value, type, what) {
    if (value === undefined || value === null || typeof value === type)
        return;
    throw new TypeError(`${what} must be of type ${type}, not ${typeof value}.`);
}
/**
 * Throws if any member of `values` is a function. It is for options that are passed on to code that
 * would accept a function without complaint.
 */
function refuseFunctions(values, what) {
    optionalType(values, 'object', what);
    for (const [name, value] of Object.entries(values ?? {})) {
        if (typeof value !== 'function')
            continue;
        throw new TypeError(`${what}.${name} must be a value, not a function.`);
    }
}
function optionalFunction(value, what) {
    if (value !== undefined && typeof value !== 'function') {
        throw new TypeError(`${what} must be a function.`);
    }
}
/**
 * Throws unless `value` is an object or undefined. Destructuring `retry: false` or `retry: 1` would
 * find no members, and silently apply the defaults.
 */
function optionalObject(value, what, example) {
    if (value !== undefined && (typeof value !== 'object' || value === null)) {
        throw new TypeError(`${what} must be an object, such as ${example}.`);
    }
}
/** A century. Longer durations are of no use, and far longer ones overflow a timestamp. */
const LONGEST_SPAN_MS = 36_525 * 86_400_000;
/** Checks a duration that the database measures, and that may therefore exceed a timer's limit. */
function spanMs(value, what, min) {
    return wholeNumber(value, what, min, LONGEST_SPAN_MS);
}
/** Checks the name of a consumer or a step. These names are stored and compared verbatim. */
function checkName(value, what) {
    if (typeof value !== 'string' || !/^[^\p{Cc}\p{Cs}]{1,200}$/u.test(value)) {
        throw new TypeError(`${what} must be a string of 1 to 200 printable characters.`);
    }
}
function checkStore(store) {
    if (Object(store)['~records'])
        return;
    throw new TypeError('store must come from postgresStore(), redisStore(), memoryStore() or createStore().');
}

/** The most envelope definitions that are cached. Beyond this number, the cache is cleared. */
const MAX_DEFINED = 256;
/**
 * Takes a message out of its envelope. The message itself is not checked.
 * @throws {InvalidMessageError} if the envelope is malformed, or is larger than 16 MiB before or
 * after unpacking.
 */
function unwrapEnvelope(body, envelope) {
    const { body: inner, type, id } = openLayers(body, envelope);
    return { body: inner, type, id };
}
/** Like `unwrapEnvelope`, and also returns the sender that chose the id, if a layer names one. */
function openLayers(body, envelope) {
    const slot = slotOf(envelope);
    const source = typeof body === 'string' || body instanceof Uint8Array ? body : viewOf(body);
    if (source === undefined)
        throw new TypeError('The body must be a Uint8Array, an ArrayBuffer or a string.');
    const length = typeof source === 'string' ? utf8Length(source) : source.length;
    // Decoding throws MESSAGE_TOO_LARGE here, before a huge body is copied into WebAssembly.
    if (length > anyEnvelope.maxBytes)
        decodeForConsume(source, anyEnvelope);
    const opened = withCore(bindingOf(anyEnvelope), ({ raw, memory }) => {
        if (!raw.open_envelope(slot, memory.writeBody(source, length)))
            return readError(memory, 'body');
        const inner = memory.copyOutput();
        const [type, id, sender] = memory.labels();
        return { body: inner, type, id, sender };
    });
    if ('body' in opened)
        return opened;
    throw opened;
}
/**
 * Returns the envelope's layers, or throws a TypeError if the envelope's description is invalid.
 */
function checkEnvelope(envelope) {
    slotOf(envelope);
    return [envelope].flat();
}
/** JSON.stringify would drop a function and so hide the mistake. Rust refuses the null instead. */
const functionsAsNull = (_, value) => (typeof value === 'function' ? null : value);
function slotOf(envelope) {
    const layer = Array.isArray(envelope) && envelope.length === 1 ? envelope[0] : envelope;
    const name = typeof layer === 'string' ? layer : JSON.stringify(envelope ?? null, functionsAsNull);
    const known = coreFor(bindingOf(anyEnvelope)).envelopes.get(name);
    if (known !== undefined)
        return known;
    const slot = withCore(bindingOf(anyEnvelope), ({ api, envelopes }) => {
        if (envelopes.size === MAX_DEFINED)
            envelopes.clear();
        const description = typeof layer === 'string' ? JSON.stringify(layer) : name;
        const mistake = api.define_envelope(envelopes.size, description);
        return mistake ?? envelopes.set(name, envelopes.size).size - 1;
    });
    if (typeof slot === 'string')
        throw new TypeError(slot);
    return slot;
}

// A message's identity says which job the message is, and whose data it holds.
// src/contract/identity.rs reads it from the message as it was sent.
const NO_IDENTITY = { key: [], missing: [], subjects: [], identifiers: {} };
/** The highest `maxBytes`. A larger body is not searched for its identity. */
const MAX_IDENTIFIED_BYTES = 16 * 1024 * 1024;
function decodeJob(body, contract) {
    const binding = bindingOf(contract);
    const wire = consumeBody(body, binding, false, true);
    // An oversized body is not copied in, so memory may still hold the previous message's identity.
    const isInMemory = body.length <= contract.maxBytes;
    const { memory } = coreFor(binding);
    const identity = (isInMemory && readIdentity(memory)) || identifyUnchecked(body, contract);
    if (!wire.ok)
        return { ...(binding.conversion?.afterDecode(wire) ?? wire), identity };
    const texts = copyTexts(memory);
    const decoded = binding.conversion?.afterDecode(wire) ?? wire;
    if (!decoded.ok)
        return { ...decoded, identity };
    const { value } = decoded;
    return { ok: true, value, identity: withSubjectSeen(identity, value, binding), ...texts };
}
/**
 * Reads the identity of a body that may be invalid. Erasure and a job's history need to know the
 * subject of every body, whatever is wrong with it.
 */
function identifyUnchecked(body, contract) {
    if (body.length > MAX_IDENTIFIED_BYTES)
        return NO_IDENTITY;
    const binding = bindingOf(contract);
    return withCore(binding, ({ api, memory }) => {
        api.identify_unscanned(binding.slot, body);
        return readIdentity(memory) ?? NO_IDENTITY;
    });
}
/**
 * Like `tryEncodeForPublish`, but also returns the identity, which may be partial after a refusal.
 */
function encodeJob(command, contract, readBody) {
    const binding = bindingOf(contract);
    let identity = NO_IDENTITY;
    const wire = publishValue(command, binding, readBody, ({ api, memory }, isAccepted) => {
        api.identify_value(binding.slot, isAccepted);
        identity = readIdentity(memory) ?? NO_IDENTITY;
    });
    const encoded = binding.conversion?.afterEncode(wire, (received) => {
        identity = withSubjectSeen(identity, received, binding);
    });
    return { encoded: encoded ?? wire, identity };
}
/** Whether the contract names a subject field for any of its versions. */
function hasSubject(contract) {
    return bindingOf(contract).settings.subject !== undefined;
}
/** Whether the contract has an idempotency key, and the message has all of the key's fields. */
function hasWholeKey({ key, missing, version }, contract) {
    if (missing.length === 0)
        return key.length > 0;
    const fields = keyFields(bindingOf(contract).settings, version);
    return fields?.every((field) => !missing.includes(field)) ?? false;
}
function readIdentity(memory) {
    const [start, end] = memory.jobText('identity');
    return start === end ? undefined : JSON.parse(memory.text.utf8Slice(start, end));
}
function copyTexts(memory) {
    const copies = new Map();
    function copy(name) {
        const [start, end] = memory.jobText(name);
        if (!copies.has(start))
            copies.set(start, bytesOf(memory.bytes.subarray(start, end)));
        return copies.get(start);
    }
    return {
        content: copy('content'),
        comparable: copy('comparable'),
        spelledComparable: copy('spelledComparable'),
    };
}
/**
 * Adds the subject as the handler sees it, such as an address that a transform has put in lower
 * case. That is the form in which an operator knows the subject.
 */
function withSubjectSeen(identity, value, binding) {
    const { conversion, settings } = binding;
    const field = conversion && subjectField(settings, conversion.versionReached(identity.version));
    const found = field === undefined ? undefined : readField(value, field);
    const seen = typeof found === 'string' || typeof found === 'number' ? found : textOfNative(found);
    const isKnown = seen === undefined || String(seen) === String(identity.subjects[0]);
    return isKnown ? identity : { ...identity, subjects: [...identity.subjects, seen] };
}

/**
 * The most keys that are remembered. A repeat after more than half this many keys may be missed.
 */
const MOST_KEYS = 100_000;
/** The census stores only hashes, and no content of any message. */
class KeyCensus {
    constructor() {
        this.counts = { repeated: 0, conflicting: 0 };
        /** The keys are kept in two generations, so that the older generation can be dropped at once. */
        this.#recent = new Map();
        this.#older = new Map();
    }
    /** The keys are kept in two generations, so that the older generation can be dropped at once. */
    #recent;
    #older;
    /**
     * Like a consumer, this compares a message with the job's first message, if their versions match.
     */
    add(scope, { identity, comparable }) {
        const key = fingerprint(JSON.stringify([scope, identity.key]));
        const version = `${identity.version ?? ''}:`;
        const content = version + fingerprint(new TextDecoder().decode(comparable));
        const first = this.#recent.get(key) ?? this.#older.get(key);
        if (first !== undefined) {
            this.counts[first.startsWith(version) && first !== content ? 'conflicting' : 'repeated']++;
        }
        if (this.#recent.size === MOST_KEYS / 2)
            [this.#older, this.#recent] = [this.#recent, new Map()];
        this.#recent.set(key, first ?? content);
    }
}

// Tries a contract on live traffic, and counts violations without refusing any message.
const MAX_KINDS = 1000;
function observeContract(subject, options) {
    optionalObject(options, 'options', '{ onFinding }');
    const { onFinding, side = 'consume', ...rest } = options ?? {};
    refuseUnknown(rest, 'observeContract');
    optionalFunction(onFinding, 'onFinding');
    if (side !== 'consume' && side !== 'publish') {
        throw new TypeError("side must be 'consume' or 'publish'.");
    }
    // Throw now if the argument is not a contract, since observe() must never throw.
    if (!isCatalog(subject))
        bindingOf(subject);
    const other = { contract: subject.name, code: 'OTHER', path: '', keyword: '' };
    const census = new KeyCensus();
    const findings = new Map();
    let [seen, refused, hasWarned] = [0, 0, false];
    function check(bodyOrValue, isValue, contract, type) {
        const body = isValue ? undefined : bytesOf(bodyOrValue);
        const isPublished = !body && side === 'publish';
        const encoded = isPublished ? encodeForPublish(bodyOrValue, contract) : body;
        if (!encoded)
            checkValue(bodyOrValue, contract);
        if (contract.idempotencyKey) {
            const job = decodeJob(encoded ?? bytesOf(JSON.stringify(bodyOrValue, bigintsAsStrings)), contract);
            if (job.ok)
                census.add(type, job);
            else if (body)
                throw job.error;
        }
        else if (body)
            decodeForConsume(body, contract);
    }
    function observe(bodyOrValue, isValue, type) {
        seen++;
        let name = type;
        try {
            const contract = isCatalog(subject) ? subject.contractFor(type) : subject;
            ({ name } = contract);
            check(bodyOrValue, isValue, contract, type ?? '');
        }
        catch (error) {
            refused++;
            count(kindsOf(error, name));
        }
    }
    function count(kinds) {
        const counted = new Set();
        for (const found of kinds) {
            const kind = findings.size < MAX_KINDS || findings.has(JSON.stringify(found)) ? found : other;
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
    function report() {
        const sorted = [...findings.values()].sort((a, b) => b.count - a.count);
        return { seen, refused, findings: sorted, keys: { ...census.counts } };
    }
    if (!isCatalog(subject)) {
        return {
            report,
            observe: (message) => observe(message, false),
            observeValue: (value) => observe(value, true),
        };
    }
    return {
        report,
        observe: (type, message) => observe(message, false, type),
        observeValue: (type, value = {}) => observe(value, true, type),
    };
}
const bigintsAsStrings = (_, value) => typeof value === 'bigint' ? `${value}` : value;
function kindsOf(error, contract) {
    if (!(error instanceof InvalidMessageError)) {
        return [{ contract, code: 'CHECK_FAILED', path: '', keyword: '' }];
    }
    return issueDetails(error).map(({ maskedPath }, position) => ({
        contract,
        code: error.code,
        path: maskedPath.replace(/\/\d+(?=\/|$)/g, '/*'),
        keyword: error.issues[position].keyword,
    }));
}

export { AsynchronousSchemaError, ContractDefinitionError, InvalidMessageError, LONGEST_SPAN_MS, LONGEST_TIMER_MS, MAX_MESSAGE_BYTES, NATIVE_TYPE, NO_IDENTITY, Waiters, anyEnvelope, anyJson, anyPayload, asBytes, asText, bindingOf, bytesOf, checkCatalog, checkEnvelope, checkName, checkStore, checkValue, child, consumeBody, coreFor, decodeForConsume, decodeJob, defineCatalog, defineContract, emitWarning, encodeForPublish, encodeJob, encodeToString, fingerprint, hasSubject, hasWholeKey, hiddenCodeIn, identifyUnchecked, inBackground, isCatalog, isContract, issueDetails, keyFields, observeContract, onAbort, openLayers, optionalFunction, optionalObject, optionalType, readField, refuseFunctions, refuseUnknown, shareAcrossCopies, sleep, spanMs, subjectField, subschemas, systemClock, tagOf, tryCheckValue, tryDecodeForConsume, tryEncodeAs, tryEncodeForPublish, uncheckedContract, unknownType, unwrapEnvelope, userReminder, weeklyDigest, wholeNumber, withSentText };
