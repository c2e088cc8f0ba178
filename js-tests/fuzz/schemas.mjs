// Generates JSON Schemas of every draft, and values that come near to satisfying them.

export const DRAFTS = {
  4: 'http://json-schema.org/draft-04/schema#',
  6: 'http://json-schema.org/draft-06/schema#',
  7: 'http://json-schema.org/draft-07/schema#',
  2019: 'https://json-schema.org/draft/2019-09/schema',
  2020: 'https://json-schema.org/draft/2020-12/schema',
};
const NAMES = ['a', 'b', 'c', 'kind', 'ab', 'a/~', 'é', '', 'a_name_of_more_than_sixteen_bytes'];
const STRINGS = [...NAMES, 'abc', '😀😀', 'a\n', '1', 'MQ==', '2026-08-10', 'ada@example.com'];
const NUMBERS = [0, 1, 2, 3, -1, 6, 10, 0.5, 1.5, 0.1, 0.3, 19.99, 2 ** 31, 2 ** 53 - 1, 1e30];
const TYPES = ['null', 'boolean', 'integer', 'number', 'string', 'array', 'object'];
const PATTERNS = ['^a', 'b$', '^[a-c]+$', '^.$', '\\d', '^(?!a)', ''];
const FORMATS = ['date', 'email', 'uuid', 'hostname', 'json-pointer', 'unknown'];
const REMOTE = 'https://example.com/remote.json';

const byName = (random, names, make, most = 3) =>
  Object.fromEntries(random.list(0, most, () => [random.pick(names), make()]));

function anyValue(random, depth = 0) {
  const roll = random.fraction() + 0.15 * depth;
  if (roll < 0.25) return byName(random, NAMES, () => anyValue(random, depth + 1));
  if (roll < 0.4) return random.list(0, 3, () => anyValue(random, depth + 1));
  return random.pick(random.pick([STRINGS, NUMBERS, [null, true, false]]));
}

const distinct = (items) => [...new Set(items.map((item) => JSON.stringify(item)))].map(JSON.parse);

/** For each kind of value, and for none, functions that each make a keyword or a few. */
function keywords(random, draft, part, reference) {
  const parts = () => random.list(1, 3, part);
  const count = () => random.below(4);
  const names = () => distinct(random.list(1, 2, () => random.pick(NAMES)));
  const rest = () => (random.chance(0.5) ? false : part());
  const one =
    (make, ...choices) =>
    () => ({ [random.pick(choices)]: make() });
  const fields = () => {
    const properties = byName(random, NAMES, part, 4);
    const required = Object.keys(properties).filter(() => random.chance(0.6));
    return { properties, ...(required.length > 0 && { required }) };
  };
  const tagged = () => {
    const branch = { ...(random.chance(0.8) && { type: 'object' }), ...fields() };
    const tag = () => random.pick(random.pick([NAMES, NAMES, NUMBERS]));
    branch.properties.kind = random.chance(0.7)
      ? { const: tag() }
      : { enum: distinct([tag(), tag()]) };
    if (random.chance(0.85)) branch.required = distinct(['kind', ...(branch.required ?? [])]);
    return branch;
  };
  const exclusive = (name, bound) => () =>
    draft === 4 ? { [name]: true, [bound]: count() } : { [name]: random.pick(NUMBERS) };
  return {
    string: [
      one(count, 'minLength', 'maxLength'),
      one(() => random.pick(PATTERNS), 'pattern'),
      one(() => random.pick(FORMATS), 'format'),
      one(() => random.pick(['base64', 'application/json']), 'contentEncoding', 'contentMediaType'),
    ],
    number: [
      one(() => random.pick(NUMBERS), 'minimum', 'maximum'),
      one(() => random.pick([1, 2, 3, 0.5, 0.1, 0.01]), 'multipleOf'),
      exclusive('exclusiveMinimum', 'minimum'),
      exclusive('exclusiveMaximum', 'maximum'),
    ],
    array: [
      one(part, 'items', 'items', 'contains'),
      one(parts, draft === 2020 ? 'prefixItems' : 'items'),
      one(rest, 'additionalItems', 'unevaluatedItems'),
      one(count, 'minItems', 'maxItems'),
      () => ({ contains: part(), [random.pick(['minContains', 'maxContains'])]: count() }),
      one(() => random.chance(0.9), 'uniqueItems'),
    ],
    object: [
      fields,
      fields,
      fields,
      one(names, 'required'),
      one(rest, 'additionalProperties', 'unevaluatedProperties'),
      one(rest, 'additionalProperties', 'unevaluatedProperties'),
      one(() => byName(random, PATTERNS, part), 'patternProperties'),
      one(part, 'propertyNames'),
      one(count, 'minProperties', 'maxProperties'),
      one(() => byName(random, NAMES, names), 'dependentRequired', 'dependencies'),
      one(() => byName(random, NAMES, part), 'dependentSchemas', 'dependencies'),
      one(() => random.list(2, 5, tagged), 'anyOf', 'oneOf'),
    ],
    any: [
      one(() => distinct(random.list(1, 3, () => random.pick(TYPES))), 'type'),
      one(() => anyValue(random, 1), 'const'),
      one(() => distinct(random.list(1, random.pick([3, 20]), () => anyValue(random, 1))), 'enum'),
      one(parts, 'allOf', 'anyOf', 'oneOf'),
      one(parts, 'allOf', 'anyOf', 'oneOf'),
      one(part, 'not'),
      () => ({ if: part(), ...byName(random, ['then', 'else'], part) }),
      reference,
      reference,
    ],
  };
}

