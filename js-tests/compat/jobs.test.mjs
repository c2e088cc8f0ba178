// Changes that every message survives, and code that a contract file does not hold.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineContract } from 'queue-contract';
import { checkCompatibility } from 'queue-contract/compat';
import * as v from 'valibot';
import * as yup from 'yup';
import { z } from 'zod';
import { z as z3 } from 'zod/v3';

process.removeAllListeners('warning');

const fields = { id: z.int(), ref: z.int(), user: z.string(), trace: z.string() };
const first = z.object(fields);
const base = { name: 'invoice', versions: { 1: first }, idempotencyKey: ['id'] };

function findingsOf(deployed, proposed) {
  const [from, to] = [deployed, proposed].map((it) => defineContract({ ...base, ...it }));
  const { findings } = checkCompatibility(from, to);
  return [...new Set(findings.map(({ code, path }) => `${code} ${path}`.trim()))];
}

const withSecond = (second, more) => ({ versions: { 1: first, 2: second }, ...more });
/** The step of a rollout at which producers begin to publish version 2. */
const publishing = (second, more) => [
  withSecond(second, { ...more, publishVersions: [1] }),
  withSecond(second, more),
];
const withField = (field, library = z) => ({
  versions: { 1: library.object({ id: library.number(), ...field }) },
});
const keyedBy = (id) => ({ versions: { 1: z.object({ id }) } });
const upgrade = { 1: (old) => old };
const isPositive = (cents) => cents > 0;
const refined = { cents: z.int().refine(isPositive), code: z.string().trim().min(1) };
const movingUrl = (make) => [make(z.url(), z.string()), make(z.string(), z.url())];
const tagged = (kind, to) => z.object({ kind: z.literal(kind), to });
const unknownVendor = {
  versions: {
    1: { '~standard': { version: 1, vendor: 'other', validate: (value) => ({ value }) } },
  },
};

for (const [change, deployed, proposed, ...expected] of [
  ['a rename', {}, { name: 'bill' }, 'RENAMED'],
  ['a rename with formerNames', {}, { name: 'bill', formerNames: ['invoice'] }],
  ['a former name is dropped', { formerNames: ['bill'] }, {}, 'RENAMED'],
  ['a new version with the same key', ...publishing(first.extend({ note: z.string() }))],
  ['a key turns to a string', ...publishing(first.extend({ id: z.string() })), 'KEY_CHANGED'],
  [
    'a new version has more key fields',
    ...publishing(first, { idempotencyKey: { 1: ['id'], 2: ['id', 'user'] } }),
    'KEY_CHANGED',
  ],
  [
    'a new version has its key elsewhere',
    ...publishing(first, { idempotencyKey: { 1: ['id'], 2: ['ref'] } }),
    'UNPROVEN',
  ],
  [
    'a key is no longer a date',
    keyedBy(z.date()),
    keyedBy(z.string()),
    'UNPROVEN',
    'SCHEMA_VIOLATION /id',
  ],
  [
    "a new version's key is no longer a date",
    ...publishing(first, {
      versions: { 1: z.object({ id: z.date() }), 2: z.object({ id: z.iso.datetime() }) },
    }),
    'UNPROVEN',
  ],
  ['a key stays a date', keyedBy(z.date()), { ...keyedBy(z.date()), subject: 'id' }],
  ['the subject is dropped', { subject: 'user' }, {}, 'MEANING_CHANGED'],
  ['a subject is added', {}, { subject: 'user' }],
  ['an upgrade is dropped', withSecond(first, { upgrade }), withSecond(first), 'MEANING_CHANGED'],
  ['conflictIgnores is dropped', { conflictIgnores: ['trace'] }, {}, 'MEANING_CHANGED'],
  [
    'a default changes',
    ...[1, 2].map((count) => withField({ count: z.int().default(count) })),
    'MEANING_CHANGED /count',
  ],
  [
    'a default is dropped',
    ...[z.int().default(1), z.int().optional()].map((count) => withField({ count })),
    'MEANING_CHANGED /count',
  ],
  ...Object.entries({
    'big integer': (count) => withField({ count: z.bigint().default(BigInt(count)) }),
    date: (count) => withField({ count: z.date().default(new Date(1000 * count)) }),
  }).map(([what, of]) => [`a ${what}'s default changes`, of(1), of(2), 'MEANING_CHANGED /count']),
  [
    "Yup's default changes",
    ...[1, 2].map((count) => withField({ count: yup.number().default(count) }, yup)),
    'MEANING_CHANGED /count',
    'UNPROVEN',
  ],
  [
    "Yup's pattern changes",
    ...[/^a/, /^b/].map((start) => withField({ code: yup.string().matches(start) }, yup)),
    'UNPROVEN',
  ],
  [
    "Yup's test changes",
    ...[isPositive, (n) => n > 1].map((it) => withField({ cents: yup.number().test(it) }, yup)),
    'UNPROVEN',
  ],
  [
    "zod's check() changes",
    ...[() => {}, ({ issues }) => issues.push({})].map((it) => withField({ n: z.int().check(it) })),
    'UNPROVEN /n',
  ],
  [
    'code moves to another field of an item',
    ...movingUrl((a, b) => withField({ links: z.array(z.object({ a, b })) })),
    'UNPROVEN /links',
  ],
  [
    'code moves to another branch',
    ...movingUrl((a, b) => withField({ link: z.union([tagged('a', a), tagged('b', b)]) })),
    'UNPROVEN /link/to',
  ],
  [
    'branches with code change places',
    withField({ link: z.union([tagged('a', z.url()), tagged('b', z.string())]) }),
    withField({ link: z.union([tagged('b', z.string()), tagged('a', z.url())]) }),
  ],
  ['refine and trim stay', withField(refined), withField(refined)],
  [
    'an optional field is added beside them',
    withField(refined),
    withField({ ...refined, note: z.string().trim().optional() }),
  ],
  [
    'a refinement changes',
    withField(refined),
    withField({ ...refined, cents: z.int().refine((cents) => cents > 1) }),
    'UNPROVEN /cents',
  ],
  [
    'a check after trim changes',
    withField(refined),
    withField({ ...refined, code: z.string().trim().min(2) }),
    'UNPROVEN /code',
  ],
  [
    "zod 3's refinement stays",
    ...[{}, { note: z3.string().optional() }].map((more) =>
      withField({ cents: z3.number().refine(isPositive), ...more }, z3),
    ),
  ],
  ['nothing of a library can be seen', unknownVendor, unknownVendor, 'UNPROVEN'],
  [
    'lengths are counted in another unit',
    withField({ note: z.string().max(5) }),
    withField({ note: v.pipe(v.string(), v.maxLength(5)) }, v),
    'UNPROVEN',
  ],
]) {
  test(`${change}: ${expected.join(', ') || 'no finding'}`, () => {
    assert.deepEqual(findingsOf(deployed, proposed), expected);
  });
}
