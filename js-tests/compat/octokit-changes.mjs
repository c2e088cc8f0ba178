// Everyday changes to real schemas: seeded edits of those for GitHub's webhooks.
import { filesUnder } from '../../scripts/files.mjs';
import { randomFor } from '../fuzz/random.mjs';
import { readJson, suitePath } from '../support/suites.mjs';

export const OCTOKIT = 'octokit-webhooks';
const SEED = 2030;

/** The event schemas by file, and the shared ones by `$id`. */
export function octokitSchemas() {
  const files = filesUnder(suitePath(OCTOKIT, 'schemas'));
  const read = (file) => [file, readJson(OCTOKIT, 'schemas', file)];
  const isShared = (file) => file.startsWith('common/');
  const shared = files.filter(isShared).map(read);
  return {
    events: Object.fromEntries(files.filter((file) => !isShared(file)).map(read)),
    refs: Object.fromEntries(shared.map(([, schema]) => [schema.$id, schema])),
  };
}

function subschemas(schema) {
  if (typeof schema !== 'object') return [];
  const { properties = {}, items, additionalProperties, oneOf = [], allOf = [] } = schema;
  const parts = [...Object.values(properties), items, additionalProperties, ...oneOf, ...allOf];
  return [schema, ...parts.flat().flatMap(subschemas)];
}

function sharedFilesOf(schema, refs) {
  const found = new Set();
  const follow = (document) => {
    for (const { $ref } of subschemas(document)) {
      const id = $ref?.replace(/^(common\/)?/, 'common/');
      if (id in refs && !found.has(id) && found.add(id)) follow(refs[id]);
    }
  };
  follow(schema);
  return [...found];
}

const types = (schema) => [schema.type ?? []].flat();
const isOpenEnded = (type) => (schema) => types(schema).includes(type) && !schema.enum;
const retyped = (from, to) => (schema) => {
  schema.type = types(schema).map((type) => (type === from ? to : type));
};
const fields = (schema) => Object.keys(schema.properties ?? {});
const required = (schema) => fields(schema).filter((name) => schema.required?.includes(name));
const optional = (schema) => fields(schema).filter((name) => !schema.required?.includes(name));
const insistOn = (schema, name) => {
  schema.required = [...(schema.required ?? []), name];
};
const relax = (schema, name) => {
  schema.required &&= schema.required.filter((other) => other !== name);
};
const remove = (schema, name) => {
  relax(schema, name);
  delete schema.properties[name];
};
const NEW_FIELDS = [
  { type: 'string' },
  { type: ['integer', 'null'] },
  { type: 'string', format: 'date-time' },
  { type: 'string', pattern: '^[0-9a-f]{40}$' },
  { type: 'array', items: { type: 'string', enum: ['read', 'write'] } },
  { type: 'object', required: ['id'], properties: { id: { type: 'integer' } } },
];
const addField = (schema, { pick }) => {
  schema.properties.added = pick(NEW_FIELDS);
};
const BOUNDS = { string: 'maxLength', integer: 'maximum', array: 'maxItems' };
const boundOf = (schema) => !schema.enum && BOUNDS[types(schema).find((type) => type in BOUNDS)];
const replace = (schema, next) => {
  for (const keyword of Object.keys(schema)) delete schema[keyword];
  Object.assign(schema, next);
};
const isField = (schema) => !schema.$id;
const some = (list) => (schema) => list(schema).length > 0;

