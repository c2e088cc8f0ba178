// Turns any value into JSON and back. Each part that JSON cannot hold becomes `{ $: type, value }`.
import { isDate, isMap, isSet, isUint8Array } from 'node:util/types';
import { tagOf } from '../boundary/plain-data.js';

const tagged = (type: keyof typeof FROM_CONTENT, value?: unknown) => ({ $: type, value });

export const LEFT_OUT = Symbol('left out');

/** No object starts deeper than this in the JSON, which with its tags then keeps to the wire's limit. */
const DEEPEST = 59;
/**
 * How often objects that are part of a cycle may be recorded again. The paths through an ORM's
 * entities, which all refer to each other, are too many to follow.
 */
const MOST_REPEATS = 1000;

export class Tagger {
  readonly #ancestors = new Set<object>();
  readonly #inCycles = new Set<object>();
  /** The JSON of the other objects, so that each is walked once however often it is reached. */
  readonly #done = new Map<object, unknown>();
  readonly #refusal: unknown;
  #cyclesCut = 0;
  #repeats = 0;

  /** If given, `refusal` is thrown in place of leaving a member out. */
  constructor(refusal: unknown) {
    this.#refusal = refusal;
  }

  tag(value: unknown, depth = 0): unknown {
    if (value === undefined) return tagged('undefined');
    if (typeof value === 'bigint') return tagged('BigInt', String(value));
    if (typeof value === 'number') {
      return Math.abs(value) <= Number.MAX_SAFE_INTEGER ? value : tagged('Number', String(value));
    }
    if (typeof value === 'string')
      return value.isWellFormed() ? value : tagged('String', JSON.stringify(value));
    if (typeof value === 'boolean' || value === null) return value;
    return typeof value === 'object' && depth <= DEEPEST
      ? this.#visit(value, depth)
      : this.#leaveOut();
  }

  #visit(object: object, depth: number): unknown {
    if (this.#done.has(object)) return this.#done.get(object);
    if (
      this.#ancestors.has(object) ||
      (this.#inCycles.has(object) && ++this.#repeats > MOST_REPEATS)
    ) {
      this.#cyclesCut++;
      return this.#leaveOut();
    }
    const cutBefore = this.#cyclesCut;
    this.#ancestors.add(object);
    const json = this.#unlessThrown(() => this.#tagObject(object, depth + 1));
    this.#ancestors.delete(object);
    if (this.#cyclesCut === cutBefore) this.#done.set(object, json);
    else this.#inCycles.add(object);
    return json;
  }

  #tagObject(value: object, depth: number): unknown {
    if (Array.isArray(value)) return this.#tagItems(value, depth);
    if (isDate(value)) return tagged('Date', this.tag(value.getTime()));
    if (isMap(value))
      return tagged(
        'Map',
        Array.from(value, (entry) => this.#tagItems(entry, depth + 2)),
      );
    if (isSet(value)) return tagged('Set', this.#tagItems(value, depth + 1));
    if (Buffer.isBuffer(value)) return tagged('Buffer', value.toString('base64'));
    if (isUint8Array(value)) return tagged('Uint8Array', Buffer.from(value).toString('base64'));
    if ('toJSON' in value && typeof value.toJSON === 'function')
      return this.tag(value.toJSON(), depth);
    // A connection leads, through its pool, to the requests of other jobs.
    if (tagOf(value) !== 'Object' || (depth > 1 && isEmitter(value))) return this.#leaveOut();
    // A class instance is recorded as its own fields, as the encoder would record it.
    const names = Object.keys(value).filter((name) => name !== 'config' || !isHttpReply(value));
    const needsList = '$' in value || !names.every((name) => name.isWellFormed());
    const kept = names.flatMap((name) => {
      const json = this.#unlessThrown(() =>
        this.tag(Reflect.get(value, name), needsList ? depth + 2 : depth),
      );
      return json === LEFT_OUT ? [] : [[needsList ? this.tag(name) : name, json]];
    });
    return needsList ? tagged('Object', kept) : Object.fromEntries(kept);
  }

  #tagItems(items: Iterable<unknown>, depth: number): unknown[] {
    return Array.from(items, (item) => {
      const json = this.tag(item, depth);
      return json === LEFT_OUT ? tagged('undefined') : json;
    });
  }

  /** A getter or a `toJSON` may throw. */
  #unlessThrown(read: () => unknown): unknown {
    try {
      return read();
    } catch {
      return this.#leaveOut();
    }
  }

  #leaveOut(): typeof LEFT_OUT {
    if (this.#refusal) throw this.#refusal;
    return LEFT_OUT;
  }
}

const isEmitter = ({ on, emit }: { on?: unknown; emit?: unknown }) =>
  typeof on === 'function' && typeof emit === 'function';

/** A reply of axios or of Google's clients. Its `config` is the request, credentials included. */
const isHttpReply = (value: object) => ['status', 'data', 'request'].every((name) => name in value);

const FROM_CONTENT = {
  undefined: () => undefined,
  BigInt,
  Number,
  String: (json: string): string => JSON.parse(json),
  Object: Object.fromEntries,
  Date: (time: number) => new Date(time),
  Map: (entries: [unknown, unknown][]) => new Map(entries),
  Set: (items: unknown[]) => new Set(items),
  Buffer: (base64: string) => Buffer.from(base64, 'base64'),
  Uint8Array: (base64: string) => new Uint8Array(Buffer.from(base64, 'base64')),
};

export function untag(json: unknown): unknown {
  if (typeof json !== 'object' || json === null) return json;
  if (Array.isArray(json)) return json.map(untag);
  if (!('$' in json)) return mapValues(json, untag);
  const { $: type, value } = json as ReturnType<typeof tagged>;
  return (FROM_CONTENT[type] as (content: unknown) => unknown)(untag(value));
}

function mapValues(object: object, change: (value: unknown) => unknown): object {
  return Object.fromEntries(Object.entries(object).map(([name, value]) => [name, change(value)]));
}
