// Schemas that belong to no library, each with a way to make values that nearly fit it.

const TEXTS = [
  '',
  'a',
  'A',
  'ab',
  'aB',
  ' ab ',
  'abc',
  'a\nb',
  'k',
  '\u212a',
  '😀',
  '😀😀',
  'é',
  '7',
];
const FORMATTED = {
  email: ['ann@example.com', 'ANN@EXAMPLE.COM', 'ann@example', 'Ann <ann@example.com>'],
  uuid: ['3f2b8c1e-5d47-4a90-9b6e-0c1d2e3f4a5b', '3F2B8C1E-5D47-0A90-1B6E-0C1D2E3F4A5B', '3f2b'],
  url: ['https://example.com/größe?q=a|b', ' https://example.com ', 'example.com', 'a:b'],
};
const NUMBERS = [0, 1, -1, 2, 3, 0.3, 2.5, 10, -5, 1e300];
const DATES = [new Date(0), new Date('2030-01-31T12:00:00.123Z')];
const BIG_INTEGERS = [0n, -5n, 2n ** 70n];
const PATTERNS = [
  ...[/^a/, /^a/i, /^[a-j-]+$/i, /^[^k]+$/i, /^\w+$/iu, /^k$/iu, /b$/g, /b/y, /^b/m, /^a.b$/s],
  ...[/^.$/, /^.$/u, /^.{2}$/, /^.+.+$/, /^[^b]+b$/, /^\S*$/, /^\p{L}+$/u, /^a-?b/, /^(.)\1$/i],
];
const KEYS = ['a', 'b', 'c'];

export function anyValue(random, depth = 2) {
  const members = () => KEYS.filter(() => random.chance(0.4));
  const nested = [
    () => members().map(() => anyValue(random, depth - 1)),
    () => Object.fromEntries(members().map((key) => [key, anyValue(random, depth - 1)])),
  ];
  const scalars = [TEXTS, NUMBERS, [true, false, null]].map((list) => () => random.pick(list));
  return random.pick(depth > 0 ? [...scalars, ...nested] : scalars)();
}

function scalarKind(random) {
  const { pick, below } = random;
  return pick([
    { kind: 'string', values: TEXTS },
    { kind: 'length', min: below(3), max: 2 + below(2), values: TEXTS },
    { kind: 'regex', regex: pick(PATTERNS), values: TEXTS },
    { kind: 'regex', regex: pick(PATTERNS), values: TEXTS },
    ...Object.entries(FORMATTED).map(([kind, values]) => ({ kind, values })),
    { kind: 'number', values: NUMBERS },
    { kind: 'integer', values: NUMBERS },
    { kind: 'range', min: below(2), max: 2 + below(9), values: NUMBERS },
    { kind: 'boolean', values: [true, false] },
    { kind: 'literal', value: pick(['a', 1, true, null]), values: ['a', 1, true, null] },
    { kind: 'enum', values: ['a', 'ab'] },
    { kind: 'date', values: DATES },
    { kind: 'date', values: DATES },
    { kind: 'bigint', values: BIG_INTEGERS },
    { kind: 'unknown', values: TEXTS },
  ]);
}

/** Those for which the library must run. */
function codeKind(random, inner) {
  const { pick } = random;
  return pick([
    { kind: 'trimmed', values: TEXTS },
    { kind: 'multiple', of: pick([2, 0.1]), values: NUMBERS },
    { kind: 'coercedNumber', values: [...NUMBERS, '2', 'a', true, null] },
    { kind: 'coercedDate', values: [...DATES, '2030-01-31', 'never', 5] },
    { kind: 'laterDate', values: DATES },
    { kind: pick(['refined', 'transformed', 'caught']), inner: inner() },
  ]);
}

export function anyKind(random, { depth = 3, withCode }) {
  const { pick, chance } = random;
  const inner = () => anyKind(random, { depth: depth - 1, withCode });
  if (depth === 0 || chance(0.25)) return scalarKind(random);
  if (withCode && chance(0.25)) return codeKind(random, inner);
  const presences = ['required', 'required', 'optional', ...(withCode ? ['defaulted'] : [])];
  const object = (others, tag) => ({
    kind: 'object',
    others,
    fields: [
      ...(tag ? [['type', { kind: 'literal', value: tag, values: [tag] }, 'required']] : []),
      ...KEYS.filter((key) => key === 'a' || chance(0.5)).map((key) => {
        const presence = pick(presences);
        return [
          key,
          presence === 'defaulted' ? { kind: 'string', values: TEXTS } : inner(),
          presence,
        ];
      }),
    ],
  });
  const anyObject = (tag) => object(pick(['usual', 'usual', 'strict', 'loose']), tag);
  return pick([
    anyObject,
    anyObject,
    anyObject,
    () => ({ kind: 'array', inner: inner() }),
    () => ({ kind: 'record', inner: inner() }),
    () => ({ kind: 'nullable', inner: inner() }),
    () => ({ kind: 'tuple', parts: [inner(), inner()] }),
    () => ({ kind: 'union', parts: [inner(), inner()] }),
    () => ({ kind: 'union', parts: [anyObject(), anyObject()] }),
    () => ({ kind: 'tagged', parts: [anyObject('x'), anyObject('y')] }),
    () => ({ kind: 'both', parts: [object('usual', 'x'), anyObject()] }),
  ])();
}

export function valueFor(random, schema) {
  const { pick, chance } = random;
  const inner = (part) => valueFor(random, part);
  const some = (keys) => keys.filter(() => chance(0.6));
  if (chance(0.04)) return anyValue(random);
  if (schema.values) return pick(schema.values);
  switch (schema.kind) {
    case 'object': {
      const present = schema.fields.filter(([, , is]) => chance(is === 'required' ? 0.97 : 0.6));
      const other = chance(0.25) ? [[pick(['z', 'constructor', '1023']), anyValue(random)]] : [];
      return Object.fromEntries([...present.map(([key, part]) => [key, inner(part)]), ...other]);
    }
    case 'array':
      return some(KEYS).map(() => inner(schema.inner));
    case 'record':
      return Object.fromEntries(some(KEYS).map((key) => [key, inner(schema.inner)]));
    case 'tuple':
      return [...schema.parts.map(inner), 1].slice(0, pick([2, 2, 2, 2, 1, 3]));
    case 'union':
    case 'tagged':
      return inner(pick(schema.parts));
    case 'both':
      return Object.assign({}, ...schema.parts.map(inner));
    default:
      return schema.kind === 'nullable' && chance(0.3) ? null : inner(schema.inner);
  }
}
