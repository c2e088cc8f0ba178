// What docs/guides/versioning.md promises.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineContract, encodeForPublish } from 'queue-contract';
import { checkCompatibility } from 'queue-contract/compat';
import { z } from 'zod';

const orderOf = (deployed, proposed) =>
  checkCompatibility(
    defineContract({ name: 'invoice', ...deployed }),
    defineContract({ name: 'invoice', ...proposed }),
  ).deployOrder;

test('each step of a rollout is safe in any order, and skipping one is not', () => {
  const [v1, v2] = [z.object({ cents: z.int() }), z.object({ amount: z.string() })];
  const start = { versions: { 1: v1 } };
  const publishing = (...publishVersions) => ({ versions: { 1: v1, 2: v2 }, publishVersions });
  const retired = { versions: { 2: v2 } };
  const steps = [start, publishing(1), publishing(1, 2), publishing(2), retired];
  for (const [at, step] of steps.slice(1).entries()) assert.equal(orderOf(steps[at], step), 'any');
  assert.equal(orderOf(start, publishing(2)), 'consumers-first');
  assert.equal(orderOf(publishing(1, 2), retired), 'producers-first');
  assert.equal(orderOf(start, retired), 'none');
});

test('a contract without versions gains them in any order, by a defaultVersion', () => {
  const [v1, v2] = [z.object({ cents: z.int() }), z.object({ amount: z.string() })];
  const versioned = { versions: { 1: v1, 2: v2 }, defaultVersion: 1, publishVersions: [1] };
  assert.equal(orderOf({ schema: v1 }, versioned), 'any');
  const later = defineContract({ name: 'invoice', ...versioned, publishVersions: [2] });
  assert.throws(() => encodeForPublish({ amount: '1' }, later), { hint: /has no version field/ });
});

const optional = { note: z.string().optional() };
const required = { note: z.string() };
const changes = [
  ['an optional field is added', {}, optional, 'any', 'producers-first', 'consumers-first'],
  ['an optional field is removed', optional, {}, 'any', 'consumers-first', 'producers-first'],
  ['a required field is added', {}, required, 'producers-first', 'producers-first', 'none'],
  ['a required field is removed', required, {}, 'consumers-first', 'consumers-first', 'none'],
  ['a required field is renamed', required, { memo: z.string() }, 'none', 'none', 'none'],
];
const styles = [
  (shape) => ({ schema: z.object(shape) }),
  (shape) => ({ schema: z.looseObject(shape) }),
  (shape) => ({ schema: z.strictObject(shape) }),
];

for (const [change, before, after, ...orders] of changes) {
  test(`${change}: in a usual, a loose and a strict object`, () => {
    const found = styles.map((style) =>
      orderOf(style({ to: z.email(), ...before }), style({ to: z.email(), ...after })),
    );
    assert.deepEqual(found, orders);
  });
}