/** `{ schema, refs }`. Now and then the schema has a mistake. */
export function schemaWithRefs(random) {
  const draft = random.pick([4, 6, 7, 7, 2019, 2020, 2020, 2020]);
  const holder = draft < 2019 ? 'definitions' : '$defs';
  const dynamic = { 2019: { $recursiveRef: '#' }, 2020: { $dynamicRef: '#node' } }[draft];
  const anchor = { 2019: { $recursiveAnchor: true }, 2020: { $dynamicAnchor: 'node' } }[draft];
  const isDynamic = anchor && random.chance(0.3);
  const mistakes = random.chance(0.05) ? 0.2 : 0;

  /** `targets` may be named anywhere, but the root only inside a member or an item. */
  function subschema(depth, targets, usualKind) {
    if (depth > 0 && random.chance(0.08)) return draft === 4 ? {} : random.chance(0.7);
    const kind = random.pick([usualKind, usualKind, 'string', 'number', 'array', 'object']);
    const part = () => subschema(depth + 1, targets, kind);
    const again = isDynamic && random.chance(0.7) ? dynamic : { $ref: '#' };
    const reference = () =>
      targets.length > 0 && random.chance(0.7)
        ? { $ref: random.pick(targets) }
        : random.pick([{ items: again }, { properties: { a: again } }]);
    const makers = keywords(random, draft, part, reference);
    const made = random.list(0, 3 - depth, () =>
      random.oneOf(...makers[random.pick([kind, kind, 'any'])]),
    );
    const type = kind === 'number' ? random.pick(['number', 'integer']) : kind;
    const schema = Object.assign(random.chance(0.5) ? { type } : {}, ...made);
    for (const keyword of Object.keys(schema)) {
      if (random.chance(mistakes)) schema[keyword] = anyValue(random, 1);
    }
    return schema;
  }

  const kind = random.pick(['object', 'object', 'object', 'array', 'string', 'number']);
  const document = (depth, targets) => ({
    $schema: DRAFTS[draft],
    ...(isDynamic && anchor),
    ...subschema(depth, targets, kind),
  });
  const targets = [REMOTE, `#/${holder}/first`, `#/${holder}/second`];
  const [first, second] = [1, 2].map((known) => subschema(1, targets.slice(0, known), kind));
  if (typeof second === 'object' && random.chance(0.3)) {
    const name = draft < 2019 ? { [draft === 4 ? 'id' : '$id']: '#named' } : { $anchor: 'named' };
    Object.assign(second, name);
    targets.push('#named');
  }
  const schema = { ...document(0, targets), [holder]: { first, second } };
  const remote = document(1, []);
  if (random.chance(0.3)) remote.$schema = random.pick(Object.values(DRAFTS));
  if (random.chance(0.15)) delete remote.$schema;
  if (random.chance(0.2)) schema[draft === 4 ? 'id' : '$id'] = 'https://example.com/root.json';
  return { schema, refs: { [REMOTE]: remote } };
}

/** Follows one way through the schema, and strays from it here and there. */
export function valueFor(random, { schema: root, refs }) {
  const listed = (items) => (Array.isArray(items) ? items : []);

  function flattened(schema, depth) {
    if (depth > 3 || typeof schema !== 'object' || schema === null) return {};
    const reference = typeof schema.$ref === 'string' ? schema.$ref : '';
    const [, holder, name] = reference.split('/');
    const target = reference === '#' ? root : (refs[reference] ?? root[holder]?.[name]);
    const branch = random.pick(listed(schema.anyOf ?? schema.oneOf));
    const applied = [target, branch, schema.if, schema.then, ...listed(schema.allOf)];
    const all = [...applied.map((part) => flattened(part, depth + 1)), schema];
    const properties = Object.assign({}, ...all.map((part) => part.properties));
    return Object.assign({}, ...all, Object.keys(properties).length > 0 && { properties });
  }

  function value(unflattened, depth) {
    if (depth > 4 || random.chance(0.1)) return anyValue(random, depth);
    const schema = flattened(unflattened, 0);
    if ('const' in schema) return schema.const;
    if (listed(schema.enum).length > 0) return random.pick(schema.enum);
    const type = random.pick([schema.type].flat());
    if (type === 'object' || (!type && schema.properties)) {
      const names = [...Object.keys(schema.properties ?? {}), ...listed(schema.required)];
      const given = [
        ...names.filter(() => random.chance(0.85)),
        ...random.list(0, 1, () => random.pick(NAMES)),
      ];
      const field = (name) => schema.properties?.[name] ?? schema.additionalProperties;
      return Object.fromEntries(given.map((name) => [String(name), value(field(name), depth + 1)]));
    }
    if (type === 'array' || (!type && schema.items)) {
      const first = listed(schema.prefixItems ?? schema.items);
      const most = depth < 2 && random.chance(0.05) ? 30 : 4;
      return random.list(0, most, (at) =>
        value(first[at] ?? schema.items ?? schema.contains, depth + 1),
      );
    }
    const choices = { string: STRINGS, number: NUMBERS, integer: NUMBERS }[type];
    return choices ? random.pick(choices) : anyValue(random, depth);
  }

  return value(root, 0);
}
