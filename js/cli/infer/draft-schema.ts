// Turns a sketch into a JSON Schema that allows all that was seen.
import type { JsonSchema } from '../../boundary/contract/contract-types.js';
import { child } from '../../boundary/contract/plain-schema.js';
import type { JsonType, Sketch } from './sketch.js';

export interface DraftOptions {
  /** Whether to list the strings of a field that has only a few. */
  hasEnums: boolean;
  /** JSON Pointers to objects whose keys are data. `*` stands for any array item or map key. */
  maps: string[];
  /** Called with each pointer of `maps` that is found. */
  onMap(pointer: string): void;
}

const TYPES: JsonType[] = ['object', 'array', 'string', 'integer', 'number', 'boolean', 'null'];
/** The average uses per string that an enum needs. With fewer, more values probably exist. */
const USES_PER_CHOICE = 3;
/** In fewer objects than this, a map may have the same keys by chance. */
const FEWEST_SAMPLES = 3;

export function draftSchema(sketch: Sketch, options: DraftOptions, pointer = ''): JsonSchema {
  if (sketch.isAnything) return {};
  const types = typesOf(sketch).filter(
    (type) => type !== 'integer' || !sketch.counts.has('number'),
  );
  // If a field was always null, its real type is unknown, so any value is allowed.
  if (types.every((type) => type === 'null')) return {};
  const { format, items } = sketch;
  const choices = options.hasEnums && choicesOf(sketch);
  return {
    type: types.length === 1 ? types[0] : types,
    ...(format && { format }),
    ...(choices && { enum: choices }),
    ...(items && { items: draftSchema(items, options, `${pointer}/*`) }),
    ...(types.includes('object') && draftMembers(sketch, options, pointer)),
  };
}

function draftMembers(sketch: Sketch, options: DraftOptions, pointer: string): JsonSchema {
  if (options.maps.includes(pointer)) {
    options.onMap(pointer);
    sketch.foldFields(() => true);
  } else {
    foldDataKeys(sketch, pointer === '');
  }
  const fields = [...sketch.fields];
  const required = fields.filter(([, field]) => field.total === sketch.countOf('object'));
  const properties = fields.map(([name, field]) => [
    name,
    draftSchema(field, options, child(pointer, name)),
  ]);
  return {
    ...(fields.length > 0 && { properties: Object.fromEntries(properties) }),
    ...(required.length > 0 && { required: required.map(([name]) => name) }),
    ...(sketch.others && {
      additionalProperties: draftSchema(sketch.others, options, `${pointer}/*`),
    }),
  };
}

/**
 * Finds keys that look like field names but are data, such as `alice`, and folds them into
 * `others`. There are two signs. The key's value has the same type as those of neighbouring keys
 * that are plainly data. Or most of the object's keys are rare, and all hold the same type.
 */
function foldDataKeys(sketch: Sketch, isMessage: boolean): void {
  const objects = sketch.countOf('object');
  // Keys that are the same in every object are names after all, such as `p95`.
  const { others, otherKeys } = sketch;
  if (objects >= FEWEST_SAMPLES && otherKeys && others?.total === objects * otherKeys.size) return;
  const fields = [...sketch.fields.values()];
  const rare = fields.filter((field) => field.total * 2 <= objects);
  const hasMostlyRareKeys =
    rare.length >= 3 &&
    rare.length >= 0.8 * fields.length &&
    new Set(fields.map(kindOf)).size === 1;
  const kinds = new Set((others ? [others] : hasMostlyRareKeys ? rare : []).flatMap(kindsOf));
  if (kinds.size === 0) return;
  // A frequent key at the top level of a message is a field, whatever its neighbours are.
  const isKept = (field: Sketch) => isMessage && field.total * 2 > objects;
  sketch.foldFields(
    (_, field) => !isKept(field) && kindsOf(field).every((kind) => kinds.has(kind)),
  );
}

const typesOf = (sketch: Sketch) => TYPES.filter((type) => sketch.counts.has(type));

/** Returns the sketch's types, ignoring null and counting integers as numbers. */
function kindsOf(sketch: Sketch): string[] {
  const types = typesOf(sketch).filter((type) => type !== 'null');
  return [...new Set(types.map((type) => (type === 'integer' ? 'number' : type)))];
}

const kindOf = (sketch: Sketch) => kindsOf(sketch).join();

function choicesOf(sketch: Sketch): (string | null)[] | undefined {
  const { choices, format } = sketch;
  if (!choices || format || kindOf(sketch) !== 'string') return undefined;
  if (sketch.countOf('string') < USES_PER_CHOICE * choices.size) return undefined;
  return [...[...choices].sort(), ...(sketch.counts.has('null') ? [null] : [])];
}
