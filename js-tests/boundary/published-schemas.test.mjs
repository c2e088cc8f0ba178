// Schemas as API owners publish them: in many files, and with OpenAPI's keywords.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { defineContract, tryDecodeForConsume } from 'queue-contract';

process.removeAllListeners('warning');

const define = (schema, refs) => defineContract({ name: 'c', schema, refs });
const refusal = (contract, value) => tryDecodeForConsume(JSON.stringify(value), contract).error;

test('a relative $id is read on its own, whatever the key of its document', () => {
  const user = { $id: 'common/user.json', required: ['login'] };
  const issue = { $id: 'common/issue.json', properties: { by: { $ref: 'user.json' } } };
  const schema = { $id: 'issues$opened', properties: { issue: { $ref: 'common/issue.json' } } };
  for (const folder of ['common', 'vendor/github']) {
    const refs = { [`${folder}/issue.json`]: issue, [`${folder}/user.json`]: user };
    const { issues } = refusal(define(schema, refs), { issue: { by: {} } });
    assert.equal(issues[0].path, '/issue/by/login');
  }
});

test('but a reference that leads somewhere from the key goes there', () => {
  const refs = {
    'v2/issue.json': { $id: 'issue.json', $ref: 'id.json' },
    'v2/id.json': { type: 'string' },
    'id.json': { type: 'integer' },
  };
  assert.equal(refusal(define({ $ref: 'v2/issue.json' }, refs), 'a'), undefined);
});

test('a mistake in a document of refs is named with its key', () => {
  assert.throws(() => define({ $ref: 'a.json' }, { 'a.json': { items: { minimum: '1' } } }), {
    message: /at a\.json#\/items\/minimum: must be a number/,
  });
});

const DRAFTS = [4, 6, 7].map((draft) => `http://json-schema.org/draft-0${draft}/schema#`);

test('nullable, const and each known format apply in any draft', () => {
  for (const $schema of [...DRAFTS, undefined]) {
    const properties = {
      note: { type: 'string', nullable: true },
      id: { format: 'uuid' },
      kind: { oneOf: [{ const: 'a' }, { const: 'b' }] },
    };
    const contract = define({ $schema, properties });
    assert.deepEqual(contract.warnings, []);
    assert.equal(refusal(contract, { note: null, kind: 'b' }), undefined);
    const { issues } = refusal(contract, { note: 1, id: 'inv_42', kind: 'c' });
    assert.deepEqual(issues.map(({ path }) => path).sort(), ['/id', '/kind', '/note']);
  }
});

test('a near miss of a keyword that asserts fails at definition, and says what to write', () => {
  for (const [written, meant] of [
    ['requierd', 'required'],
    ['minimun', 'minimum'],
    ['max_length', 'maxLength'],
  ]) {
    const definition = { name: 'c', schema: { properties: { a: { [written]: 1 } } } };
    const expected = { name: 'ContractDefinitionError', message: RegExp(`write "${meant}"`) };
    assert.throws(() => defineContract(definition), expected);
    const lenient = defineContract({ ...definition, strict: false });
    assert.match(lenient.with({ maxBytes: 9 }).warnings.join(), expected.message);
    const settings = { formats: 'assert', unknownFields: 'schema' };
    assert.throws(() => define({}).with(settings).with(definition), expected);
    const exportedEarlier = { ...definition, ...settings, versionField: 'v', maxBytes: 100 };
    assert.equal(defineContract(exportedEarlier).warnings.length, 1);
  }
  assert.equal(define({ tsAdditionalProperties: false, href: '/' }).warnings.length, 2);
});

test('an address has no display name, and content is checked only with formats', () => {
  assert.ok(refusal(define({ format: 'email' }), 'Shop Team <team@example.com>'));
  const json = define({ $schema: DRAFTS[2], contentMediaType: 'application/json' });
  assert.ok(refusal(json, '{'));
  assert.equal(refusal(json.with({ formats: 'ignore' }), '{'), undefined);
});

test('the usual ways to miss a date-time or a duration are named', () => {
  for (const [format, text, cause] of [
    ['date-time', '2030-01-31T12:00:00', /zone/],
    ['date-time', '2030-01-31 12:00:00Z', /space/],
    ['date-time', '2030-01-31T12:00:00+0000', /colon/],
    ['duration', 'PT1H5S', /PT1H0M5S/],
    ['duration', 'P1Y35D', /0M/],
  ]) {
    const { message, hint } = refusal(define({ format }), text);
    assert.match(`${message} ${hint}`, cause);
  }
});

test('there is one warning of each kind, with a count, also for what is under components', () => {
  const field = { type: 'string', format: 'int64', example: '1' };
  const order = { properties: { a: field, b: field, c: { format: 'int64' } } };
  const contract = define({
    $ref: '#/components/schemas/Order',
    components: { schemas: { Order: order } },
  });
  const place = 'schema: at #/components/schemas/Order/properties/a';
  assert.deepEqual(contract.warnings, [
    `${place}: the keyword "example" is unknown, and checks nothing (and in 1 more place)`,
    `${place}: the format "int64" is unknown, and checks nothing (and in 2 more places)`,
  ]);
});

test('past a hundred kinds, warnings are only counted', () => {
  const keywords = Array.from({ length: 150 }, (_, at) => [`k${at}`, 1]);
  const { warnings } = define(Object.fromEntries(keywords));
  assert.deepEqual(warnings.slice(100), ['50 more keywords or formats check nothing']);
});
