// Changes that are huge, or made to be hard. Those with a `deployOrder` must be decided, and the
// others must end, with a finding at `path`.
const range = (count, make) => Array.from({ length: count }, (_, n) => make(n));
const byName = (count, make) => Object.fromEntries(range(count, (n) => [`f${n}`, make(n)]));
const object = (properties, more) => ({
  type: 'object',
  properties,
  required: Object.keys(properties),
  ...more,
});
const closed = { additionalProperties: false };
const ref = (n) => ({ $ref: `#/$defs/f${n}` });
const [text, integer, number] = ['string', 'integer', 'number'].map((type) => ({ type }));

const union = (count, last, tagOf) => ({
  oneOf: range(count, (n) => object({ ...tagOf(n), n: n === count - 1 ? last : integer }, closed)),
});
const tagged = (n) => ({ kind: { const: `kind_${n}` } });

/** One pigeon more than there are holes, and no two in one: false, but only by trying all ways. */
function pigeons(holes) {
  const sits = (pigeon, hole) => `p${pigeon}h${hole}`;
  const seated = range(holes + 1, (pigeon) => ({
    anyOf: range(holes, (hole) => ({ required: [sits(pigeon, hole)] })),
  }));
  const alone = range(holes, (hole) =>
    range(holes + 1, (a) =>
      range(a, (b) => ({ not: { required: [sits(a, hole), sits(b, hole)] } })),
    ),
  );
  return { type: 'object', allOf: [...seated, ...alone.flat(2)] };
}

const WIDER = { deployOrder: 'consumers-first' };
/** Each makes a schema around `leaf`, which changes from an integer to any number. */
const AROUND = {
  'one of 5,000 fields': (leaf) => object({ ...byName(5000, () => text), last: leaf }, closed),
  'all of 500 fields': (leaf) => object(byName(500, () => leaf)),
  'one of 1,000 tagged branches': (leaf) => union(1000, leaf, tagged),
  'all of 200 tagged branches': (leaf) => ({
    oneOf: range(200, (n) => object({ ...tagged(n), n: leaf })),
  }),
  'one of 60 branches without a tag': (leaf) => union(60, leaf, (n) => ({ [`only_${n}`]: text })),
  'a field beside 40 conditions': (leaf) =>
    object(
      byName(5, () => leaf),
      {
        allOf: range(40, (n) => ({ if: { required: [`a${n}`] }, else: { required: [`b${n}`] } })),
      },
    ),
  'a field 50 levels down': (leaf) => ({
    ...ref(0),
    $defs: byName(51, (n) => (n === 50 ? leaf : object({ next: ref(n + 1) }))),
  }),
  'one of 300 types that all lead to each other': (leaf) => ({
    ...ref(0),
    $defs: byName(300, (n) => ({
      type: 'object',
      properties: {
        a: ref((n + 1) % 300),
        b: ref((7 * n + 3) % 300),
        [`v${n}`]: n === 150 ? leaf : text,
      },
    })),
  }),
  'the end of 200 unions that each name the next twice': (leaf) => ({
    ...ref(0),
    $defs: byName(201, (n) => (n === 200 ? leaf : { anyOf: [ref(n + 1), ref(n + 1)] })),
  }),
  'a field under unevaluatedProperties': (leaf) => ({
    oneOf: range(30, (n) => object({ ...tagged(n), [`f${n}`]: leaf })),
    unevaluatedProperties: false,
  }),
};

const doubling = (leaf) => ({
  ...object({ hard: ref(0) }),
  $defs: byName(41, (n) => (n === 40 ? leaf : object({ a: ref(n + 1), b: ref(n + 1) }))),
});
const field = (hard) => object({ easy: text, hard });
const matching = (pattern) => field({ type: 'string', pattern });
const uniqueList = (maxItems) => field({ type: 'array', items: text, uniqueItems: true, maxItems });

const UNDECIDED = {
  'a puzzle': [field({ anyOf: [pigeons(12), text] }), field(text)],
  'patterns with a million states': [matching('^[ab]*a[ab]{20}$'), matching('^(a|b)*a(a|b){20}$')],
  'patterns with back-references': [matching('^(a+)\\1$'), matching('^(aa*)\\1$')],
  'a message that doubles 40 times': [doubling(integer), doubling(number)],
  '20,000 unique items': [uniqueList(20_000), uniqueList(30_000)],
};

export function hardChanges() {
  const change = (name, [before, after], expected) => ({
    name,
    deployed: { name: 'hard', schema: before },
    proposed: { name: 'hard', schema: after },
    ...expected,
  });
  return [
    ...Object.entries(AROUND).map(([name, of]) => change(name, [of(integer), of(number)], WIDER)),
    ...Object.entries(UNDECIDED).map(([name, pair]) => change(name, pair, { path: '/hard' })),
  ];
}
