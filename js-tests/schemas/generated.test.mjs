// For generated schemas and values, a contract gives the verdict and the output of the library.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { inspect } from 'node:util';
import { checkValue, decodeForConsume, defineContract, tryEncodeForPublish } from 'queue-contract';
import { randomFor } from '../fuzz/random.mjs';
import { anyKind, valueFor } from './generated/kinds.mjs';
import { libraries, parseWith } from './generated/libraries.mjs';

const SEED = Number(process.env.SEED ?? 20);
const SCHEMAS = Number(process.env.SCHEMAS ?? 600);
const VALUES = 25;

const some = (value, holds) =>
  holds(value) || (isContainer(value) && Object.values(value).some((it) => some(it, holds)));
const isContainer = (value) => typeof value === 'object' && value !== null;
const isNative = (value) => value instanceof Date || typeof value === 'bigint';
const hasKind = (kind, ...names) => some(kind, (it) => names.includes(it?.kind));

/** A library may find an object without fields in a Date. On the wire it is a string. */
function takesDateAsObject(schema, value) {
  const variants = (part) => {
    if (part instanceof Date) return [{}];
    return Object.entries(isContainer(part) ? part : {}).flatMap(([key, inner]) =>
      variants(inner).map((other) => Object.assign(structuredClone(part), { [key]: other })),
    );
  };
  return variants(value).some((variant) => parseWith(schema, variant).ok);
}

/** Where a rule of the wire decides, and not the library. Each is in docs/reference/schemas.md. */
function wireRule(library, kind, schema, value, own, encoded) {
  if (!own.ok && !encoded.ok) return undefined;
  const hasNative = some(value, isNative);
  const takesAnything = hasKind(kind, 'unknown', 'caught', 'coercedDate', 'coercedNumber');
  const isStray = encoded.error?.code === 'UNSUPPORTED_VALUE';
  const hasBranches = hasKind(kind, 'union', 'both');
  if (hasNative && isStray && (takesAnything || hasBranches)) return 'a date that is not declared';
  if (hasNative && !own.ok && hasKind(kind, 'coercedDate')) return 'a date that is read back';
  if (own.ok && takesDateAsObject(schema, value)) return 'a date as an object';
  if (hasNative && !own.ok && hasKind(kind, 'both')) return 'a date that must be a string too';
  const isByCode = encoded.error?.issues[0].keyword === 'parse';
  if (hasNative && isByCode && hasKind(kind, 'union')) return 'a date after a branch with code';
  if (some(value, (it) => it === '7') && hasKind(kind, 'bigint')) return 'digits as a big integer';
  const takesArrays = library === 'Valibot' || library === 'ArkType';
  if (takesArrays && own.ok && !encoded.ok && some(value, Array.isArray)) {
    const wantsObject = encoded.error.issues.some(({ message }) =>
      /object|allowed forms/.test(message),
    );
    if (wantsObject || hasBranches) return 'an array as an object';
  }
}

for (const [library, write] of Object.entries(libraries)) {
  test(`${library}: the contract agrees with the library`, (t) => {
    const tally = {};
    const count = (what) => {
      tally[what] = (tally[what] ?? 0) + 1;
    };
    for (let number = 0; number < SCHEMAS; number++) {
      const random = randomFor(SEED, number);
      const kind = anyKind(random, { withCode: number % 2 === 1 });
      let schema;
      let contract;
      try {
        schema = write(kind);
        contract = defineContract({ name: 'case', schema, unknownFields: 'schema' });
      } catch (error) {
        // ArkType refuses some unions itself, and no contract tells a date from any string.
        if (schema && !/on the wire both are strings/.test(error.message)) throw error;
        continue;
      }
      assert.deepEqual(contract.warnings, []);
      for (let round = 0; round < VALUES; round++) {
        const value = valueFor(random, kind);
        const own = parseWith(schema, structuredClone(value));
        const encoded = tryEncodeForPublish(value, contract);
        const rule = wireRule(library, kind, schema, value, own, encoded);
        count(rule ?? (own.ok ? 'accepted' : 'refused'));
        if (rule) continue;
        const about = () =>
          inspect({ number, value, own, encoded, file: contract.schema }, { depth: 12 });
        if (encoded.ok !== own.ok) assert.fail(about());
        if (!own.ok) continue;
        for (const output of [
          decodeForConsume(encoded.value, contract),
          checkValue(value, contract),
        ]) {
          try {
            assert.deepEqual(output, own.value);
          } catch (error) {
            assert.fail(`${error.message}\n${about()}`);
          }
        }
      }
    }
    t.diagnostic(JSON.stringify(tally));
    const { accepted, refused, ...byWireRules } = tally;
    const exempt = Object.values(byWireRules).reduce((sum, one) => sum + one, 0);
    assert.ok(Math.min(accepted, refused) > SCHEMAS * 4 && exempt < SCHEMAS);
  });
}
