import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

export const fixtureUrl = (file) =>
  new URL(`../../fixtures/releases/0.1.0/${file}`, import.meta.url);
export const fixtureText = (file) => readFileSync(fixtureUrl(file), 'utf8');
export const fixture = (file) => JSON.parse(fixtureText(file));

/** Equal as JSON, except that an object may have gained members since `recorded`. */
export function assertStillHas(actual, recorded) {
  assert.deepEqual(trim(JSON.parse(JSON.stringify(actual)), recorded), recorded);
}

function trim(actual, recorded) {
  if (!actual || !recorded || typeof actual !== 'object') return actual;
  if (Array.isArray(actual)) return actual.map((item, index) => trim(item, recorded[index]));
  return Object.fromEntries(
    Object.keys(recorded).map((key) => [key, trim(actual[key], recorded[key])]),
  );
}
