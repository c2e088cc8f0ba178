// Families of small schemas that are much alike, with messages that come near to their edges.
// Each function gives `{ definitions, messages }`.
import { pattern } from '../fuzz/patterns.mjs';
import { schemaWithRefs, valueFor } from '../fuzz/schemas.mjs';

const MODES = ['schema', 'reject-on-publish', 'reject-on-publish-deep'];
const SAFE = Number.MAX_SAFE_INTEGER;

const holders = (value) =>
  typeof value === 'object' && value !== null
    ? [value, ...Object.values(value).flatMap(holders)]
    : [];

/** A copy in which one value is gone, or has been swapped for one of the same key in `donor`. */
function edited(random, original, donor) {
  const copy = JSON.parse(JSON.stringify(original));
  const places = (root) => holders(root).flatMap((it) => Object.keys(it).map((key) => [it, key]));
  const [holder, key] = random.pick(places(copy)) ?? [{}];
  const alike = places(donor).filter(([, other]) => other === key);
  if (alike.length > 0 && random.chance(0.7))
    holder[key] = structuredClone(random.pick(alike)[0][key]);
  else if (Array.isArray(holder)) holder.splice(key, 1);
  else delete holder[key];
  return copy;
}

/** One definition, two edits of it, and one that is new. */
function relatives(random, make, messages) {
  const [first, other] = [make(), make()];
  const edit = () => edited(random, first, [first, other, make()]);
  return { definitions: [first, edit(), edit(), other], messages };
}

/** Some of the keywords, each with a value from its list or its function. */
function some(random, chance, choices) {
  const chosen = Object.entries(choices).filter(() => random.chance(chance));
  return Object.fromEntries(
    chosen.map(([key, from]) => [key, from.call ? from() : random.pick(from)]),
  );
}

const combined = (random, make) =>
  random.oneOf(
    make,
    make,
    make,
    () => ({ ...make(), not: make() }),
    () => ({ [random.pick(['anyOf', 'oneOf', 'allOf'])]: random.list(2, 3, make) }),
  );

const objectsOf = ([name, ...names], values) =>
  name === undefined
    ? [{}]
    : objectsOf(names, values).flatMap((rest) => [
        rest,
        ...values.map((it) => ({ ...rest, [name]: it })),
      ]);
const arraysOf = (most, values) =>
  most === 0
    ? [[]]
    : [[], ...arraysOf(most - 1, values).flatMap((rest) => values.map((it) => [it, ...rest]))];

const LEAVES = [{}, false, { const: 1 }, { enum: [1, 2] }, { type: 'string' }, { enum: [1, 'a'] }];
const COUNTS = [0, 1, 2, 3];

function numbers(random) {
  const bounds = [-1, 0, 0.3, 0.5, 1, 1.5, 2, 6, 150, SAFE, 2 ** 63, 1e21];
  const leaf = () => ({
    type: random.pick(['integer', 'number']),
    ...some(random, 0.3, {
      [random.pick(['minimum', 'exclusiveMinimum'])]: bounds,
      [random.pick(['maximum', 'exclusiveMaximum'])]: bounds,
    }),
    ...some(random, 0.5, { multipleOf: [0.1, 0.25, 0.5, 1, 1.5, 1.5, 2, 3, 3, 6] }),
    ...some(random, 0.1, { enum: [[0, 1, 2], [0.5, 6], [1e21]] }),
  });
  const steps = Array.from({ length: 60 }, (_, n) => (n - 12) / 4);
  // The double of each is a multiple of 3, and its digits need not be.
  const huge = [70, 71, 72].map((power) => 3 * 2 ** power);
  const messages = [
    ...steps,
    ...huge,
    0.1,
    0.3,
    0.31,
    149,
    150,
    151,
    SAFE,
    -SAFE,
    1e21,
    3e21,
    1e23,
    -1e21,
  ];
  return relatives(random, () => ({ schema: combined(random, leaf) }), messages);
}

