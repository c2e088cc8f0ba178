// Reads YAML 1.2 as JSON values. The `yaml` package parses the text, but its conversion to values
// is not used. That conversion takes quadratic time over many keys or aliases, and loses a scalar's
// source text.
import type { ParsedNode, Scalar, YAMLMap } from 'yaml';
import { FileFault } from './file-errors.js';
import { MAX_DEPTH, type ParsedFile, TOO_DEEP } from './json.js';

type Yaml = typeof import('yaml');

/** Aliases may add this many values and characters to a file. */
const MAX_ALIASED = 2_000_000;
const OPTIONS = {
  // Dates and `no` stay strings, also under a `%YAML 1.1` line.
  schema: 'core',
  resolveKnownTags: false,
  uniqueKeys: false,
  // The library's own messages would quote the file.
  prettyErrors: false,
} as const;

const NO_BREAK_SPACE = 'a no-break space stands where YAML needs a space';
/** Common causes of a syntax error that the parser's own message would not explain. */
const STRAY_TEXT: [RegExp, string][] = [
  [/^<{7} /m, 'it has an unresolved merge conflict'],
  [/^```/m, 'it has a Markdown fence'],
  [/^ *-?\u00a0|:\u00a0/m, NO_BREAK_SPACE],
];

const sourceTexts = new WeakMap<object, Map<string, string>>();

/**
 * Returns the source text of a member that YAML read as a number, boolean or null, such as `1.10`.
 */
export function textOf(holder: object, key: string | number): string | undefined {
  return sourceTexts.get(holder)?.get(String(key));
}

export async function parseYaml(text: string, file: string): Promise<ParsedFile> {
  const yaml = await import('yaml');
  const faultAt = (offset: number, reason: string) =>
    new FileFault({ file, line: lineAt(text, offset) }, reason);
  const documents = yaml.parseAllDocuments(text, OPTIONS);
  const [error] = documents.flatMap(({ errors }) => errors);
  if (error?.code === 'RESOURCE_EXHAUSTION') throw faultAt(error.pos[0], TOO_DEEP);
  if (error) {
    const [stray, what] = STRAY_TEXT.find(([pattern]) => pattern.test(text)) ?? [];
    const offset = stray ? text.search(stray) : error.pos[0];
    throw faultAt(offset, `this is not YAML: ${what ?? error.message}`);
  }
  const [first, second] = documents.filter(
    ({ contents }) => contents && !(yaml.isScalar(contents) && contents.value === null),
  );
  if (!first) return { value: undefined, fault: new FileFault({ file }, 'the file is empty') };

  const reader = new YamlReader(yaml, faultAt);
  if (second) reader.note(second.range[0], 'a second YAML document starts: keep one in a file');
  for (const { code, pos, message } of first.warnings) {
    if (code === 'TAG_RESOLVE_FAILED') reader.note(pos[0], `JSON has no such value. ${message}`);
  }
  return { value: reader.read(first.contents), fault: reader.fault };
}

class YamlReader {
  fault: FileFault | undefined;
  readonly #yaml: Yaml;
  readonly #faultAt: (offset: number, reason: string) => FileFault;
  readonly #anchors = new Map<string, ParsedNode>();
  /**
   * The target of each alias. An anchor's name may be reused, so an alias is bound when first read.
   */
  readonly #targets = new Map<ParsedNode, ParsedNode | undefined>();
  readonly #open = new Set<ParsedNode>();
  #outermostAlias: ParsedNode | undefined;
  #aliased = 0;

  constructor(yaml: Yaml, faultAt: (offset: number, reason: string) => FileFault) {
    this.#yaml = yaml;
    this.#faultAt = faultAt;
  }

  note(offset: number, reason: string): null {
    this.fault ??= this.#faultAt(offset, reason);
    return null;
  }

  /** An alias is read again each time, so that the result is a tree and shares nothing. */
  read(node: ParsedNode | null): unknown {
    if (node === null) return null;
    const { isAlias, isScalar, isSeq } = this.#yaml;
    if (this.#outermostAlias) {
      this.#aliased += 4 + (isScalar(node) ? node.source.length : 0);
      if (this.#aliased > MAX_ALIASED) {
        throw this.#faultAt(this.#outermostAlias.range[0], 'aliases add over 2 MB: use $ref');
      }
    }
    if (isAlias(node)) return this.#alias(node, node.source);
    if (node.anchor && !this.#outermostAlias) this.#anchors.set(node.anchor, node);
    if (isScalar(node)) {
      const isJson = typeof node.value !== 'number' || Number.isFinite(node.value);
      return isJson ? node.value : this.note(node.range[0], `JSON has no number ${node.source}`);
    }
    if (this.#open.size === MAX_DEPTH) {
      throw this.#faultAt(node.range[0], TOO_DEEP);
    }
    this.#open.add(node);
    const value = isSeq(node) ? this.#list(node.items as ParsedNode[]) : this.#map(node);
    this.#open.delete(node);
    return value;
  }

  #alias(node: ParsedNode, name: string): unknown {
    if (!this.#targets.has(node)) this.#targets.set(node, this.#anchors.get(name));
    const target = this.#targets.get(node);
    if (!target) return this.note(node.range[0], `*${name} has no anchor before it`);
    if (this.#open.has(target)) {
      return this.note(node.range[0], `*${name} is inside its own anchor: use $ref`);
    }
    const outer = this.#outermostAlias;
    this.#outermostAlias ??= node;
    const value = this.read(target);
    this.#outermostAlias = outer;
    return value;
  }

  #list(items: ParsedNode[]): unknown[] {
    const list = items.map((item) => this.read(item));
    for (const [index, item] of items.entries())
      rememberSourceText(list, `${index}`, this.#sourceText(item));
    return list;
  }

  #map({ items }: YAMLMap.Parsed): object {
    const members = new Map<string, { value: unknown; text: string | undefined }>();
    const ownKeys = new Set<string>();
    for (const { key, value: node } of items) {
      const keyValue = this.read(key);
      const name = this.#sourceText(key) ?? keyValue;
      const value = this.read(node);
      if (typeof name !== 'string') {
        this.note(key.range[0], 'a key must be text');
      } else if (name.startsWith('\u00a0') && (key as Scalar).type === 'PLAIN') {
        this.note(key.range[0], NO_BREAK_SPACE);
      } else if (name === '<<' && (key as Scalar).type === 'PLAIN') {
        for (const merged of [value].flat()) {
          if (Object(merged) !== merged) this.note(key.range[0], '<< merges only mappings');
          for (const [name, value] of Object.entries(merged ?? {})) {
            if (!members.has(name)) members.set(name, { value, text: textOf(merged as [], name) });
          }
        }
      } else {
        if (ownKeys.has(name)) this.note(key.range[0], `the key ${name} appears twice`);
        ownKeys.add(name);
        members.set(name, { value, text: this.#sourceText(node) });
      }
    }
    const map = Object.fromEntries([...members].map(([name, { value }]) => [name, value]));
    for (const [name, { text }] of members) rememberSourceText(map, name, text);
    return map;
  }

  #sourceText(node: ParsedNode | null): string | undefined {
    const scalar = node && (this.#targets.get(node) ?? node);
    return this.#yaml.isScalar(scalar) && typeof scalar.value !== 'string'
      ? scalar.source
      : undefined;
  }
}

function rememberSourceText(holder: object, key: string, text: string | undefined): void {
  if (text !== undefined)
    sourceTexts.set(holder, (sourceTexts.get(holder) ?? new Map()).set(key, text));
}

function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split('\n').length;
}

/**
 * Returns a function that gives the line of a member, or of its nearest existing ancestor. It works
 * for JSON too, since JSON is valid YAML.
 */
export async function lineFinder(text: string): Promise<(keys: string[]) => number> {
  const { parseDocument, isMap, isSeq, LineCounter } = await import('yaml');
  const lineCounter = new LineCounter();
  const { contents } = parseDocument(text, { ...OPTIONS, lineCounter });
  return (keys) => {
    let node = contents;
    let offset = node?.range[0] ?? 0;
    for (const key of keys) {
      const pair = isMap(node) && node.items.find((item) => (item.key as Scalar).source === key);
      node = pair ? pair.value : isSeq(node) ? (node.items[Number(key)] as ParsedNode) : null;
      offset = (pair ? pair.key : node)?.range[0] ?? offset;
    }
    return lineCounter.linePos(offset).line;
  };
}
