// Turns any value into JSON and back. Each part that JSON cannot hold becomes `{ $: type, value }`.
import { isDate, isMap, isSet, isUint8Array } from 'node:util/types';
import { tagOf } from '../boundary/plain-data.js';

const tagged = (type: keyof typeof FROM_CONTENT, value?: unknown) => ({ $: type, value });

export const LEFT_OUT = Symbol('left out');

/** No object starts deeper than this, so that the JSON and its tags keep to the wire's limit. */
const DEEPEST = 59;
/**
 * How often objects that are part of a cycle may be recorded again in full. The paths through an
 * ORM's entities, which all refer to each other, are too many to follow.
 */
const MOST_REPEATS = 20_000;
/**
 * Getters may make new objects without end. Once so many objects have been too deep, only a few
 * levels are walked.
 */
const MOST_TOO_DEEP = 20_000;
const FEW_LEVELS = 5;

/** Returns `LEFT_OUT` if nothing can be kept. If given, `refusal` is thrown at the first loss. */
export function tag(value: unknown, refusal: unknown): unknown {
  const thorough = new Tagger(refusal, MOST_REPEATS);
  const json = thorough.tag(value);
  return thorough.repeatsLeft >= 0 ? json : new Tagger(refusal, 0).tag(value);
}

class Tagger {
  /** Once it is negative, a repeated object keeps its own fields, but not its links into cycles. */
  repeatsLeft: number;
  readonly #ancestors = new Set<object>();
  /** The objects from which something was cut, for leading back or for being too deep. */
  readonly #cut = new Set<object>();
  /** The JSON of the other objects, so that each is walked once however often it is reached. */
  readonly #whole = new Map<object, { json: unknown; depth: number }>();
  readonly #refusal: unknown;
  #cuts = 0;
  #tooDeep = 0;
  #followsLinks = true;

  constructor(refusal: unknown, repeats: number) {
    this.#refusal = refusal;
    this.repeatsLeft = repeats;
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
    return typeof value === 'object' ? this.#visit(value, depth) : this.#leaveOut();
  }

  #visit(object: object, depth: number): unknown {
    const whole = this.#whole.get(object);
    if (whole && depth <= whole.depth) return whole.json;
    const isRepeat = this.#cut.has(object);
    if (depth > DEEPEST) this.#tooDeep++;
    const deepest = this.#tooDeep > MOST_TOO_DEEP ? FEW_LEVELS : DEEPEST;
    if (depth > deepest || this.#ancestors.has(object) || (isRepeat && !this.#followsLinks)) {
      this.#cuts++;
      return this.#leaveOut();
    }
    const [cutsBefore, followedLinks] = [this.#cuts, this.#followsLinks];
    if (isRepeat && --this.repeatsLeft < 0) this.#followsLinks = false;
    this.#ancestors.add(object);
    const json = this.#unlessThrown(() => this.#tagObject(object, depth + 1));
    this.#ancestors.delete(object);
    this.#followsLinks = followedLinks;
    if (this.#cuts === cutsBefore) this.#whole.set(object, { json, depth });
    else this.#cut.add(object);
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
    if (tagOf(value) !== 'Object' || (depth > 1 && isConnection(value))) return this.#leaveOut();
    // A class instance is recorded as its own fields, as the encoder would record it.
    const names = Object.keys(value);
    const needsList = '$' in value || !names.every((name) => name.isWellFormed());
    const kept = names.flatMap((name) => {
      const json = this.#unlessThrown(() => {
        const member = Reflect.get(value, name);
        return isSentRequest(name, member)
          ? this.#leaveOut()
          : this.tag(member, needsList ? depth + 2 : depth);
      });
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

/**
 * Whether this is a socket, a client or another emitter, which may lead to passwords and to the
 * requests of other jobs. An HTTP reply is an emitter too, but is wanted.
 */
function isConnection(value: { on?: unknown; emit?: unknown }): boolean {
  return (
    typeof value.on === 'function' && typeof value.emit === 'function' && !('statusCode' in value)
  );
}

/** HTTP clients keep the request, with its credentials, in their replies and their errors. */
function isSentRequest(name: string, member: unknown): boolean {
  return (
    (name === 'config' || name === 'req') &&
    ['method', 'url', 'headers'].every((it) => it in Object(member))
  );
}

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
