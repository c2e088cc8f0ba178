// Inputs that are meant to be slow: the time to answer each at the size limit, and at ten times it.
import assert from 'node:assert/strict';
import { median } from './race.mjs';
import { api } from './subject.mjs';
import { printTable } from './table.mjs';

const { defineContract, MAX_MESSAGE_BYTES, tryDecodeForConsume, tryEncodeForPublish } = api;

const list = (count, item) => Array.from({ length: count }, (_, at) => item(at));
const zeros = (count) => `[${Array(count).fill(0)}]`;
const keys = (count) => `{${list(count, (at) => `"${at.toString(36)}":0`)}}`;
const strings = { type: 'array', items: { type: 'string' } };
const unique = { uniqueItems: true };
/** Distinct for each number, and made of nothing but empty arrays. */
const nest = (number) => `[${[...number.toString(2)].map((bit) => (bit === '1' ? '[[]]' : '[]'))}]`;
const nearMisses = (count, length) => `[${list(count, (at) => `"${'a'.repeat(length)}${at}"`)}]`;
const password = { pattern: '(?=.*[a-z])(?=.*[A-Z])(?=.*\\d).{8,}' };

/** Each union names the next one twice, so there are 2^links ways through them. */
function unionChain(links) {
  const next = (at) => ({ $ref: `#/$defs/${at + 1}` });
  const unions = list(links, (at) => ({ anyOf: [next(at), next(at)] }));
  return { $defs: { ...[...unions, { type: 'string' }] }, items: { not: next(-1) } };
}

const REFUSED = 'SCHEMA_VIOLATION';
/** A name, a schema, the expected code, and the body at `scale` times the size. */
const CASES = [
  ['20,000 keys', true, undefined, (scale) => keys(20_000 * scale)],
  [
    '20,000 unknown keys',
    { additionalProperties: false },
    REFUSED,
    (scale) => keys(20_000 * scale),
  ],
  ['130,000 violations', strings, REFUSED, (scale) => zeros(130_000 * scale)],
  [
    '80,000 violations beneath a 100 KB key',
    { additionalProperties: strings },
    REFUSED,
    (scale) => `{"${'k'.repeat(100_000 * scale)}":${zeros(80_000 * scale)}}`,
  ],
  [
    '130,000 violations inside `anyOf`',
    { anyOf: [strings, { items: { type: 'null' } }] },
    REFUSED,
    (scale) => zeros(130_000 * scale),
  ],
  [
    '`uniqueItems`, 20,000 objects',
    unique,
    undefined,
    (scale) => `[${list(20_000 * scale, (at) => `{"a":${at}}`)}]`,
  ],
  [
    '`uniqueItems`, 3,600 nests of `[]`',
    unique,
    undefined,
    (scale) => `[${list(3600 * scale, nest)}]`,
  ],
  [
    '`uniqueItems`, 20,000 times `[[[]]]`',
    unique,
    REFUSED,
    (scale) => `[${list(20_000 * scale, () => '[[[]]]')}]`,
  ],
  [
    '`^(a+)+$` on a near miss',
    { items: { pattern: '^(a+)+$' } },
    REFUSED,
    (scale) => nearMisses(1, 260_000 * scale),
  ],
  [
    '`^(?=a)(a+)+\\1$` on 4,000 near misses',
    { items: { pattern: '^(?=a)(a+)+\\1$' } },
    REFUSED,
    (scale) => nearMisses(4000 * scale, 56),
  ],
  [
    'Three look-aheads on 260,000 letters',
    password,
    REFUSED,
    (scale) => `"${'a'.repeat(260_000 * scale)}"`,
  ],
  [
    'A chain of 20 unions on 130,000 values',
    unionChain(20),
    undefined,
    (scale) => zeros(130_000 * scale),
  ],
  ['Open brackets', true, 'TOO_DEEP', (scale) => '['.repeat(MAX_MESSAGE_BYTES * scale)],
];

/** The first answer, which may run on code that is not optimised yet, and the usual one. */
function time(call, code) {
  const times = list(5, () => {
    const began = performance.now();
    assert.equal(call().error?.code, code);
    return performance.now() - began;
  });
  return { first: times[0], usual: median(times) };
}

function decodeAt(scale, [, schema, code, text]) {
  const contract = defineContract({ name: 'bounds', schema, maxBytes: scale * MAX_MESSAGE_BYTES });
  const body = Buffer.from(text(scale));
  return { bytes: body.length, ...time(() => tryDecodeForConsume(body, contract), code) };
}

const atLimit = CASES.map((each) => decodeAt(1, each));
function tooLarge(name, call) {
  const before = process.memoryUsage.rss();
  const { first } = time(call, 'MESSAGE_TOO_LARGE');
  const peak = process.resourceUsage().maxRSS * 1024;
  return { 'Past the limit': name, ms: first, 'Added peak MB': Math.max(0, peak - before) / 1e6 };
}

// First, since the peak is the whole process's.
const huge = Buffer.alloc(200e6, 32);
const doubling = list(60, () => 0).reduce((half) => [half, half], ['text']);
const anything = defineContract({ name: 'anything', schema: true });
printTable('Past the limit', [
  tooLarge('A 200 MB body', () => tryDecodeForConsume(huge, anything)),
  tooLarge('A value that doubles 60 times', () => tryEncodeForPublish(doubling, anything)),
]);

printTable(
  'Hostile input',
  CASES.map((each, at) => {
    const [small, large] = [atLimit[at], decodeAt(10, each)];
    return {
      Input: each[0],
      'First, ms': small.first,
      'Usual, ms': small.usual,
      'Relative time per byte at ten times the size':
        large.usual / large.bytes / (small.usual / small.bytes),
    };
  }),
);
