// What a pattern means and may cost. js-tests/fuzz compares generated patterns with RegExp.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { defineContract, MAX_MESSAGE_BYTES, tryDecodeForConsume } from 'queue-contract';
import { z } from 'zod';
import { mutated, randomFor } from '../fuzz/random.mjs';

function decoder(schema) {
  const contract = defineContract({ name: 'patterns', schema });
  return (value) => tryDecodeForConsume(JSON.stringify(value), contract);
}

/** Returns how many of the texts match. */
function assertAgreesWithRegExp(pattern, texts) {
  const [decode, regExp] = [decoder({ pattern }), new RegExp(pattern, 'u')];
  for (const text of texts) assert.equal(decode(text).ok, regExp.test(text), `${pattern}: ${text}`);
  return texts.filter((text) => regExp.test(text)).length;
}

test('where dialects differ, a pattern means what it does in JavaScript', () => {
  const patterns =
    String.raw`\bé \bcaf\b caf\B ^[^]$ [] ^[]*$ ^\uD83D\uDE00$ ^[\uD83D\uDE00]$ \uD83D
    ^.$ a$ ^\w+$ ^\d$ ^\s$ ^(?:(a)|b)\1$ ^(?:(a)|b)+\1$ (?<=^a+)b (?<=\1(a))b`.split(/\s+/);
  const texts = [...'é😀\n\u2028\u0085\ufeff٣ab', '', 'café', 'aé', 'a\n', 'ab', 'aab', 'aba'];
  for (const pattern of patterns) assertAgreesWithRegExp(pattern, texts);
});

test("zod's patterns agree with RegExp, also once the module remembers earlier texts", () => {
  const random = randomFor(1, 0);
  for (const [schema, sample] of [
    [z.uuid(), '3f2b8c1e-9d4a-4e7b-a1c5-0b6d7e8f9a10'],
    [z.email(), 'ada.lovelace+jobs@mail.example.com'],
    [z.iso.datetime({ offset: true }), '2024-02-29T23:30:00.123+01:00'],
    [z.iso.duration(), 'P1Y2M3DT4H5M6S'],
    [z.ipv6(), '2001:db8::ff00:42:8329'],
  ]) {
    const texts = random.list(1500, 1500, () =>
      mutated(random, sample, [...`${sample}é`]).join(''),
    );
    const matches = assertAgreesWithRegExp(z.toJSONSchema(schema).pattern, texts);
    assert.ok(matches > 50 && matches < 1450, `${sample}: ${matches} match`);
  }
});

test("every name of a Unicode property is JavaScript's, and has its members", () => {
  const names = new URL('../../src/embedded/unicode-names.txt', import.meta.url);
  const paragraphs = readFileSync(names, 'utf8').matchAll(/^javascript (\S+).*\n((?:.+\n)+)/gm);
  // Characters whose properties are the same in all the versions of Unicode that Node has had.
  const texts = [...'aZ1 $αя界😀\u{10ffff}'];
  // Node 20.0 has Unicode 15.
  const isNewer = /Garay|Gurung|Kirat|Ol_Onal|Sunuwar|Todhri|Tulu/;
  let matches = 0;
  for (const [, keys, values] of paragraphs) {
    const key = keys.startsWith('-') ? '' : 'sc=';
    const known = values.split(/\s+/).filter((value) => value && !isNewer.test(value));
    for (const name of known.flatMap((value) => value.split('/'))) {
      matches += assertAgreesWithRegExp(`\\p{${key}${name}}`, texts);
    }
  }
  assert.ok(matches > 100);
});

test('a message that spends the budget is refused for that, even under `not`', () => {
  const pattern = String.raw`^(a+)+\1$`;
  const nearMiss = `${'a'.repeat(12)}b`;
  const decode = decoder({ items: { not: { pattern } } });
  assert.ok(decode([nearMiss]).ok);
  const { code, issues } = decode(Array(4000).fill(nearMiss)).error;
  assert.deepEqual([code, issues[0].keyword], ['SCHEMA_VIOLATION', 'pattern']);
  assert.match(issues[0].message, /could not be matched/);
  assert.ok(decode([nearMiss]).ok);
});

test('look-aheads that are tried from every place get their verdict on the longest message', () => {
  const pattern = String.raw`(?=.*[a-z])(?=.*[A-Z])(?=.*\d).{8,}`;
  const letters = 'a'.repeat(MAX_MESSAGE_BYTES - 20);
  const decode = decoder({ pattern });
  assert.match(decode(letters).error.message, /must match the pattern/);
  assert.ok(decode(`${letters}\nPassw0rds`).ok);
  const { error } = decoder({ pattern, maxLength: 64 })('a'.repeat(16_384));
  assert.deepEqual(error.issues.map(({ keyword }) => keyword).sort(), ['maxLength', 'pattern']);
});
