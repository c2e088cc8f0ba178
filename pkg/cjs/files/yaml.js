"use strict";
var __createBinding = (this && this.__createBinding) || (Object.create ? (function(o, m, k, k2) {
    if (k2 === undefined) k2 = k;
    var desc = Object.getOwnPropertyDescriptor(m, k);
    if (!desc || ("get" in desc ? !m.__esModule : desc.writable || desc.configurable)) {
      desc = { enumerable: true, get: function() { return m[k]; } };
    }
    Object.defineProperty(o, k2, desc);
}) : (function(o, m, k, k2) {
    if (k2 === undefined) k2 = k;
    o[k2] = m[k];
}));
var __setModuleDefault = (this && this.__setModuleDefault) || (Object.create ? (function(o, v) {
    Object.defineProperty(o, "default", { enumerable: true, value: v });
}) : function(o, v) {
    o["default"] = v;
});
var __importStar = (this && this.__importStar) || (function () {
    var ownKeys = function(o) {
        ownKeys = Object.getOwnPropertyNames || function (o) {
            var ar = [];
            for (var k in o) if (Object.prototype.hasOwnProperty.call(o, k)) ar[ar.length] = k;
            return ar;
        };
        return ownKeys(o);
    };
    return function (mod) {
        if (mod && mod.__esModule) return mod;
        var result = {};
        if (mod != null) for (var k = ownKeys(mod), i = 0; i < k.length; i++) if (k[i] !== "default") __createBinding(result, mod, k[i]);
        __setModuleDefault(result, mod);
        return result;
    };
})();
Object.defineProperty(exports, "__esModule", { value: true });
exports.textOf = textOf;
exports.parseYaml = parseYaml;
exports.lineFinder = lineFinder;
const file_errors_js_1 = require("./file-errors.js");
const json_js_1 = require("./json.js");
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
/** Causes that the library's message would not name. */
const STRAY_TEXT = [
    [/^<{7} /m, 'it has an unresolved merge conflict'],
    [/^```/m, 'it has a Markdown fence'],
    [/^ *-?\u00a0|:\u00a0/m, NO_BREAK_SPACE],
];
const typedText = new WeakMap();
/** What was typed for a member that YAML read as a number, a boolean or null: `1.10` for 1.1. */
function textOf(holder, key) {
    return typedText.get(holder)?.get(String(key));
}
async function parseYaml(text, file) {
    const yaml = await Promise.resolve().then(() => __importStar(require('yaml')));
    const faultAt = (offset, reason) => new file_errors_js_1.FileFault({ file, line: lineAt(text, offset) }, reason);
    const documents = yaml.parseAllDocuments(text, OPTIONS);
    const [error] = documents.flatMap(({ errors }) => errors);
    if (error?.code === 'RESOURCE_EXHAUSTION')
        throw faultAt(error.pos[0], json_js_1.TOO_DEEP);
    if (error) {
        const [stray, what] = STRAY_TEXT.find(([pattern]) => pattern.test(text)) ?? [];
        const offset = stray ? text.search(stray) : error.pos[0];
        throw faultAt(offset, `this is not YAML: ${what ?? error.message}`);
    }
    const [first, second] = documents.filter(({ contents }) => contents && !(yaml.isScalar(contents) && contents.value === null));
    if (!first)
        return { value: undefined, fault: new file_errors_js_1.FileFault({ file }, 'the file is empty') };
    const reader = new Reader(yaml, faultAt);
    if (second)
        reader.note(second.range[0], 'a second YAML document starts: keep one in a file');
    for (const { code, pos, message } of first.warnings) {
        if (code === 'TAG_RESOLVE_FAILED')
            reader.note(pos[0], `JSON has no such value. ${message}`);
    }
    return { value: reader.read(first.contents), fault: reader.fault };
}
class Reader {
    #yaml;
    #faultAt;
    #anchors = new Map();
    /** An anchor's name may be used again, so each alias is tied to its node where it stands. */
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
        if (this.#open.size === json_js_1.MAX_DEPTH) {
            throw this.#faultAt(node.range[0], json_js_1.TOO_DEEP);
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
            remember(list, `${index}`, this.#typed(item));
        return list;
    }
    #map({ items }) {
        const members = new Map();
        const ownKeys = new Set();
        for (const { key, value: node } of items) {
            const keyValue = this.read(key);
            const name = this.#typed(key) ?? keyValue;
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
                members.set(name, { value, text: this.#typed(node) });
            }
        }
        const map = Object.fromEntries([...members].map(([name, { value }]) => [name, value]));
        for (const [name, { text }] of members)
            remember(map, name, text);
        return map;
    }
    #typed(node) {
        const scalar = node && (this.#targets.get(node) ?? node);
        return this.#yaml.isScalar(scalar) && typeof scalar.value !== 'string'
            ? scalar.source
            : undefined;
    }
}
function remember(holder, key, text) {
    if (text !== undefined)
        typedText.set(holder, (typedText.get(holder) ?? new Map()).set(key, text));
}
function lineAt(text, offset) {
    return text.slice(0, offset).split('\n').length;
}
/** Gives the line of a member, or of the nearest one above it. It serves JSON too, which is YAML. */
async function lineFinder(text) {
    const { parseDocument, isMap, isSeq, LineCounter } = await Promise.resolve().then(() => __importStar(require('yaml')));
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
