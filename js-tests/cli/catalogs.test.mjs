// The subcommands that take a whole catalog, as a module's export or as a file.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { project, repository } from '../support/command-line.mjs';

const moduleOf = (contracts) => `
  import { defineCatalog } from 'queue-contract';
  import { z } from 'zod';
  export const media = defineCatalog({ name: 'media', contracts: { ${contracts} } });`;
const THUMBNAIL = 'thumbnail: z.object({ id: z.string() })';
const FILES = {
  'media.mjs': moduleOf(`${THUMBNAIL}, scan: z.object({ at: z.date() })`),
  'all/media.yaml': `
name: media
contracts:
  thumbnail: { $ref: id.json }
  scan:
    schema: { type: object, properties: { at: { type: string, x-queue-contract-type: date } }, required: [at] }`,
  'all/id.json': { type: 'object', properties: { id: { type: 'string' } }, required: ['id'] },
  'jobs.jsonl':
    '{"name":"thumbnail","data":{"id":"1"}}\n{"name":"thumbnail","data":{"id":1}}\n{"name":"x","data":{}}\n',
};

for (const [catalog, oneType] of [
  ['media.mjs', 'media.mjs#media/thumbnail'],
  ['all/media.yaml', 'all/media.yaml#thumbnail'],
]) {
  test(`export, check, types and docs take ${catalog}`, (t) => {
    const { run } = project(t, FILES);
    assert.equal(run(`export ${catalog} --out media.json`).status, 0);
    for (const named of [catalog, 'media.json']) {
      const { status, stdout } = run(`check ${named} jobs.jsonl`);
      assert.equal(status, 1);
      assert.match(
        stdout,
        /^jobs.jsonl:2:34: SCHEMA_VIOLATION at \/id.*\njobs.jsonl:3:\d+: UNKNOWN_TYPE/,
      );
      assert.match(stdout, /media: 3 checked, 1 valid, 2 refused/);
    }
    assert.match(run(`check ${catalog}`, '{"id":"1"}').stderr, /"name": TYPE.*--type/);
    assert.equal(run(`check ${catalog} --type thumbnail`, '{"id":"1"}').status, 0);
    assert.equal(run(`check ${oneType}`, '{"id":"1"}').status, 0);
    assert.match(run(`size ${catalog}`, '{}').stderr, /is a catalog: choose a type/);
    const { stdout: types } = run(`types ${catalog}`);
    assert.match(
      types,
      /interface Media \{\n {2}thumbnail: Thumbnail;\n {2}scan: Scan;\n\}[\s\S]*at: Date/,
    );
    assert.match(run(`docs ${catalog}`).stdout, /id="thumbnail"[\s\S]*id="scan"/);
  });
}

test("a mistake in a catalog's file is reported at its line", (t) => {
  const { run } = project(t, {
    'media.yaml': 'name: media\ncontracts:\n  a: { type: object }\n  b:\n    requierd: [id]\n',
  });
  assert.match(run('export media.yaml').stderr, /media.yaml:4: .*requierd/);
});

test('compat judges each type of a catalog, and a new type needs its consumers first', (t) => {
  const { run, write } = repository(t, FILES);
  const verdict = (line) => {
    const { status, json } = run(`compat ${line} --json`);
    return [
      status,
      ...json()
        .slice(0, -1)
        .map((one) => `${one.location} ${one.status} ${one.deployOrder}`),
    ];
  };
  assert.deepEqual(verdict('media.mjs --against HEAD'), [0]);
  write({ 'media.mjs': moduleOf(`${THUMBNAIL}, scan: z.object({ at: z.date() }), tag: {}`) });
  assert.deepEqual(verdict('media.mjs --against HEAD'), [1, 'media.mjs#tag added consumers-first']);
  assert.equal(verdict('media.mjs --against HEAD --allow consumers-first')[0], 0);
  write({
    'media.mjs': moduleOf(
      'thumbnail: z.object({ id: z.int() }), rescan: z.object({ at: z.date() })',
    ),
  });
  assert.deepEqual(verdict('media.mjs --against HEAD'), [
    1,
    'media.mjs#rescan added consumers-first',
    'media.mjs#scan removed undefined',
    'media.mjs#thumbnail changed none',
  ]);
  write({ 'all/media.yaml': `${FILES['all/media.yaml']}\n  tag: { type: object }` });
  assert.deepEqual(verdict('all --against HEAD'), [1, 'media.yaml#tag added consumers-first']);
  assert.match(run('compat weeklyDigest media.mjs').stderr, /two contracts, or two catalogs/);
});

test("check takes a job's data as the JSON value that it is, also if that is a string", (t) => {
  const contracts = { greet: { type: 'string', minLength: 2 }, scan: { type: 'object' } };
  const { run } = project(t, { 'media.json': { name: 'media', contracts } });
  const failures = (line) =>
    run('check media.json --json', line)
      .json()
      .slice(0, -1)
      .map(({ code, issues }) => `${code} ${issues[0].column}`);
  for (const [line, ...expected] of [
    ['{"name":"greet","data":"hello"}'],
    [JSON.stringify({ log: '\n'.repeat(7e6), name: 'greet', data: 'hello' })],
    ['\uFEFF{"name":"greet","data":"12"}'],
    ['{"name":"greet","data":"\\u00e9"}', 'SCHEMA_VIOLATION 24'],
    ['{"name":"greet","data":""}', 'SCHEMA_VIOLATION 24'],
    ['{"name":"scan","data":"{}"}', 'SCHEMA_VIOLATION 23'],
    ['{"name":"scan","data":"scan"}', 'SCHEMA_VIOLATION 23'],
    ['{"opts":{"data":1},"name":"scan","d\\u0061ta" : 1}', 'SCHEMA_VIOLATION 48'],
    ['{"é":"\\"data\\":[","data":"a\\"","name":"greet"}'],
  ]) {
    assert.deepEqual(failures(line), expected, line.slice(0, 80));
  }
});

test('check blames a line that is no whole job, and not its type', (t) => {
  const { run } = project(t, FILES);
  for (const [line, expected] of [
    ['{"name":"thumbnail","data":{"id":"1', /^stdin:1:\d+: MALFORMED_JSON/],
    ['{"name":"thumbnail"}', /at \/data: is missing/],
    ['{"name":"thumbnail","data":{},"data":{}}', /at \/data: appears twice/],
    ['', /EMPTY_MESSAGE/],
  ]) {
    const { status, stdout, stderr } = run('check all/media.yaml', line);
    assert.match(stdout, expected);
    assert.deepEqual([status, stderr], [1, '']);
  }
});
