import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import Ajv from 'ajv';
import {
  decodeForConsume,
  defineContract,
  encodeForPublish,
  tryDecodeForConsume,
} from 'queue-contract';
import { filesUnder } from '../../scripts/files.mjs';
import { cdevents, jsonFiles, missing, readJson, suitePath } from '../support/suites.mjs';

// The suites use unknown keywords and formats on purpose.
process.removeAllListeners('warning');

const anything = defineContract({ name: 'anything', schema: true });

test('JSONTestSuite', { skip: missing('JSONTestSuite') }, () => {
  const files = jsonFiles('JSONTestSuite/test_parsing');
  for (const file of files) {
    const body = readFileSync(suitePath('JSONTestSuite/test_parsing', file));
    const result = tryDecodeForConsume(body, anything);
    if (file.startsWith('y_object_duplicated_key')) {
      assert.equal(result.error?.code, 'DUPLICATE_KEY', file);
    } else if (file.startsWith('n_')) {
      assert.equal(result.ok, false, file);
    } else if (file.startsWith('y_') || result.ok) {
      assert.ifError(result.error);
      assert.deepEqual(result.value, JSON.parse(new TextDecoder().decode(body)), file);
    }
  }
  assert.equal(files.length, 318);
});

const SCHEMA_SUITE = 'JSON-Schema-Test-Suite';
const DRAFTS = {
  'draft2020-12': 'https://json-schema.org/draft/2020-12/schema',
  'draft2019-09': 'https://json-schema.org/draft/2019-09/schema',
  draft7: 'http://json-schema.org/draft-07/schema#',
  draft4: 'http://json-schema.org/draft-04/schema#',
};

function runSchemaTests(draft, folder, formats) {
  const remotes = filesUnder(suitePath(SCHEMA_SUITE, 'remotes'));
  const refs = Object.fromEntries(
    remotes.map((file) => [
      `http://localhost:1234/${file}`,
      readJson(SCHEMA_SUITE, 'remotes', file),
    ]),
  );
  const tally = { passed: 0, refusedOnTheWire: 0, failed: [] };
  for (const file of jsonFiles(SCHEMA_SUITE, 'tests', draft, folder)) {
    for (const group of readJson(SCHEMA_SUITE, 'tests', draft, folder, file)) {
      const schema =
        typeof group.schema === 'boolean'
          ? group.schema
          : { $schema: DRAFTS[draft], ...group.schema };
      const contract = defineContract({ name: file, schema, refs, formats });
      for (const { description, data, valid } of group.tests) {
        const { ok, error } = tryDecodeForConsume(JSON.stringify(data), contract);
        if (error && error.code !== 'SCHEMA_VIOLATION') tally.refusedOnTheWire++;
        else if (ok === valid) tally.passed++;
        else tally.failed.push(`${file}: ${group.description}: ${description}`);
      }
    }
  }
  return tally;
}

/** How many tests pass. The wire rules refuse the instances of a few, such as integers past 2^53. */
const COUNTS = {
  'draft2020-12': { required: 1297, refusedOnTheWire: 2, optional: 160, formats: 708 },
  'draft2019-09': { required: 1257, refusedOnTheWire: 2, optional: 156, formats: 701 },
  draft7: { required: 925, refusedOnTheWire: 2, optional: 116, formats: 620 },
  draft4: { required: 618, refusedOnTheWire: 0, optional: 97, formats: 219 },
};

for (const draft of Object.keys(DRAFTS)) {
  test(`${SCHEMA_SUITE}, ${draft}`, { skip: missing(SCHEMA_SUITE) }, () => {
    const { required, refusedOnTheWire, optional, formats } = COUNTS[draft];
    const expected = { passed: required, refusedOnTheWire, failed: [] };
    assert.deepEqual(runSchemaTests(draft, '', 'ignore'), expected);
    for (const [folder, count] of [
      ['optional', optional],
      ['optional/format', formats],
    ]) {
      const { passed, failed } = runSchemaTests(draft, folder, 'assert');
      assert.equal(passed, count, `${folder} is short in:\n${failed.join('\n')}`);
    }
  });
}

test('RFC 8785', { skip: missing('rfc8785') }, () => {
  const files = jsonFiles('rfc8785/testdata/input');
  assert.equal(files.length, 6);
  for (const file of files) {
    const bytes = encodeForPublish(readJson('rfc8785/testdata/input', file), anything);
    assert.deepEqual(bytes, readFileSync(suitePath('rfc8785/testdata/output', file)), file);
  }
});

test('cdevents', { skip: missing('cdevents') }, () => {
  const { refs, events } = cdevents();
  assert.equal(events.length, 48);
  for (const { file, event, schema } of events) {
    const contract = defineContract({ name: file, schema, refs });
    assert.deepEqual(decodeForConsume(encodeForPublish(event, contract), contract), event);
    const { subject: _, ...headless } = event;
    assert.throws(() => encodeForPublish(headless, contract), { code: 'SCHEMA_VIOLATION' });
  }
});

const OCTOKIT = 'octokit-webhooks';

test("octokit's schemas load, and judge its examples as Ajv does", {
  skip: missing(OCTOKIT),
}, () => {
  const read = (file) => readJson(OCTOKIT, 'schemas', file);
  const files = filesUnder(suitePath(OCTOKIT, 'schemas'));
  const common = files.filter((file) => file.startsWith('common/')).map(read);
  const refs = Object.fromEntries(common.map((document) => [document.$id, document]));
  const contracts = new Map(
    files
      .filter((file) => !file.startsWith('common/'))
      .map((name) => [name, defineContract({ name, schema: read(name), refs, formats: 'ignore' })]),
  );
  assert.equal(contracts.size, 224);

  const ajv = new Ajv({ schemas: files.map(read), strict: false, validateFormats: false });
  const verdicts = { true: 0, false: 0 };
  for (const example of filesUnder(suitePath(OCTOKIT, 'examples'))) {
    const [event, action] = example.split(/[/.]/);
    const name = [action, 'event']
      .map((kind) => `${event}/${kind}.schema.json`)
      .find((file) => contracts.has(file));
    const value = readJson(OCTOKIT, 'examples', example);
    for (const message of [value, { ...value, sender: { ...value.sender, id: 'one' } }]) {
      const { ok } = tryDecodeForConsume(JSON.stringify(message), contracts.get(name));
      assert.equal(ok, ajv.validate(read(name).$id, message), example);
      verdicts[ok]++;
    }
  }
  assert.deepEqual(verdicts, { true: 48, false: 48 });
});