function patterns(random) {
  const made = random.list(3, 3, () => pattern(random));
  const sources = made.flatMap(({ source }) => [source, `^(?:${source})$`, `^(?!${source})`]);
  const leaf = () => ({
    type: 'string',
    pattern: random.pick([...sources, `${sources[0]}|${sources[3]}`, '^a*$', '\\ba', '^[^a]']),
    ...some(random, 0.2, {
      minLength: COUNTS,
      maxLength: COUNTS,
      not: [{ enum: ['', 'a', 'aa'] }],
    }),
  });
  const texts = made.flatMap(({ text }) => random.list(12, 12, () => text().toWellFormed()));
  const messages = [
    ...texts,
    ...texts.map((text) => `${text}a`),
    '',
    'a',
    'aa',
    'aaa',
    'b',
    'ba',
    ' a',
  ];
  return relatives(random, () => ({ schema: combined(random, leaf) }), messages);
}

function formats(random) {
  const leaf = () => ({
    type: random.pick(['string', ['string', 'null']]),
    ...random.pick([
      { format: random.pick(['uri', 'iri', 'uri-reference', 'uri-template', 'email', 'hostname']) },
      { format: random.pick(['uuid', 'date', 'date-time']) },
      { 'x-queue-contract-type': random.pick(['date', 'bigint']) },
      {},
    ]),
    ...some(random, 0.2, {
      minLength: [1, 10, 21],
      maxLength: [10, 20, 36],
      pattern: ['^\\d', ':'],
    }),
  });
  const definition = () => ({
    schema: {
      $schema: `http://json-schema.org/draft-0${random.pick([4, 7])}/schema#`,
      ...combined(random, leaf),
    },
    formats: random.pick(['assert', 'assert', 'ignore']),
  });
  const times = ['T12:00:00Z', 't12:00:00.25+01:00', 'T23:59:60Z', ''].map(
    (it) => `2030-01-31${it}`,
  );
  const others = ['a:b', 'a:é', '/a', '{a}', 'a@b', 'ab--c', '0', '-12', '', null];
  return relatives(random, definition, [
    ...times,
    ...others,
    '3f2b8c1e-9d4a-4e7B-A1c5-0b6d7e8f9a10',
  ]);
}

function arrays(random) {
  const item = () => random.pick(LEAVES);
  const leaf = () => ({
    type: 'array',
    ...some(random, 0.3, {
      prefixItems: () => random.list(1, 2, item),
      [random.pick(['items', 'items', 'unevaluatedItems'])]: item,
      contains: item,
      [random.pick(['minContains', 'maxContains'])]: COUNTS,
      minItems: COUNTS,
      maxItems: COUNTS,
      uniqueItems: [true],
    }),
  });
  const schema = () => ({
    ...combined(random, leaf),
    ...some(random, 0.2, { unevaluatedItems: item }),
  });
  return relatives(random, () => ({ schema: schema() }), arraysOf(4, [1, 2, 'a']));
}

function objects(random) {
  const leaf = () => ({
    type: 'object',
    properties: some(random, 0.4, { a: LEAVES, b: LEAVES, ab: LEAVES }),
    ...some(random, 0.2, {
      required: [['a'], ['b'], ['a', 'ab']],
      additionalProperties: [false, ...LEAVES],
      patternProperties: () => some(random, 0.5, { '^a': LEAVES, b$: LEAVES }),
      propertyNames: [{ maxLength: 1 }, { enum: ['a', 'b'] }, { pattern: '^a' }],
      [random.pick(['minProperties', 'maxProperties'])]: COUNTS,
      dependentRequired: [{ a: ['b'] }, { b: ['c'] }],
    }),
  });
  const definition = () => ({
    schema: {
      ...combined(random, leaf),
      ...some(random, 0.2, { unevaluatedProperties: LEAVES, if: leaf, else: leaf }),
    },
    unknownFields: random.pick(MODES),
  });
  return relatives(random, definition, objectsOf(['a', 'b', 'ab', 'c'], [1, 2, 'a']));
}

