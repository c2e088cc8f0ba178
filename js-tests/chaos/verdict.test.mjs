import assert from 'node:assert/strict';
import { test } from 'node:test';
import { makePlan } from './plan.mjs';
import { countFailures } from './verdict.mjs';

const SIZE = { seed: 1, jobs: 20, kills: 3 };

test('the seed decides the plan', () => {
  assert.deepEqual(makePlan(SIZE), makePlan(SIZE));
  assert.notDeepEqual(makePlan(SIZE).faults, makePlan({ ...SIZE, seed: 2 }).faults);
});

for (const [what, spoil, expected] of [
  ['a clean run', () => {}, []],
  ['a missing mail', ({ mails }) => mails.pop(), ['lost']],
  ['an unfinished job', ({ completed }) => completed.delete('job-3'), ['lost']],
  ['a second mail', ({ mails }) => mails.push(mails[0]), ['sent twice']],
  ['a mail for poison', ({ mails }) => mails.push({ to: 'poison-0' }), ['poison mailed']],
  ['a missing dead letter', ({ letters }) => letters.pop(), ['poison not filed once']],
  ['a second dead letter', ({ letters }) => letters.push(letters[0]), ['poison not filed once']],
  [
    'a wrong reason',
    ({ letters }) => Object.assign(letters[0], { reason: 'OTHER' }),
    ['poison not filed once'],
  ],
  ['a good job set aside', ({ letters }) => letters.push({ text: '{}' }), ['stray dead letters']],
]) {
  test(`the verdict on ${what}`, () => {
    const plan = makePlan(SIZE);
    const found = {
      mails: plan.commands.map(({ customer_id }) => ({ to: customer_id })),
      completed: new Set(plan.commands.map(({ job_id }) => job_id)),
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
