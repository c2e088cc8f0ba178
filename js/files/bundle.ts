// Gathers a schema and all that it reaches into the `refs` of one contract. Each reference is
// rewritten to a key of `refs`, which is a bare file name, so the result is the same on any machine.
import { basename } from 'node:path';
import type { JsonSchema } from '../boundary/contract/contract-types.js';
import { child, type Node } from '../boundary/contract/plain-schema.js';
import { schemaIn } from './asyncapi.js';
import {
  type Document,
  faultAt,
  isMembers,
  keysOf,
  type Members,
  type Place,
  valueAt,
} from './document.js';
import { type Dialect, DRAFT_NAMES, DRAFTS, draftOf, isOfficial } from './drafts.js';
import { DEFINITIONS } from './kinds.js';
import { appliedSchemas, BASE_URI, idKeywords, outlineOf, valuesDownTo } from './outline.js';
import { cached, type Index, type Repository } from './repository.js';
import { restoreText } from './unquoted.js';

/** The parts of a value that are needed: all of it, or only some members. */
interface Selection {
  isWhole: boolean;
  members: Map<string, Selection>;
}

/** What becomes one schema of the contract, or one entry of its `refs`. */
interface Unit {
  start: Place;
  selection: Selection;
  /** Each subschema that is applied, with the keywords that get a new value. */
  schemas: Map<unknown, Members>;
}

const selectNothing = (): Selection => ({ isWhole: false, members: new Map() });
const unitAt = (start: Place): Unit => ({ start, selection: selectNothing(), schemas: new Map() });

export class Bundle {
  /** The documents of `refs`, by key. */
  readonly documents = new Map<string, Document>();
  /** Where the references lead. */
  readonly targets: Place[] = [];
  readonly #units = new Map<Document, Unit & { key: string }>();
  readonly #pending: [Unit, Place][] = [];
  readonly #repository: Repository;
  readonly #dialect: Dialect;
  readonly #given: Index | undefined;

  /** `given` holds the `refs` of a contract file. */
  constructor(repository: Repository, dialect: Dialect = {}, given?: Index) {
    this.#repository = repository;
    this.#dialect = { ...dialect, draft: dialect.draft ?? repository.draft };
    this.#given = given;
  }

