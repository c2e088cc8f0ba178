// Turns dates and big integers into strings and back, at the places that src/contract/native.rs
// has mapped.

import { tagOf, whyNotData } from '../plain-data.js';

type Link =
  | [kind: 'field' | 'pattern', by: string, to: number]
  | [kind: 'case' | 'item' | 'otherwise' | 'otherFields' | 'otherItems', by: unknown, to: number];

/** Null for a place that leads to no date or big integer. */
export type PlaceMap = ({
  type: 'date' | 'bigint' | null;
  form: string | null;
  tag: string | null;
  links: Link[];
} | null)[];

/** A place in a message that has a date or a big integer, or leads to one. */
export class Place {
  type: 'date' | 'bigint' | 'either' | undefined;
  /** In an open object of another branch of a union, the string here was never checked. */
  form: RegExp | undefined;
  /** The field whose value picks one of `cases`, in a discriminated union. */
  tag: string | undefined;
  readonly cases = new Map<unknown, Place | undefined>();
  otherwise: Place | undefined;
  readonly fields = new Map<string, Place | undefined>();
  readonly patterns: [RegExp, Place | undefined][] = [];
  otherFields: Place | undefined;
  /** The only keys that need a look, unless the object is a record. */
  keys: string[] | undefined;
  readonly items: (Place | undefined)[] = [];
  otherItems: Place | undefined;

  /** Follows the tags of a discriminated union. */
  branchOf(value: object): Place | undefined {
    if (this.tag === undefined) return this;
    const tag = (value as Fields)[this.tag];
    return (this.cases.has(tag) ? this.cases.get(tag) : this.otherwise)?.branchOf(value);
  }

  field(key: string): Place | undefined {
    const named = this.fields.get(key);
    if (named !== undefined || this.fields.has(key)) return named;
    const matching = this.patterns.find(([pattern]) => pattern.test(key));
    return matching ? matching[1] : this.otherFields;
  }

  item(index: number): Place | undefined {
    return index < this.items.length ? this.items[index] : this.otherItems;
  }
}

type Fields = Record<string, unknown>;

/** The place of the message itself. */
export function linkPlaces(map: PlaceMap): Place {
  const places = map.map((entry) => (entry ? new Place() : undefined));
  map.forEach((entry, number) => {
    const place = places[number];
    if (!entry || !place) return;
    place.type = entry.type ?? undefined;
    place.form = entry.form ? new RegExp(entry.form) : undefined;
    place.tag = entry.tag ?? undefined;
    for (const [kind, by, to] of entry.links) {
      if (kind === 'field') place.fields.set(by, places[to]);
      else if (kind === 'pattern') place.patterns.push([new RegExp(by, 'u'), places[to]]);
      else if (kind === 'case') place.cases.set(by, places[to]);
      else if (kind === 'item') place.items.push(places[to]);
      else place[kind] = places[to];
    }
    if (place.otherFields || place.patterns.some(([, to]) => to)) return;
    place.keys = [...place.fields.keys()].filter((key) => place.fields.get(key));
  });
  return places[0] as Place;
}

/** A map that has both types everywhere. */
export function anywhere(): Place {
  const place = new Place();
  return Object.assign(place, { type: 'either', otherFields: place, otherItems: place });
}

/** Changes a message that decode has just built, and returns it. */
export function fromWire(value: unknown, at: Place | undefined): unknown {
  if (at === undefined) return value;
  if (typeof value === 'string') {
    if (!at.form?.test(value)) return value;
    return at.type === 'date' ? toDate(value) : BigInt(value);
  }
  const place = typeof value === 'object' && value !== null ? at.branchOf(value) : undefined;
  if (place === undefined) return value;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) {
      value[index] = fromWire(value[index], place.item(index));
    }
    return value;
  }
  const fields = value as Fields;
  for (const key of place.keys ?? Object.keys(fields)) {
    if (!Object.hasOwn(fields, key)) continue;
    const member = fields[key];
    const converted = fromWire(member, place.field(key));
    if (converted !== member) fields[key] = converted;
  }
  return value;
}

const DAYS_BEFORE_MONTH = [0, 0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334];
const DAYS_BEFORE_1970 = 719_528;

/**
 * For a valid RFC 3339 text. The form that `toISOString` writes is read here, in a third of the
 * time that the engine's parser takes.
 */
function toDate(text: string): Date {
  // Not every engine reads the lower-case letters that RFC 3339 allows.
  if (text.length !== 24) return new Date(text.toUpperCase());
  const two = (at: number) => 10 * text.charCodeAt(at) + text.charCodeAt(at + 1) - 11 * 0x30;
  const [year, month] = [100 * two(0) + two(2), two(5)];
  // The leap days so far are those of the years from 0 up to, and without, this one.
  const until = month > 2 ? year + 1 : year;
  const leapDays = Math.ceil(until / 4) - Math.ceil(until / 100) + Math.ceil(until / 400);
  const days = 365 * year + leapDays + DAYS_BEFORE_MONTH[month] + two(8) - 1 - DAYS_BEFORE_1970;
  const seconds = ((24 * days + two(11)) * 60 + two(14)) * 60 + two(17);
  return new Date(1000 * seconds + 10 * two(20) + text.charCodeAt(22) - 0x30);
}

/** Deeper than a message may be, and more values than the largest can hold. */
const GIVE_UP_DEPTH = 128;
const GIVE_UP_VALUES = 2 ** 23;

/**
 * Copies the objects on the way to each date and big integer, and never changes the caller's. What
 * JSON cannot carry is left as it is, for encode to refuse.
 */
export function toWire(message: unknown, root: Place | undefined): unknown {
  const ancestors: object[] = [];
  let values = 0;
  let hasCycle = false;

  function convert(value: unknown, at: Place | undefined): unknown {
    if (at === undefined) return value;
    if (typeof value === 'bigint') return at.type && at.type !== 'date' ? `${value}` : value;
    if (typeof value !== 'object' || value === null) return value;
    if (at.type && at.type !== 'bigint' && tagOf(value) === 'Date') {
      // An invalid Date gives null, which a nullable field would let pass.
      return Date.prototype.toJSON.call(value) ?? 'Invalid Date';
    }
    hasCycle ||= ancestors.includes(value);
    const givesUp = hasCycle || ancestors.length === GIVE_UP_DEPTH || values > GIVE_UP_VALUES;
    if (givesUp || whyNotData(value) !== undefined) return value;
    ancestors.push(value);
    const copy = Array.isArray(value) ? convertItems(value, at) : convertFields({ ...value }, at);
    ancestors.pop();
    return copy;
  }

  function convertItems(array: unknown[], at: Place): unknown[] {
    const place = at.branchOf(array);
    values += array.length;
    if (place === undefined || values > GIVE_UP_VALUES) return array;
    return Array.from(array, (item, index) => convert(item, place.item(index)));
  }

  function convertFields(copy: Fields, at: Place): Fields {
    const place = at.branchOf(copy);
    if (place === undefined) return copy;
    for (const key of place.keys ?? Object.keys(copy)) {
      values++;
      if (Object.hasOwn(copy, key)) copy[key] = convert(copy[key], place.field(key));
    }
    return copy;
  }

  return convert(message, root);
}
