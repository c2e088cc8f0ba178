// Gathers a schema and all that it reaches into the `refs` of one contract. Each reference is
// rewritten to a key of `refs`, which is a bare file name, so the result is the same on any machine.
import { basename } from 'node:path';
import type { JsonSchema } from '../boundary/contract/contract-types.js';
import { child, type SchemaNode } from '../boundary/contract/plain-schema.js';
import { schemaIn } from './asyncapi.js';
import {
  type Document,
  faultAt,
  isMembers,
  type Members,
  type Place,
  valueAt,
} from './document.js';
import { type Dialect, DRAFT_NAMES, DRAFTS, draftOf, isOfficial } from './drafts.js';
import { DEFINITIONS } from './kinds.js';
import { appliedSchemas, BASE_URI, idKeywords, outlineOf, valuesDownTo } from './outline.js';
import { cached, type PlacesById, type Repository } from './repository.js';
import { copySelected, type Edits, type NeededParts, select, selectNothing } from './selection.js';
import { restoreText } from './unquoted.js';

/** The part of a document that becomes one schema of the contract, or one entry of its `refs`. */
interface Unit {
  start: Place;
  selection: NeededParts;
  keywords: Edits['keywords'];
}

const unitAt = (start: Place): Unit => ({ start, selection: selectNothing(), keywords: new Map() });
/** A unit that contains no schema, so that a reference from it always goes through `refs`. */
const outside = ({ document }: Place) => unitAt({ document, pointer: 'outside' });

const REFERENCES = ['$ref', '$dynamicRef'];
const EDITED = [...REFERENCES, ...DEFINITIONS, '$schema', '$id', 'id', 'nullable'];
const editable = new WeakMap<object, [string, SchemaNode][]>();
const holdsEditable = new WeakSet<object>();

/**
 * Returns the subschemas at `place` that bundling may change. Contracts share the cached result.
 */
function editableSchemas(place: Place): [string, SchemaNode][] {
  const { document } = place;
  const value = valueAt(place);
  if (!isMembers(value)) return [];
  if (!editable.has(value)) {
    const schemas = appliedSchemas(place).filter(
      ([, schema]) => document.isYaml || EDITED.some((keyword) => keyword in schema),
    );
    for (const [pointer] of schemas) {
      for (const outer of valuesDownTo({ document, pointer })) holdsEditable.add(outer as object);
    }
    editable.set(value, schemas);
  }
  return editable.get(value) ?? [];
}

export class Bundle {
  /** The documents of `refs`, by key. */
  readonly documents = new Map<string, Document>();
  /** The target of every reference that was followed. */
  readonly targets: Place[] = [];
  readonly #units = new Map<Document, Unit & { key: string }>();
  readonly #pending: [Unit, Place][] = [];
  readonly #repository: Repository;
  readonly #dialect: Dialect;
  readonly #given: PlacesById | undefined;
  readonly #unresolved: Place[] | undefined;

  /**
   * `given` holds the `refs` of a contract file. With `unresolved`, a reference that cannot be
   * resolved is no fault. It is dropped from the schema, and its place is added to that list.
   */
  constructor(
    repository: Repository,
    dialect: Dialect = {},
    given?: PlacesById,
    unresolved?: Place[],
  ) {
    this.#unresolved = unresolved;
    this.#repository = repository;
    this.#dialect = { ...dialect, draft: dialect.draft ?? repository.draft };
    this.#given = given;
  }

