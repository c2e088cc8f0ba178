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

test('the warning about nullable says that null is refused, and what to write', () => {
  const contract = define({ properties: { note: { type: 'string', nullable: true } } });
  assert.equal(refusal(contract, { note: null }).code, 'SCHEMA_VIOLATION');
  assert.equal(contract.warnings.length, 1);
  assert.match(contract.warnings[0], /at #\/properties\/note: .*null is still refused: add "null"/);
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
    `${place}: the format "int64" is unknown in this draft, and checks nothing (and in 2 more places)`,
  ]);
});

test('past a hundred kinds, warnings are only counted', () => {
  const keywords = Array.from({ length: 150 }, (_, at) => [`k${at}`, 1]);
  const { warnings } = define(Object.fromEntries(keywords));
  assert.deepEqual(warnings.slice(100), ['50 more keywords or formats check nothing']);
});