/** For each edit: which subschemas it suits, how it is made, and what is done to both sides first. */
const EDITS = {
  'Add an optional field': [some(fields), addField],
  'Add a required field': [
    some(fields),
    (schema, random) => {
      addField(schema, random);
      insistOn(schema, 'added');
    },
  ],
  'Remove an optional field': [some(optional), (it, { pick }) => remove(it, pick(optional(it)))],
  'Remove a required field': [some(required), (it, { pick }) => remove(it, pick(required(it)))],
  'Require a field': [some(optional), (it, { pick }) => insistOn(it, pick(optional(it)))],
  'Make a field optional': [some(required), (it, { pick }) => relax(it, pick(required(it)))],
  'Rename a field': [
    some(fields),
    (schema, { pick }) => {
      const name = pick(fields(schema));
      schema.properties.renamed = schema.properties[name];
      if (schema.required?.includes(name)) insistOn(schema, 'renamed');
      remove(schema, name);
    },
  ],
  'Widen a type': [isOpenEnded('integer'), retyped('integer', 'number')],
  'Narrow a type': [
    (schema) => types(schema).length > 1,
    (schema, { below }) => schema.type.splice(below(schema.type.length), 1),
  ],
  'Replace a type': [isOpenEnded('integer'), retyped('integer', 'string')],
  'Add an enum value': [(schema) => schema.enum, (schema) => schema.enum.push('added')],
  'Drop an enum value': [
    (schema) => schema.enum?.length > 1,
    (schema, { below }) => schema.enum.splice(below(schema.enum.length), 1),
  ],
  'Add a bound': [boundOf, (schema) => Object.assign(schema, { [boundOf(schema)]: 100 })],
  'Move a bound': [
    boundOf,
    (schema, { pick }) => Object.assign(schema, { [boundOf(schema)]: pick([50, 255]) }),
    (schema) => Object.assign(schema, { [boundOf(schema)]: 100 }),
  ],
  'Make a field nullable': [
    (schema) => isField(schema) && (schema.$ref || typeof schema.type === 'string'),
    (schema) => replace(schema, { oneOf: [{ ...schema }, { type: 'null' }] }),
  ],
  'Add a format or a pattern': [
    (schema) => isOpenEnded('string')(schema) && !schema.format,
    (schema, { pick }) =>
      Object.assign(schema, pick([{ format: 'uri' }, { format: 'email' }, { pattern: '^\\w+$' }])),
  ],
  'Drop a format': [(schema) => schema.format, (schema) => delete schema.format],
  'Add a union branch': [
    (schema) => schema.oneOf,
    (schema, { pick }) => schema.oneOf.push(pick(NEW_FIELDS)),
  ],
  'Drop a union branch': [
    (schema) => schema.oneOf?.length > 1,
    (schema, { below }) => schema.oneOf.splice(below(schema.oneOf.length), 1),
  ],
};

/** Pairs of definitions, with each edit in turn. Every other round edits a file in common/. */
export function* octokitChanges(count) {
  const { events, refs } = octokitSchemas();
  const kinds = Object.keys(EDITS);
  for (let number = 0, attempt = 0; number < count; attempt++) {
    const random = randomFor(SEED, attempt);
    const kind = kinds[number % kinds.length];
    const [suits, edit, prepare] = EDITS[kind];
    const name = random.pick(Object.keys(events));
    const isShared = Math.floor(number / kinds.length) % 2 === 1;
    const file = isShared ? random.pick(sharedFilesOf(events[name], refs)) : name;
    const document = structuredClone(isShared ? refs[file] : events[name]);
    const place = random.pick(subschemas(document).filter(suits));
    if (!place) continue;
    const definition = () =>
      isShared
        ? { name, schema: events[name], refs: { ...refs, [file]: structuredClone(document) } }
        : { name, schema: structuredClone(document), refs };
    prepare?.(place);
    const deployed = definition();
    edit(place, random);
    yield { name: `${kind}, in ${file} for ${name}`, deployed, proposed: definition() };
    number++;
  }
}

/** Every event, after the user that nearly all of them hold has gained a required field. */
export function* changeToEveryEvent() {
  const { events, refs } = octokitSchemas();
  const user = structuredClone(refs['common/user.schema.json']);
  user.properties.pronouns = { type: 'string' };
  insistOn(user, 'pronouns');
  for (const [name, schema] of Object.entries(events)) {
    const proposed = { name, schema, refs: { ...refs, [user.$id]: user } };
    yield { name, deployed: { name, schema, refs }, proposed };
  }
}