  /** Returns the schema at `start`, and notes what it refers to. */
  async add(start: Place): Promise<JsonSchema> {
    const root = unitAt(start);
    const needsItsDocument = start.pointer !== '' && outlineOf(start.document).isDynamic;
    const $ref = needsItsDocument && this.#refer(outside(start), start);
    if (!$ref) this.#select(root, start);
    // Using a queue keeps a long chain of references off the stack, and lets a cycle terminate.
    for (const [unit, place] of this.#pending) await this.#visit(unit, place);
    this.#pending.length = 0;
    // If no other document is referenced, the root's `$id` does no harm, so it is kept.
    const ownChanges = this.#units.size === 0 ? root.keywords.get(valueAt(start)) : undefined;
    for (const id of idKeywords(start.document)) delete ownChanges?.[id];
    const schema = $ref ? { $ref } : copyOf(root);
    const stated = valuesDownTo(start).map(draftOf).findLast(Boolean) ?? this.#dialect.draft;
    const needsDraft = stated && isMembers(schema) && !('$schema' in schema);
    return (needsDraft ? { $schema: DRAFTS[stated], ...schema } : schema) as JsonSchema;
  }

  /** Returns the contract's `refs`. Call it after all schemas have been added. */
  refs(): Record<string, JsonSchema> | undefined {
    const units = [...this.#units.values()].sort((a, b) => (a.key < b.key ? -1 : 1));
    const entries = units.map((unit) => [unit.key, copyOf(unit)]);
    return entries.length > 0 ? Object.fromEntries(entries) : undefined;
  }

  #select(unit: Unit, place: Place): void {
    const needed = outlineOf(place.document).isDynamic ? [unit.start, place] : [place];
    for (const part of needed) {
      const isNew = select(unit.selection, part.pointer.slice(unit.start.pointer.length));
      if (isNew) this.#pending.push([unit, part]);
    }
  }

  async #visit(unit: Unit, place: Place): Promise<void> {
    const { document } = place;
    const { isDynamic } = outlineOf(document);
    const ids = isDynamic ? [] : idKeywords(document);
    for (const [pointer, schema] of editableSchemas(place)) {
      if (unit.keywords.has(schema)) continue;
      const changes = document.isYaml ? restoreText(schema) : {};
      unit.keywords.set(schema, changes);
      // Remove each `$id`, since it would change what the rewritten references mean.
      for (const id of ids) if (typeof schema[id] === 'string') changes[id] = undefined;
      if (this.#dialect.hasNullable) Object.assign(changes, withoutNullable(schema));
      if ('$schema' in schema) changes.$schema = await this.#metaschema({ document, pointer });
      for (const keyword of REFERENCES) {
        if (!(keyword in schema)) continue;
        const from = { document, pointer: child(pointer, keyword) };
        const named = await this.#repository
          .resolve(from, schema[keyword], this.#given)
          .catch((fault) => {
            if (!this.#unresolved) throw fault;
            this.#unresolved.push(from);
            changes[keyword] = undefined;
          });
        if (!named) continue;
        const target = await schemaIn(named);
        const reference = this.#refer(unit, target);
        if (!isDynamic) changes[keyword] = reference;
        if (!isDynamic || target.document === document) continue;
        // A document with dynamic references keeps each `$id`, so the reference is made absolute. A
        // `$dynamicRef` must also keep its anchor.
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
    if (own && draftOf(valueAt(own))) return this.#refer(outside(place), own);
    const advice = `name its draft with --draft (${DRAFT_NAMES})`;
    const at = { ...place, pointer: child(place.pointer, '$schema') };
    throw await faultAt(at, `$schema ${JSON.stringify(schema.$schema)} is not known: ${advice}`);
  }
}

function copyOf({ start, selection, keywords }: Unit): unknown {
  const keepsDefinitions = outlineOf(start.document).isDynamic;
  const mayChange = (value: object) => holdsEditable.has(value);
  return copySelected(valueAt(start), selection, { keywords, mayChange, keepsDefinitions });
}

function withoutNullable({ nullable, type }: SchemaNode): Members {
  if (nullable === undefined) return {};
  const addsNull = nullable === true && typeof type === 'string';
  return { nullable: undefined, ...(addsNull && { type: [type, 'null'] }) };
}

function asFragment(pointer: string): string {
  return encodeURI(pointer).replaceAll('#', '%23');
}
