import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { tryDecodeForConsume } from 'queue-contract';
import { loadContract } from 'queue-contract/files';
import { filesUnder } from '../../scripts/files.mjs';
import { jsonFiles, missing, readJson, suitePath } from '../support/suites.mjs';
import { folder, verdicts } from './folder.mjs';

process.removeAllListeners('warning');
const OCTOKIT = 'octokit-webhooks';
const SUITE = 'JSON-Schema-Test-Suite';

test("octokit's examples get Ajv's verdict, with refs alone", {
  skip: missing(OCTOKIT),
}, async () => {
  const refs = suitePath(OCTOKIT, 'schemas');
  const files = filesUnder(refs);
  const read = (file) => readJson(OCTOKIT, 'schemas', file);
  const ajv = addFormats(new Ajv({ schemas: files.map(read), strict: false }));
  let valid = 0;
  for (const example of filesUnder(suitePath(OCTOKIT, 'examples'))) {
    const [event, action] = example.split(/[/.]/);
    const file = [action, 'event']
      .map((kind) => `${event}/${kind}.schema.json`)
      .find((name) => files.includes(name));
    const contract = await loadContract(suitePath(OCTOKIT, 'schemas', file), { refs });
    const body = readFileSync(suitePath(OCTOKIT, 'examples', example));
    const { ok } = tryDecodeForConsume(body, contract);
    assert.equal(ok, ajv.validate(read(file).$id, JSON.parse(body)), example);
    valid += ok;
  }
  // The other two have times without a zone.
  assert.equal(valid, 46);
});

test('cdevents', { skip: missing('cdevents') }, async () => {
  const refs = suitePath('cdevents/schemas');
  const files = jsonFiles('cdevents/conformance');
  assert.equal(files.length, 48);
  for (const file of files) {
    const contract = await loadContract(`${refs}/${file.replaceAll('_', '')}`, { refs });
    const event = readJson('cdevents/conformance', file);
    const unlinked = { ...event, context: { ...event.context, links: [{}] } };
    assert.deepEqual(verdicts(contract, event, unlinked), [true, false], file);
  }
});

for (const [name, draft] of [
  ['draft4', 4],
  ['draft7', 7],
  ['draft2019-09', '2019-09'],
  ['draft2020-12', '2020-12'],
]) {
  test(`bundling changes no verdict on the references of ${name}`, {
    skip: missing(SUITE),
  }, async (t) => {
    const { load, write } = folder(t, {});
    for (const file of filesUnder(suitePath(SUITE, 'remotes'))) {
      // The suite serves these by address, and a folder knows them only by `$id`.
      const id = { [draft === 4 ? 'id' : '$id']: `http://localhost:1234/${file}` };
      write({ [`remotes/${file}`]: { ...readJson(SUITE, 'remotes', file), ...id } });
    }
    const failed = [];
    const files = filesUnder(suitePath(SUITE, 'tests', name)).filter((file) =>
      /^\w*(ref|anchor|def|uneval|vocab)[^/]*$/i.test(file),
    );
    assert.ok(files.length >= 3);
    for (const file of files) {
      for (const { description, schema, tests } of readJson(SUITE, 'tests', name, file)) {
        write({ 'a.json': schema });
        const options = { refs: ['remotes'], ...(file !== 'vocabulary.json' && { draft }) };
        const got = await load('a.json', options).then(
          (contract) => verdicts(contract, ...tests.map(({ data }) => data)),
          (error) => error.message,
        );
        if (`${got}` !== `${tests.map(({ valid }) => valid)}`)
          failed.push(`${file}: ${description}: ${got}`);
      }
    }
    assert.deepEqual(failed, []);
  });
}