function unions(random) {
  const tags = [{ const: 'a' }, { const: 'b' }, { const: 'c' }, { enum: ['a', 'b'] }, { const: 1 }];
  const branch = (at) => ({
    ...some(random, 0.9, { type: ['object', 'object', ['object', 'null']], required: [['kind']] }),
    properties: {
      ...some(random, 0.9, { kind: [tags[at], tags[at], ...tags] }),
      ...some(random, 0.5, { n: LEAVES }),
    },
    ...some(random, 0.2, { additionalProperties: [false] }),
  });
  const definition = () => ({
    schema: { [random.pick(['oneOf', 'oneOf', 'anyOf'])]: random.list(1, 3, branch) },
    unknownFields: random.pick(MODES),
  });
  return relatives(random, definition, [
    null,
    1,
    ...objectsOf(['kind', 'n'], ['a', 'b', 'c', 1, 2]),
  ]);
}

/** A ring of types, some of them longer than the prover goes at once. */
function recursion(random) {
  const size = random.pick([1, 2, 3, 15]);
  const ref = (at) => ({ $ref: `#/$defs/${at % size}` });
  const link = (at) =>
    random.chance(size > 3 ? 0.95 : 0.5) ? ref(at + 1) : ref(random.below(size));
  const type = (at) => ({
    type: ['object', 'null'],
    properties: {
      a: random.chance(0.1 / size) ? { not: link(at) } : link(at),
      ...some(random, 1.5 / size, { b: [link(at), link(at), ...LEAVES] }),
      ...some(random, 0.6, { n: size > 3 ? [{ enum: [1, 2] }] : LEAVES }),
    },
    ...some(random, 0.3, { required: [['a'], ['b']].slice(0, size > 3 ? 1 : 2) }),
  });
  const definition = () => ({
    schema: { ...ref(0), $defs: { ...random.list(size, size, type) } },
    unknownFields: random.pick(MODES),
  });
  const value = (depth) =>
    depth <= 0
      ? random.pick([null, null, {}, { a: null, b: null, n: random.pick([1, 2, 'a']) }])
      : {
          a: value(depth - 1),
          ...some(random, size > 3 ? 0.1 : 0.6, { b: () => value(depth - 1), n: [1, 2] }),
        };
  const deepest = size > 3 ? 16 : 3;
  return relatives(
    random,
    definition,
    random.list(150, 150, () => value(random.between(0, deepest))),
  );
}

/** Types that require each other, so that only some ways lead to a finite message. */
function cycles(random) {
  const ref = () => ({ $ref: `#/$defs/${random.below(3)}` });
  const holding = (properties) => ({
    type: 'object',
    properties,
    required: Object.keys(properties),
  });
  const branch = () => holding(random.chance(0.7) ? { a: ref() } : { b: random.pick(LEAVES) });
  const definition = () => ({
    schema: {
      ...holding({ a: ref(), b: ref(), n: random.pick(LEAVES) }),
      $defs: { ...random.list(3, 3, () => ({ anyOf: random.list(1, 2, branch) })) },
    },
  });
  const chains = [1, 2, 'a'].flatMap((b) => [{ b }, { a: { b } }, { a: { a: { b } } }]);
  const messages = chains.flatMap((a) => chains.flatMap((b) => [1, 'a'].map((n) => ({ a, b, n }))));
  return relatives(random, definition, messages);
}

/** Every keyword of every draft, with references into another document. */
function anything(random) {
  const { definitions } = relatives(random, () => schemaWithRefs(random));
  const usable = definitions.filter(({ schema, refs }) => schema && refs);
  return {
    definitions: usable.map((it) => ({ ...it, unknownFields: random.pick(['schema', ...MODES]) })),
    messages: usable.flatMap((it) => random.list(25, 25, () => valueFor(random, it))),
  };
}

export const FAMILIES = {
  numbers,
  patterns,
  'formats, dates and bigints': formats,
  'arrays and tuples': arrays,
  objects,
  'unions, with and without constants': unions,
  recursion,
  'recursion that is required': cycles,
  'any keyword of any draft': anything,
};