  /** Returns the schema at `start`, and notes what it refers to. */
  async add(start: Place): Promise<JsonSchema> {
    const root = unitAt(start);
    const needsItsDocument = start.pointer !== '' && outlineOf(start.document).isDynamic;
    const $ref = needsItsDocument && this.#refer(unitAt({ ...start, pointer: '/' }), start);
    if (!$ref) this.#select(root, start);
    // A queue, so that a chain of references takes no stack, and a cycle ends.
    for (const [unit, place] of this.#pending) await this.#visit(unit, place);
    this.#pending.length = 0;
    const schema = $ref ? { $ref } : this.#copy(root, this.#units.size === 0);
    const stated = valuesDownTo(start).map(draftOf).findLast(Boolean) ?? this.#dialect.draft;
    const needsDraft = stated && isMembers(schema) && !('$schema' in schema);
    return (needsDraft ? { $schema: DRAFTS[stated], ...schema } : schema) as JsonSchema;
  }

  /** Call it once all schemas are added. */
  refs(): Record<string, JsonSchema> | undefined {
    const units = [...this.#units.values()].sort((a, b) => (a.key < b.key ? -1 : 1));
    const entries = units.map((unit) => [unit.key, this.#copy(unit, false)]);
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  #select(unit: Unit, place: Place): void {
    const { isDynamic } = outlineOf(place.document);
    const pointer = isDynamic ? unit.start.pointer : place.pointer;
    let { selection } = unit;
    for (const key of keysOf(pointer.slice(unit.start.pointer.length))) {
      selection = cached(selection.members, key, selectNothing);
    }
    if (!selection.isWhole && isDynamic) this.#pending.push([unit, unit.start]);
    selection.isWhole = true;
    this.#pending.push([unit, place]);
  }

  async #visit(unit: Unit, place: Place): Promise<void> {
    if (unit.schemas.has(valueAt(place))) return;
    const { document } = place;
    const { isDynamic } = outlineOf(document);
    for (const [pointer, schema] of appliedSchemas(place)) {
      if (unit.schemas.has(schema)) continue;
      const changes: Members = restoreText(schema);
      unit.schemas.set(schema, changes);
      if (this.#dialect.hasNullable) Object.assign(changes, withoutNullable(schema));
      if ('$schema' in schema) changes.$schema = await this.#metaschema({ document, pointer });
      for (const keyword of ['$ref', '$dynamicRef']) {
        if (!(keyword in schema)) continue;
        const from = { document, pointer: child(pointer, keyword) };
        const named = await this.#repository.resolve(from, schema[keyword], this.#given);
        if (!named) continue;
        const target = await schemaIn(named);
        const reference = this.#refer(unit, target);
        if (!isDynamic) changes[keyword] = reference;
        if (!isDynamic || target.document === document) continue;
        // Here each `$id` is kept, and an anchor must stay an anchor.
        const anchor = /#[^/]+$/.exec(schema[keyword] as string)?.[0];
        const keepsAnchor = anchor && keyword === '$dynamicRef';
        changes[keyword] = BASE_URI + (keepsAnchor ? reference.split('#')[0] + anchor : reference);
      }
    }
  }

  /** Takes `target` into the bundle, and returns the reference to it from within `from`. */
  #refer(from: Unit, target: Place): string {
    this.targets.push(target);
    const { document, pointer } = from.start;
    if (target.document === document && `${target.pointer}/`.startsWith(`${pointer}/`)) {
      this.#select(from, target);
      return `#${asFragment(target.pointer.slice(pointer.length))}`;
    }
    const unit = this.#unitOf(target.document);
    this.#select(unit, target);
    return target.pointer === '' ? unit.key : `${unit.key}#${asFragment(target.pointer)}`;
  }

  #unitOf(document: Document): Unit & { key: string } {
    return cached(this.#units, document, () => {
      const name = basename(document.path).replace(/[^\w.-]/g, '_');
      let key = name;
      for (let n = 2; this.documents.has(key); n++) key = `${n}-${name}`;
      this.documents.set(key, document);
      return { ...unitAt({ document, pointer: '' }), key };
    });
  }

  /** What to write for the `$schema` of the schema at `place`. */
  async #metaschema(place: Place): Promise<unknown> {
    const schema = valueAt(place) as Members;
    const { draft } = this.#dialect;
    if (draftOf(schema) || typeof schema.$schema !== 'string') return schema.$schema;
    if (draft) return DRAFTS[draft];
    if (/^https?:\/\/json-schema\.org\/schema#?$/.test(schema.$schema)) return schema.$schema;
    const [uri] = schema.$schema.split('#');
    const own = !isOfficial(uri) && (await this.#repository.find(place, uri, this.#given));
    if (own && draftOf(valueAt(own))) return this.#refer(unitAt({ ...place, pointer: '/' }), own);
    const cure = `name its draft with --draft (${DRAFT_NAMES})`;
    const at = { ...place, pointer: child(place.pointer, '$schema') };
    throw await faultAt(at, `$schema ${JSON.stringify(schema.$schema)} is not known: ${cure}`);
  }

  /** An `$id` would change what the rewritten references mean, so it is left out. */
  #copy({ start, selection, schemas }: Unit, keepsTopId: boolean): unknown {
    const { isDynamic } = outlineOf(start.document);
    const ids = isDynamic ? [] : idKeywords(start.document);
    const top = valueAt(start);

    function copy(value: unknown, needed: Selection | undefined, isInWhole: boolean): unknown {
      if (typeof value !== 'object' || value === null) return value;
      const isWhole = isInWhole || needed?.isWhole === true;
      if (Array.isArray(value)) {
        return value.map((item, index) => {
          const part = needed?.members.get(String(index));
          return isWhole || part ? copy(item, part, isWhole) : {};
        });
      }
      const changes = schemas.get(value);
      const members: [string, unknown][] = [];
      for (const [key, member] of Object.entries({ ...value, ...changes })) {
        const part = needed?.members.get(key);
        const isId = changes && ids.includes(key) && typeof member === 'string';
        if (member === undefined || (isId && !(keepsTopId && value === top))) continue;
        const isKept = isWhole && !(changes && !isDynamic && DEFINITIONS.includes(key));
        if (isKept || part || (key === '$schema' && draftOf(value))) {
          members.push([key, copy(member, part, isKept)]);
        }
      }
      return Object.fromEntries(members);
    }

    return copy(top, selection, false);
  }
}

function withoutNullable({ nullable, type }: Node): Members {
  if (nullable === undefined) return {};
  const addsNull = nullable === true && typeof type === 'string';
  return { nullable: undefined, ...(addsNull && { type: [type, 'null'] }) };
}

function asFragment(pointer: string): string {
  return encodeURI(pointer).replaceAll('#', '%23');
}
