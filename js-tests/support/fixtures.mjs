// Reads the cases in fixtures/, and compares what run-fixture.mjs observed with what they expect.
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { assemble, decode } from './run-fixture.mjs';

const folder = new URL('../../fixtures/', import.meta.url);

export const readFixture = (path) => JSON.parse(readFileSync(new URL(path, folder), 'utf8'));
export const texts = readFixture('texts.json');
export const cases = readdirSync(new URL('cases', folder)).flatMap((file) =>
  readFixture(`cases/${file}`).map((fixture) => ({ ...fixture, name: `${file}: ${fixture.name}` })),
);

export function assertObserved(observations, { name, sides, expect }) {
  assert.deepEqual(new Set(observations.map(({ side }) => side)), new Set(sides), name);
  for (const found of observations) {
    assert.equal(found.code, expect.code, `${name}: ${found.message}`);
    assert.equal(found.version, expect.version, name);
    if (found.code) assert.ok(found.isOurError, name);
    for (const [fact, expected] of Object.entries(expect)) {
      const ofOtherSide = found.side === 'publish' ? ['offset', 'decoded'] : ['largestField'];
      if (ofOtherSide.includes(fact)) continue;
      const label = `${name}: ${fact} is ${JSON.stringify(found[fact])?.slice(0, 300)}`;
      if (fact === 'hint') assert.ok(found.hint?.includes(expected), label);
      else if (fact !== 'canonical') assert.deepEqual(found[fact], expected, label);
      else assert.equal(found.canonical, decode(assemble(expected, texts)), label);
    }
  }
}
