// Schemas and messages come from one small universe, so that they meet often.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import fc from 'fast-check';
import {
  ContractDefinitionError,
  defineContract,
  tryDecodeForConsume,
  tryEncodeForPublish,
} from 'queue-contract';
import { checkCompatibility } from 'queue-contract/compat';

process.removeAllListeners('warning');

const SEED = Number(process.env.SEED ?? 2030);
const RUNS = Number(process.env.RUNS ?? 500);

const some = (shape, ...requiredKeys) => fc.record(shape, { requiredKeys, noNullPrototype: true });
const name = fc.constantFrom('a', 'b', 'c');
const number = fc.constantFrom(-1, 0, 0.3, 0.5, 1, 2, 3, 6);
const text = fc.constantFrom('', 'a', 'ab', 'b1', 'abc', '😀', 'a@example.com', '2030-01-31');
const scalar = fc.oneof(number, text, fc.constantFrom(null, true));
const small = fc.nat(2);
const typed = (type, shape) => some({ type: fc.constant(type), ...shape }, 'type');
const byName = (value) => fc.dictionary(name, value, { maxKeys: 3, noNullPrototype: true });
const rarely = (value) => fc.option(value, { nil: undefined, freq: 2 });

const { object, leaf } = fc.letrec((tie) => {
  const branches = fc.array(tie('schema'), { minLength: 2, maxLength: 2 });
  const numberRules = { minimum: number, exclusiveMaximum: rarely(number) };
  return {
    leaf: fc.oneof(
      typed('string', {
        maxLength: fc.nat(3),
        pattern: rarely(fc.constantFrom('^a', 'b', '^[a-z]*$', '^(?!a)')),
        format: rarely(fc.constantFrom('email', 'date', 'unheard-of')),
      }),
      typed('integer', { ...numberRules, multipleOf: fc.constantFrom(2, 3) }),
      typed('number', { ...numberRules, multipleOf: fc.constantFrom(0.1, 0.5) }),
      some({ enum: fc.uniqueArray(scalar, { minLength: 1, maxLength: 3 }) }, 'enum'),
      fc.constantFrom({}, { type: ['string', 'null'] }, { $ref: 'part.json' }, { $ref: '#' }),
    ),
    object: typed('object', {
      properties: byName(tie('schema')),
      required: fc.uniqueArray(name, { maxLength: 1 }),
      additionalProperties: rarely(fc.oneof(fc.constant(false), tie('leaf'))),
      patternProperties: rarely(some({ '^[bc]': tie('leaf') })),
      dependentRequired: rarely(fc.constant({ a: ['b'] })),
    }),
    schema: fc.oneof(
      { maxDepth: 2 },
      { arbitrary: tie('leaf'), weight: 8 },
      tie('object'),
      typed('array', { items: tie('schema'), maxItems: small, uniqueItems: fc.boolean() }),
      ...['anyOf', 'oneOf', 'allOf'].map((keyword) => some({ [keyword]: branches }, keyword)),
      some({ not: tie('schema') }, 'not'),
    ),
  };
});

const settings = {
  versionField: fc.constantFrom('v', 'v', 'v', 'c', '/c/a'),
  defaultVersion: fc.constantFrom(undefined, 1, 2),
  publishVersions: fc.constantFrom(undefined, [1], [2]),
  formats: fc.constantFrom('assert', 'ignore'),
  unknownFields: fc.constantFrom('schema', 'reject-on-publish', 'reject-on-publish-deep'),
  maxBytes: fc.constantFrom(20, 1000, 1000),
  refs: some({ 'part.json': leaf.filter((part) => !part.$ref) }, 'part.json'),
};
const definition = fc.record({ ...settings, versions: some({ 1: object, 2: object }, '1') });

/** An edit as people make them: of one setting, one field or one version. */
const edit = fc.oneof(
  fc.oneof(...Object.entries(settings).map(([key, value]) => some({ [key]: value }, key))),
  fc.tuple(fc.constantFrom('properties', 'required', 'additionalProperties'), object),
  fc.tuple(name, leaf),
  fc.constantFrom('retire', 'drop versions'),
);

function edited(before, change) {
  const { 1: first, 2: second } = before.versions;
  if (change === 'retire') return { ...before, versions: { 2: second ?? first } };
  if (change === 'drop versions') {
    const { versions: _, defaultVersion: __, publishVersions: ___, ...rest } = before;
    return { ...rest, schema: first };
  }
  if (!Array.isArray(change)) return { ...before, ...change };
  const [key, donor] = change;
  const part =
    key.length === 1
      ? { properties: { ...first.properties, [key]: donor } }
      : { [key]: donor[key] };
  return { ...before, versions: { ...before.versions, 1: { ...first, ...part } } };
}

function tryDefine(options) {
  try {
    return defineContract({ name: 'case', ...options });
  } catch (error) {
    if (!(error instanceof ContractDefinitionError)) throw error;
  }
}

const value = fc.oneof(scalar, scalar, fc.array(scalar, { maxLength: 3 }), byName(scalar));
const byPointer = [{ c: { a: 1 } }, { c: { a: 2 } }, { '/c/a': 2 }];
const version = fc.constantFrom({}, { v: 1 }, { v: 1 }, { v: 2 }, { c: 1 }, { c: 2 }, ...byPointer);
const message = fc.tuple(byName(value), version).map(([fields, tag]) => ({ ...fields, ...tag }));
const messages = [...fc.sample(message, { seed: SEED, numRuns: 400 }), 'a', 1, []];

test('whenever a direction is called safe, no message disagrees, and every example does', (t) => {
  const seen = { safe: 0, crossings: 0, examples: 0, unproven: 0 };
  const holds = fc.property(definition, edit, (before, change) => {
    const [deployed, proposed] = [before, edited(before, change)].map(tryDefine);
    fc.pre(deployed !== undefined && proposed !== undefined);
    const { deployOrder, findings } = checkCompatibility(deployed, proposed);
    const directions = [
      [deployed, proposed, 'consumers-first', 'new-consumers'],
      [proposed, deployed, 'producers-first', 'old-consumers'],
    ];
    for (const [sender, receiver, order, side] of directions) {
      const cross = (sent) => {
        const encoded = tryEncodeForPublish(sent, sender);
        return encoded.ok ? tryDecodeForConsume(encoded.value, receiver).ok : undefined;
      };
      for (const { breaks, example, code } of findings) {
        if (breaks !== side) continue;
        seen.unproven += Number(code === 'UNPROVEN');
        seen.examples += Number(example !== undefined);
        if (example !== undefined) assert.equal(cross(example), false);
      }
      if (deployOrder !== 'any' && deployOrder !== order) continue;
      seen.safe += 1;
      for (const sent of messages) {
        const arrived = cross(sent);
        if (arrived === false) assert.fail(`${side} refuse ${JSON.stringify(sent)}`);
        seen.crossings += Number(arrived === true);
      }
    }
  });
  fc.assert(holds, { seed: SEED, numRuns: RUNS });
  t.diagnostic(JSON.stringify(seen));
  assert.ok(seen.safe > RUNS / 2 && seen.crossings > RUNS * 10 && seen.examples > RUNS / 10);
});
