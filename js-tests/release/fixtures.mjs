import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';

export const RELEASES = ['0.1.0', '0.2.0'];

/** `file` begins with the release, as in `0.2.0/hashes.json`. */
export const fixtureUrl = (file) => new URL(`../../fixtures/releases/${file}`, import.meta.url);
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

/** Writes a dump back. A hash's fields and a sorted set's scores may be listed among the values. */
export async function restoreRedis(client, dump, encoding = 'utf8') {
  const commands = { string: 'set', hash: 'hset', list: 'rpush', set: 'sadd', zset: 'zadd' };
  for (const [key, { type, value }] of Object.entries(dump)) {
    const isMap = typeof value === 'object' && !Array.isArray(value);
    const values = (isMap ? Object.entries(value) : [value]).flat();
    // ZRANGE gives each member before its score, and ZADD takes them the other way round.
    if (type === 'zset') values.reverse();
    await client[commands[type]](key, ...values.map((text) => Buffer.from(text, encoding)));
  }
}
