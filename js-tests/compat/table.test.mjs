import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { describe, test } from 'node:test';
import {
  defineContract,
  encodeForPublish,
  tryDecodeForConsume,
  weeklyDigest,
} from 'queue-contract';
import { checkCompatibility } from 'queue-contract/compat';
import { z } from 'zod';

process.removeAllListeners('warning');

const folder = new URL('../../fixtures/compat/', import.meta.url);
const summarize = ({ breaks, code, path }) => `${breaks} ${code} ${path}`.trimEnd();

for (const file of readdirSync(folder)) {
  describe(file, () => {
    for (const row of JSON.parse(readFileSync(new URL(file, folder), 'utf8'))) {
      test(row.name, () => {
        const deployed = defineContract({ name: 'case', ...row.deployed });
        const proposed = defineContract({ name: 'case', ...row.proposed });
        const { deployOrder, findings } = checkCompatibility(deployed, proposed);
        assert.equal(deployOrder, row.deployOrder);
        assert.deepEqual(findings.map(summarize), row.findings);
        for (const { code, breaks, example } of findings) {
          if (code !== 'SCHEMA_VIOLATION' && code !== 'UNSUPPORTED_VERSION') continue;
          const [sender, receiver] =
            breaks === 'new-consumers' ? [deployed, proposed] : [proposed, deployed];
          const { error } = tryDecodeForConsume(encodeForPublish(example, sender), receiver);
          assert.equal(error?.code, code);
        }
      });
    }
  });
}

const invoice = z.object({
  id: z.uuid(),
  to: z.email(),
  due: z.iso.datetime(),
  lines: z.array(z.object({ sku: z.string().regex(/^[A-Z]{3}-\d+$/), cents: z.int() })).min(1),
});
const withSchema = (schema, options) =>
  defineContract({ name: 'invoice', versions: { 1: schema }, ...options });

test("a finding has the version, the path, a sentence and an example that meets zod's patterns", () => {
  const proposed = withSchema(invoice.extend({ currency: z.enum(['EUR', 'USD']) }));
  const { findings } = checkCompatibility(
    withSchema(invoice, { unknownFields: 'reject-on-publish' }),
    proposed,
  );
  assert.equal(findings.length, 1);
  const { example, ...finding } = findings[0];
  assert.deepEqual(finding, {
    code: 'SCHEMA_VIOLATION',
    breaks: 'new-consumers',
    version: 1,
    path: '/currency',
    message: 'In the proposed contract, /currency is required.',
  });
  assert.ok(invoice.safeParse(example).success);
});

test('an optional field on an open schema comes with a hint, and following it works', () => {
  const [open, noted] = [{}, { note: { type: 'string' } }].map((properties) => ({
    type: 'object',
    properties,
  }));
  const [finding] = checkCompatibility(withSchema(open), withSchema(noted)).findings;
  assert.match(finding.hint, /reject-on-publish/);
  const strict = { unknownFields: 'reject-on-publish' };
  const steps = [withSchema(open), withSchema(open, strict), withSchema(noted, strict)];
  for (const at of [0, 1]) {
    assert.equal(checkCompatibility(steps[at], steps[at + 1]).deployOrder, 'any');
  }
});

test('an optional field on a nested object comes with a hint that the setting does not reach it', () => {
  const strict = { unknownFields: 'reject-on-publish' };
  const nested = (shape) =>
    withSchema(z.toJSONSchema(z.object({ address: z.object(shape) }), { io: 'input' }), strict);
  const hints = (from, to) =>
    checkCompatibility(nested(from), nested(to)).findings.map(({ hint }) => hint);
  assert.match(hints({}, { floor: z.string().optional() })[0], /only top-level fields/);
  assert.deepEqual(hints({ floor: z.string() }, { floor: z.string().min(1) }), [undefined]);
});

test('a wider pattern is proved, and its example is a real value', () => {
  const withOffset = z.iso.datetime({ offset: true });
  const due = withSchema(invoice.extend({ due: withOffset }));
  const { deployOrder, findings } = checkCompatibility(withSchema(invoice), due);
  assert.equal(deployOrder, 'consumers-first');
  assert.ok(withOffset.safeParse(findings[0].example.due).success);
});

test('what cannot be proved says so', () => {
  const matching = (pattern) => withSchema(z.object({ code: z.string().regex(pattern) }));
  const { deployOrder, findings } = checkCompatibility(matching(/^(a+)\1$/), matching(/^(aa*)\1$/));
  assert.equal(deployOrder, 'none');
  for (const { message } of findings) assert.match(message, /could not be proved.*\/code/);
});

test('one change among 300 fields is found, and the rest is proved', () => {
  const fields = Object.fromEntries(Array.from({ length: 300 }, (_, n) => [`f${n}`, invoice]));
  const wide = (f150) => withSchema(z.object({ ...fields, f150 }));
  const { deployOrder, findings } = checkCompatibility(
    wide(invoice),
    wide(invoice.partial({ to: true })),
  );
  assert.equal(deployOrder, 'consumers-first');
  assert.deepEqual(findings.map(summarize), ['old-consumers SCHEMA_VIOLATION /f150/to']);
});

test('200 fields that all become optional each get a finding', () => {
  const wide = z.object(
    Object.fromEntries(Array.from({ length: 200 }, (_, n) => [`f${n}`, z.email()])),
  );
  const { deployOrder, findings } = checkCompatibility(
    withSchema(wide),
    withSchema(wide.partial()),
  );
  assert.deepEqual([deployOrder, findings.length], ['consumers-first', 200]);
});

test('the CommonJS copy compares contracts of the ESM copy', () => {
  const required = createRequire(import.meta.url)('queue-contract/compat');
  const larger = weeklyDigest.with({ maxBytes: 1_048_576 });
  assert.equal(required.checkCompatibility(weeklyDigest, larger).deployOrder, 'consumers-first');
});

test('anything but a contract is a TypeError', () => {
  assert.throws(() => checkCompatibility(weeklyDigest.toJSON(), weeklyDigest), TypeError);
});

test('a change to a shared part is listed at each place, until the examples grow large', () => {
  const places = ['a', 'b', 'c', 'd', 'e', 'f'];
  const pathsBeside = (padding) => {
    const contract = (required) => {
      const shared = places.map((place) => [place, { $ref: '#/$defs/user' }]);
      const own = { padding: { const: 'p'.repeat(padding) }, last: { required, minProperties: 1 } };
      const properties = { ...Object.fromEntries(shared), ...own };
      const $defs = { user: { required } };
      const schema = { type: 'object', properties, required: ['padding'], $defs };
      return defineContract({ name: 'event', schema });
    };
    const { findings } = checkCompatibility(contract([]), contract(['id']));
    return findings.map(({ path }) => path);
  };
  assert.deepEqual(pathsBeside(1), [...places.map((place) => `/${place}/id`), '/last/id']);
  assert.deepEqual(pathsBeside(40_000), ['/a/id', '/last/id']);
});
