// A sketch summarises the values seen at one path in many messages. Its memory does not grow with
// the number of messages.
import { formatOf, hasFormat, type InferredFormat } from './formats.js';
import { isFieldName } from './keys.js';

export type JsonType = 'object' | 'array' | 'string' | 'integer' | 'number' | 'boolean' | 'null';

export const MOST_FIELDS = 500;
export const MOST_PLACES = 50_000;
/** Each level of a message takes two levels in the contract file, which may have 127. */
export const MOST_LEVELS = 48;
const MOST_CHOICES = 10;
const LONGEST_CHOICE = 64;

/** The limit on the number of sketches, which all sketches of one run share. */
export class Budget {
  places = MOST_PLACES;
  /** Whether some part has been left undescribed, because of one of the limits above. */
  isExceeded = false;
}

export class Sketch {
  /** How many values of each type have been seen. */
  readonly counts = new Map<JsonType, number>();
  /** Set when a limit is reached. Nothing more is recorded, and the schema allows any value. */
  isAnything = false;
  /** The format that every string so far has had, if there is one. */
  format: InferredFormat | undefined;
  /** The distinct strings, unless there were too many. Only `--enums` shows this payload data. */
  choices: Set<string> | undefined = new Set();
  items: Sketch | undefined;
  readonly fields = new Map<string, Sketch>();
  /** The values under every key that is not in `fields`. */
  others: Sketch | undefined;
  /** Those other keys, unless there were too many. They may be data, so no draft shows them. */
  otherKeys: Set<string> | undefined = new Set();
  /**
   * False once a field's values have gone to `others`. A field that is added later could have the
   * same name, and would then lack those earlier values.
   */
  takesNewFields = true;

  countOf(type: JsonType): number {
    return this.counts.get(type) ?? 0;
  }

  get total(): number {
    return [...this.counts.values()].reduce((sum, count) => sum + count, 0);
  }

  add(value: unknown, budget: Budget, level = 0): void {
    const type = typeOf(value);
    if (type === 'string') this.#addString(value as string);
    this.counts.set(type, this.countOf(type) + 1);
    if (this.isAnything || (type !== 'object' && type !== 'array')) return;
    if (level === MOST_LEVELS) this.#giveUp(budget);
    else if (Array.isArray(value)) {
      for (const item of value) {
        this.items ??= newSketch(budget);
        this.items.add(item, budget, level + 1);
      }
    } else {
      for (const [key, member] of Object.entries(value as object)) {
        (this.fields.get(key) ?? this.#placeFor(key, budget)).add(member, budget, level + 1);
      }
    }
  }

  #addString(text: string): void {
    if (!this.counts.has('string')) this.format = formatOf(text);
    else if (this.format && !hasFormat(text, this.format)) this.format = undefined;
    this.choices = text.length > LONGEST_CHOICE ? undefined : ifFew(this.choices?.add(text));
  }

  #placeFor(key: string, budget: Budget): Sketch {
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

  #giveUp(budget: Budget): void {
    this.isAnything = true;
    budget.isExceeded = true;
  }

  /** Merges `other` into this sketch. `other` must not be used afterwards. */
  merge(other: Sketch): this {
    if (other.counts.has('string')) {
      const isSame = !this.counts.has('string') || this.format === other.format;
      this.format = isSame ? other.format : undefined;
    }
    this.choices = joined(this.choices, other.choices);
    this.otherKeys = joined(this.otherKeys, other.otherKeys);
    for (const [type, count] of other.counts) this.counts.set(type, this.countOf(type) + count);
    this.isAnything ||= other.isAnything;
    this.items = merged(this.items, other.items);

    if (!other.takesNewFields) this.foldFields((name) => !other.fields.has(name));
    if (!this.takesNewFields) other.foldFields((name) => !this.fields.has(name));
    this.others = merged(this.others, other.others);
    for (const [name, field] of other.fields) {
      this.fields.set(name, this.fields.get(name)?.merge(field) ?? field);
    }
    return this;
  }

  /** Removes the chosen fields, and merges their values into `others`. */
  foldFields(isFolded: (name: string, field: Sketch) => boolean): void {
    for (const [name, field] of this.fields) {
      if (!isFolded(name, field)) continue;
      this.fields.delete(name);
      this.others = merged(this.others, field);
    }
    this.takesNewFields = false;
  }
}

function newSketch(budget: Budget): Sketch {
  const sketch = new Sketch();
  sketch.isAnything = budget.places-- <= 0;
  budget.isExceeded ||= sketch.isAnything;
  return sketch;
}

type Few = Set<string> | undefined;

const ifFew = (texts: Few) => (texts && texts.size <= MOST_CHOICES ? texts : undefined);
const joined = (first: Few, second: Few) =>
  ifFew(first && second && new Set([...first, ...second]));

function merged(first: Sketch | undefined, second: Sketch | undefined): Sketch | undefined {
  return first && second ? first.merge(second) : (first ?? second);
}

function typeOf(value: unknown): JsonType {
  if (value === null) return 'null';
  if (Array.isArray(value)) return 'array';
  return Number.isInteger(value) ? 'integer' : (typeof value as JsonType);
}
