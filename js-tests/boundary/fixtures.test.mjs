// Runs the cases that fixtures/README.md describes.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { userReminder, weeklyDigest } from 'queue-contract';
import { assertObserved, cases, readFixture, texts } from '../support/fixtures.mjs';
import { assemble, runFixture } from '../support/run-fixture.mjs';

for (const fixture of cases) {
  test(fixture.name, () => {
    const observations = runFixture(fixture, texts);
    assertObserved(observations, fixture);
    // JSON.parse would round those. Their canonical text has shown that they are whole.
    if (fixture.contract.bigIntegers) return;
    for (const { value } of observations.filter((found) => 'value' in found)) {
      const text = new TextDecoder().decode(assemble(fixture.message, texts));
      assert.deepEqual(value, JSON.parse(text));
    }
  });
}

test('the fixtures hold the built-in contracts as they are', () => {
  for (const [name, contract] of Object.entries({ weeklyDigest, userReminder })) {
    assert.deepEqual(contract.toJSON(), readFixture(`contracts/${name}.json`));
  }
});
