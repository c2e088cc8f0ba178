import assert from 'node:assert/strict';
import { test } from 'node:test';
import { makePlan } from './plan.mjs';
import { edited, SAFEGUARDS } from './safeguards.mjs';
import { countFailures, memoryTrend } from './verdict.mjs';

const SIZE = { seed: 1, jobs: 20 };

test('the seed decides the plan', () => {
  assert.deepEqual(makePlan(SIZE), makePlan(SIZE));
  assert.notDeepEqual(makePlan(SIZE).messages, makePlan({ ...SIZE, seed: 2 }).messages);
});

for (const [what, spoil, expected] of [
  ['a clean run', () => {}, []],
  ['a missing mail', ({ mails }) => mails.pop(), ['lost']],
  ['an unfinished job', ({ completed }) => completed.delete('job-3'), ['lost']],
  ['a second mail', ({ mails }) => mails.push(mails[0]), ['sent twice']],
  ['a missing row', ({ rows }) => rows.pop(), ['lost']],
  ['a second row', ({ rows }) => rows.push(rows[0]), ['written twice']],
  ["another mail's receipt", ({ rows }) => (rows[0].receipt = 'mail_2'), ['wrong receipt']],
  [
    'a mail after erasure',
    ({ erased }) => erased.set('job-2', { mails: 0 }),
    ['ran after erasure'],
  ],
  ['a row after erasure', ({ erased }) => erased.set('job-1', { mails: 1 }), ['ran after erasure']],
  ['an erased id in the store', ({ named }) => named.add('job-6'), ['stored after erasure']],
  ['a mail for poison', ({ mails }) => mails.push({ to: 'poison-0' }), ['poison mailed']],
  ['a missing dead letter', ({ letters }) => letters.pop(), ['poison not dead-lettered once']],
  [
    'a second dead letter',
    ({ letters }) => letters.push(letters[0]),
    ['poison not dead-lettered once'],
  ],
  [
    'a wrong reason',
    ({ letters }) => Object.assign(letters[0], { reason: 'OTHER' }),
    ['poison not dead-lettered once'],
  ],
  [
    'a good job dead-lettered',
    ({ letters }) => letters.push({ text: '{}' }),
    ['stray dead letters'],
  ],
]) {
  test(`the verdict on ${what}`, () => {
    const plan = makePlan(SIZE);
    const found = {
      mails: plan.commands.map(({ customer_id }) => ({ to: customer_id })),
      completed: new Set(plan.commands.map(({ job_id }) => job_id)),
      rows: plan.commands.flatMap(({ job_id, writes_row }, n) =>
        writes_row ? { job_id, receipt: `mail_${n + 1}` } : [],
      ),
      erased: new Map([['job-6', { mails: 1 }]]),
      named: new Set(),
      letters: structuredClone(plan.poisons),
    };
    spoil(found);
    const failures = countFailures(plan, found);
    assert.deepEqual(
      Object.keys(failures).filter((name) => failures[name] > 0),
      expected,
    );
  });
}

test('memory is flat despite warm-up and bursts, but not with a small leak', () => {
  const samples = Array.from({ length: 32 }, (_, n) => 1e6 * (Math.min(n, 6) + 5 * (n % 3)));
  assert.ok(memoryTrend(samples).isFlat);
  assert.ok(!memoryTrend(samples.map((bytes, n) => bytes + n * 100_000)).isFlat);
});

test('each safeguard is still where its edit looks for it', () => {
  for (const edit of Object.values(SAFEGUARDS).flatMap(({ edits }) => edits)) {
    assert.doesNotThrow(() => edited(edit));
  }
});
