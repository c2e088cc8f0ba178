// Reads a value once, into a graph of the parts that can be recorded. Entities of an ORM refer to
// each other, so a result is not always a tree.
import { isBoxedPrimitive, isDate, isMap, isNativeError, isSet } from 'node:util/types';
import { tagOf } from '../../boundary/plain-data.js';
import { isConnection, isSentRequest, safeFieldsOf } from './secrets.js';
import { DEEPEST, LEFT_OUT, tagged, taggedBytes, taggedScalar } from './tags.js';

const MOST_OBJECTS = 1_000_000;
/**
 * Getters and `toJSON` may make new objects without end. Far from the root, only so many of theirs
 * are read.
 */
const MOST_MADE_FAR_AWAY = 20_000;
const FAR_AWAY = 12;

/** An object or a collection. */
export class Vertex {
  /** A map's members are its entries, each an array. */
  readonly type: 'Object' | 'Array' | 'Map' | 'Set';
  /** The number of steps on the shortest path from the root. */
  readonly distance: number;
  /** An object's member names, in the order of `members`. */
  readonly names: string[] = [];
  /** Each is a vertex, `LEFT_OUT`, or the JSON of a scalar. */
  readonly members: unknown[] = [];
  /** One entry for each reference to this vertex. */
  readonly parents: Vertex[] = [];
  /** About how many bytes of JSON it takes, without the vertices among its members. */
  size = 2;
  /** How many of its members lead into a cycle. */
  cyclicMembers = 0;

  constructor(type: Vertex['type'], distance: number) {
    this.type = type;
    this.distance = distance;
  }
}

export interface Graph {
  readonly root: unknown;
  readonly vertices: readonly Vertex[];
}

/** Calls `onLoss` for each part that it leaves out, or that loses its type. */
export function graphOf(value: unknown, onLoss: () => void): Graph {
  const parts = new Map<object, unknown>();
  const unread: { vertex: Vertex; source: object; isFromToJson: boolean }[] = [];
  let madeFarAway = 0;

  /** A getter, a `toJSON` or a proxy may throw. */
  function unlessThrown(read: () => unknown): unknown {
    try {
      return read();
    } catch {
      return LEFT_OUT;
    }
  }

  function made(value: unknown, distance: number): unknown {
    const counts = distance > FAR_AWAY && typeof value === 'object';
    return counts && ++madeFarAway > MOST_MADE_FAR_AWAY ? LEFT_OUT : value;
  }

  /** `toJsonCalls` counts the calls in a row that have led to this value. */
  function partOf(value: unknown, distance: number, toJsonCalls = 0): unknown {
    if (typeof value !== 'object' || value === null) return taggedScalar(value);
    const part = parts.get(value) ?? newPart(value, distance, toJsonCalls);
    parts.set(value, part);
    return part;
  }

  function newPart(source: object, distance: number, toJsonCalls: number): unknown {
    if (distance + toJsonCalls > DEEPEST) return LEFT_OUT;
    if (isDate(source)) return tagged('Date', taggedScalar(source.getTime()));
    if (typeOf(source) === 'Object') {
      const tag = tagOf(source);
      const bytes = taggedBytes(source, tag);
      if (bytes) return bytes;
      const { toJSON } = source as { toJSON?: unknown };
      if (typeof toJSON === 'function') {
        const json = made(toJSON.call(source), distance);
        // An object may return itself, or a copy of its fields with this function among them.
        const isItself =
          json === source ||
          (Object.hasOwn(Object(json), 'toJSON') && Object(json).toJSON === toJSON);
        if (isItself) return vertexOf(json as object, distance, true);
        return partOf(json, distance, toJsonCalls + 1);
      }
      if (distance > 0 && isConnection(source)) return LEFT_OUT;
      if (tag !== 'Object') {
        onLoss();
        if (isNativeError(source) || source instanceof Error)
          return vertexOf(safeFieldsOf(source), distance, false);
        if (isOpaque(source)) return LEFT_OUT;
      }
    }
    return vertexOf(source, distance, toJsonCalls > 0);
  }

  function vertexOf(source: object, distance: number, isFromToJson: boolean): Vertex {
    const vertex = new Vertex(typeOf(source), distance);
    unread.push({ vertex, source, isFromToJson });
    return vertex;
  }

  function add(vertex: Vertex, read: () => unknown): void {
    const part = unlessThrown(() => partOf(read(), vertex.distance + 1));
    vertex.members.push(part);
    vertex.size += sizeOf(part);
    if (!(part instanceof Vertex)) return;
    part.parents.push(vertex);
    vertex.cyclicMembers++;
  }

  function readMembers({ vertex, source, isFromToJson }: (typeof unread)[number]): void {
    if (vertex.type !== 'Object') {
      for (const item of source as Iterable<unknown>) add(vertex, () => item);
      return;
    }
    // A class instance is recorded as its own fields, as the encoder would record it.
    for (const name of Object.keys(source)) {
      vertex.names.push(name);
      vertex.size += name.length + 3;
      add(vertex, () => {
        const value = Reflect.get(source, name);
        const isMade = Object.getOwnPropertyDescriptor(source, name)?.get !== undefined;
        const member = isMade ? made(value, vertex.distance) : value;
        return isSentRequest(name, member, isFromToJson ? source : undefined) ? LEFT_OUT : member;
      });
    }
  }

  const root = unlessThrown(() => partOf(value, 0));
  if (root === LEFT_OUT) onLoss();
  // The list grows as it is read, so the search is breadth first.
  for (const next of unread) {
    if (unread.length > MOST_OBJECTS) throw new RangeError('It has more than a million objects.');
    const hasThrown = unlessThrown(() => readMembers(next)) === LEFT_OUT;
    if (hasThrown || next.vertex.members.includes(LEFT_OUT)) onLoss();
  }
  const vertices = unread.map(({ vertex }) => vertex);
  discountAcyclic(vertices);
  return { root, vertices };
}

/** Whether an object of a built-in or a tagged class has no fields that stand for its value. */
function isOpaque(value: object): boolean {
  return 'then' in value || isBoxedPrimitive(value) || Object.keys(value).length === 0;
}

function typeOf(value: object): Vertex['type'] {
  return Array.isArray(value) ? 'Array' : isMap(value) ? 'Map' : isSet(value) ? 'Set' : 'Object';
}

function sizeOf(part: unknown): number {
  const content = typeof part === 'string' ? part : Object(part).value;
  return 8 + (typeof content === 'string' ? content.length : 0);
}

/** At first every member counts as cyclic. One that has no cyclic member itself is not. */
function discountAcyclic(vertices: readonly Vertex[]): void {
  const acyclic = vertices.filter(({ cyclicMembers }) => cyclicMembers === 0);
  for (const { parents } of acyclic) {
    for (const parent of parents) if (--parent.cyclicMembers === 0) acyclic.push(parent);
  }
}
