// Seeded property tests against independent implementations.
import assert from 'node:assert/strict';
import { isUtf8 } from 'node:buffer';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import canonicalize from 'canonicalize';
import fc from 'fast-check';
import {
  checkValue,
  decodeForConsume,
  encodeForPublish,
  tryDecodeForConsume,
  tryEncodeForPublish,
} from 'queue-contract';
import { anything } from './samples.mjs';

const NO_CODE_GENERATION = '--disallow-code-generation-from-strings';
const holds = (numRuns, ...property) =>
  fc.assert(fc.property(...property), { seed: 8785, numRuns });

const awkward = [...'"\\/\n\0\x1f\x7fé界😀\u2028\ue000\ufeff\ufffd\ufffe\uffff'];
const string = fc.oneof(
  fc.string(),
  fc.string({ unit: 'binary' }),
  // Lengths on both sides of a SIMD chunk and of a string window.
  fc
    .tuple(
      fc.constantFrom(...'aя界😀'),
      fc.nat(40),
      fc.constantFrom(0, 60, 1000),
      fc.constantFrom('', ...awkward),
    )
    .map(([unit, count, more, odd]) => unit.repeat(count + more) + odd + unit.repeat(count)),
);
const key = fc.oneof(string, fc.constantFrom('a', 'b', 'id', '0', '10', '__proto__', ...awkward));
const isSafe = (number) => Math.abs(number) <= Number.MAX_SAFE_INTEGER || Math.abs(number) >= 1e21;
const number = fc
  .oneof(
    fc.integer({ min: -(2 ** 28), max: 2 ** 28 }),
    fc.maxSafeInteger(),
    fc.tuple(fc.maxSafeInteger(), fc.nat(22)).map(([digits, scale]) => digits / 10 ** scale),
    fc.tuple(fc.integer(), fc.nat(9)).map(([digits, scale]) => digits / 10 ** scale),
    fc.double({ noNaN: true, noDefaultInfinity: true }).filter(isSafe),
  )
  .map((value) => value + 0);
const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 4 },
    fc.oneof(string, number, fc.constantFrom(null, true, false)),
    fc.array(tie('value'), { maxLength: 5 }),
    fc.array(fc.tuple(key, tie('value')), { maxLength: 6 }).map(Object.fromEntries),
  ),
}));

const escapeWide = (json) =>
  json.replace(/[^\0-~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/**
 * `JSON.parse`, with every string percent-encoded on its way through. Node 24 and later misread an
 * escaped key once they have seen a backslash key in its place (nodejs/node#63785).
 */
function parseNatively(json) {
  const escapeFree = json.replace(
    /"(?:[^"\\]|\\.)*"/g,
    (literal) => `"${encodeURIComponent(JSON.parse(literal))}"`,
  );
  return JSON.parse(escapeFree, (_, item) => {
    if (typeof item === 'string') return decodeURIComponent(item);
    if (typeof item !== 'object' || item === null || Array.isArray(item)) return item;
    return Object.fromEntries(
      Object.entries(item).map(([name, field]) => [decodeURIComponent(name), field]),
    );
  });
}

test('an escaped key is read rightly after a backslash key in the same place', () => {
  for (const name of '\\\n\0"') {
    const data = { a: 1, [name]: 2 };
    const json = JSON.stringify(data);
    assert.deepEqual(decodeForConsume(json, anything), data);
    assert.deepEqual(parseNatively(json), data);
  }
});

test('decode agrees with JSON.parse, in any spelling', () => {
  holds(1500, value, fc.constantFrom('', '\t', '\r '), fc.boolean(), (data, indent, escaped) => {
    const plain = JSON.stringify(data, null, indent);
    const json = escaped ? escapeWide(plain) : plain;
    for (const body of [json, Buffer.from(json)]) {
      const decoded = decodeForConsume(body, anything);
      assert.deepEqual(decoded, parseNatively(json));
      assert.equal(JSON.stringify(decoded), JSON.stringify(data));
    }
  });
});

test('encode agrees with an independent RFC 8785 library, and the round trip holds', () => {
  holds(1500, value, (data) => {
    const bytes = encodeForPublish(data, anything);
    assert.equal(bytes.toString(), canonicalize(data).replace(/[\ufffe\uffff]/g, escapeWide));
    assert.deepEqual(decodeForConsume(bytes, anything), data);
    assert.deepEqual(checkValue(data, anything), data);
  });
});

test('text that mixes scripts is carried both ways, and a lone surrogate in it is found', () => {
  const unit = fc.constantFrom(...'aaa\n\x7f\x80ÿя\u07ff\u0800界\ud7ff\ue000😀\u{10ffff}');
  const lone = fc.constantFrom('\ud800', '\udfff');
  const text = fc.string({ unit, maxLength: 70, size: 'max' });
  holds(2000, text, text, lone, (before, after, half) => {
    const data = [before, after];
    const bytes = encodeForPublish(data, anything);
    assert.deepEqual(bytes, Buffer.from(JSON.stringify(data)));
    assert.deepEqual(decodeForConsume(bytes, anything), data);
    const { error } = tryEncodeForPublish([after, before + half + after], anything);
    assert.deepEqual([error.code, error.issues[0].path], ['INVALID_UTF8', '/1']);
  });
});

test('a shape gives the same results once it has been learned', () => {
  holds(700, fc.array(fc.tuple(key, value), { minLength: 1, maxLength: 4 }), (entries) => {
    const data = Object.fromEntries(entries);
    const [json, bytes] = [JSON.stringify(data), encodeForPublish(data, anything)];
    for (let sighting = 0; sighting < 40; sighting++) {
      assert.equal(JSON.stringify(decodeForConsume(json, anything)), json);
      assert.ok(encodeForPublish(data, anything).equals(bytes));
    }
  });
});

test('a damaged message is accepted only if JSON.parse reads the same from it', () => {
  const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('{}[]",:\\u0e-.')));
  const WIRE_RULES = ['DUPLICATE_KEY', 'UNSAFE_NUMBER', 'INVALID_UTF8'];
  holds(4000, value, fc.nat(), byte, (data, position, replacement) => {
    const body = Buffer.from(JSON.stringify(data));
    body[position % body.length] = replacement;
    const result = tryDecodeForConsume(body, anything);
    if (!isUtf8(body)) assert.equal(result.error?.code, 'INVALID_UTF8');
    else if (result.ok) assert.deepEqual(result.value, parseNatively(body.toString()));
    else if (!WIRE_RULES.includes(result.error.code)) assert.throws(() => JSON.parse(body));
  });
});

test('both sides draw the size limit at the same byte', () => {
  const limited = anything.with({ maxBytes: 64 });
  holds(1000, value, (data) => {
    const bytes = encodeForPublish(data, anything);
    const expected = bytes.length > 64 ? bytes.length : undefined;
    assert.equal(tryEncodeForPublish(data, limited).error?.bytes, expected);
    assert.equal(tryDecodeForConsume(bytes.toString(), limited).error?.bytes, expected);
  });
});

if (!process.execArgv.includes(NO_CODE_GENERATION)) {
  test(`all of this also holds under ${NO_CODE_GENERATION}`, () => {
    const { NODE_TEST_CONTEXT: _, ...env } = process.env;
    const args = [NO_CODE_GENERATION, '--test-reporter=tap', fileURLToPath(import.meta.url)];
    assert.match(execFileSync(process.execPath, args, { env, encoding: 'utf8' }), /# pass 7\b/);
  });
}
