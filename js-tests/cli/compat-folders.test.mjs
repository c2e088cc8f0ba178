import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { bin, project, repository } from '../support/command-line.mjs';
import { outcomes, state, under, withState } from './compat-samples.mjs';

const api = (messages) => ({ asyncapi: '3.0.0', components: { messages } });

const schemas = {
  'common/state.yaml': state('open'),
  'paid.json': withState('common/state.yaml'),
  'sent.json': withState('common/state.yaml', { title: 'Sent' }),
  'same.json': { type: 'string' },
  'gone.json': { type: 'number' },
};

test('one run tells what was added, removed, and changed through a shared file', (t) => {
  const { cwd, git, run, write, onTerminal } = repository(t, under('s', schemas));
  assert.equal(run('compat s --against HEAD').stdout, '5 contracts: 5 unchanged. Passed.\n');
  write({ 's/common/state.yaml': state('open', 'paid'), 's/new.yaml': 'type: boolean' });
  rmSync(join(cwd, 's/gone.json'));
  const before = git('status', '--porcelain');
  const { status, stdout, stderr } = run('compat s --against HEAD --allow consumers-first');
  assert.deepEqual([status, stderr, git('status', '--porcelain')], [1, '', before]);
  assert.match(
    stdout,
    /^changed +paid\.json +deploy order consumers-first, allowed, through s\/common\/state\.yaml$/m,
  );
  assert.match(
    stdout,
    /^s\/common\/state\.yaml:2: Deployed consumers would refuse new messages: paid\.json\n.*\n.*\n {2}also in sent\.json \/state$/m,
  );
  assert.match(stdout, /\n6 contracts: 1 unchanged, 1 added, 3 changed, 1 removed\. 1 failed\.\n$/);

  const result = run('compat s --against HEAD --json');
  assert.deepEqual(outcomes(result), {
    'common/state.yaml': 'changed consumers-first',
    'gone.json': 'removed',
    'new.yaml': 'added',
    'paid.json': 'changed consumers-first s/common/state.yaml',
    'sent.json': 'changed consumers-first s/common/state.yaml',
  });
  const totals = { contracts: 6, unchanged: 1, added: 1, changed: 3, removed: 1 };
  assert.deepEqual(result.json().at(-1), {
    type: 'summary',
    ...totals,
    mended: 0,
    unreadable: 0,
    failed: 4,
  });
  assert.equal(run('compat s --against HEAD --format json').stdout, result.stdout);
  assert.equal(run('compat s --against HEAD --allow consumers-first --allow removed').status, 0);
  const shown = onTerminal('compat s --against HEAD').split('\r\x1b[K');
  assert.deepEqual([shown[1], shown.at(-1)], ['Reading HEAD: 0 of 5', '']);
});

test('only a change loads the prover, and only YAML its library', (t) => {
  const { cwd } = project(t, {
    'old/a.json': { enum: [1], title: 'A' },
    'same/a.json': '{\n  "title": "A",\n  "enum": [1]\n}',
    'new/a.json': { enum: [1, 2] },
    'loaded.cjs': "process.on('exit', () => console.error(Object.keys(require.cache).join()));",
  });
  const loaded = (folder) => {
    const args = ['--require', './loaded.cjs', bin, 'compat', 'old', folder];
    return spawnSync(process.execPath, args, { cwd, encoding: 'utf8' }).stderr;
  };
  assert.match(loaded('new'), /compat\.cjs/);
  assert.doesNotMatch(loaded('same'), /compat\.cjs|yaml/);
});

test('each side reads its own shared files, also outside the folder and by --refs', (t) => {
  const side = (...states) => ({
    'events/a.json': withState('../common/state.yaml'),
    'events/b.json': withState('urn:state'),
    'common/state.yaml': `$id: urn:state\n${state(...states)}`,
  });
  const { run, write } = repository(t, { ...under('old', side('a')), ...under('new', side('a')) });
  write(under('new', side('a', 'b')));
  const changed = 'changed consumers-first new/common/state.yaml';
  for (const line of [
    'old/events new/events --refs new/common',
    'old/events new/events --refs old/common',
    'new/events --against HEAD --refs new/common',
  ]) {
    assert.deepEqual(outcomes(run(`compat ${line} --json`)), {
      'a.json': changed,
      'b.json': changed,
    });
  }
  for (const line of ['old/events/b.json new/events/b.json', 'new/events/b.json --against HEAD']) {
    assert.equal(run(`compat ${line} --refs new --json`).json()[0].deployOrder, 'consumers-first');
  }
});

test('a submodule is read at the commit that was pinned', (t) => {
  const shared = repository(t, { 'state.yaml': state('a') });
  const { git, run, write } = repository(t, { 's/a.json': withState('../shared/state.yaml') });
  git('-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', shared.cwd, 'shared');
  git('commit', '--quiet', '--message', 'Share');
  write({ 'shared/state.yaml': state('a', 'b') });
  const expected = { 'a.json': 'changed consumers-first shared/state.yaml' };
  assert.deepEqual(outcomes(run('compat s --against HEAD --json')), expected);
});

test('a file that cannot be read is a finding, and hides no other', (t) => {
  const messages = { a: { payload: { const: 1 } }, b: { payload: { const: 2 } } };
  const avro = { schemaFormat: 'application/vnd.apache.avro', payload: {} };
  const { run } = project(t, {
    ...under('old', {
      ...schemas,
      'api.json': api(messages),
      'mended.json': '{',
      'cut.json': api(messages),
    }),
    ...under('new', {
      ...schemas,
      'api.json': api({ a: avro, b: { payload: { const: 3 } } }),
      'mended.json': api({ a: messages.a }),
      'cut.json': '{\n"asyncapi": ',
      'common/state.yaml': 'enum: [open\ntitle: State',
      'gone.json': { type: 'nmber' },
    }),
  });
  const result = run('compat old new --json --allow consumers-first --allow removed');
  assert.equal(result.status, 1);
  const unreadable = [
    'api.json#a',
    'common/state.yaml',
    'cut.json',
    'gone.json',
    'paid.json',
    'sent.json',
  ];
  assert.deepEqual(outcomes(result), {
    ...Object.fromEntries(unreadable.map((location) => [location, 'unreadable'])),
    'api.json#b': 'changed none',
    'mended.json#a': 'mended',
  });
  const { stdout } = run('compat old new --exclude api.json#a --exclude new/cut.json');
  assert.match(stdout, /also in paid\.json, sent\.json\n.*as deployed, old\/mended\.json:1/s);
  assert.doesNotMatch(stdout, /Avro|cut\.json/);
});

test('what is no contract is passed over, and each contract is counted once', (t) => {
  const { cwd, run, write } = repository(t, {
    'a.json': { type: 'string' },
    'iglu/jsonschema/1-0-0': { $schema: 'http://example.com/self-desc#', type: 'object', self: {} },
    'contract.yml': 'name: c\nversions: { 1: {} }',
    'package.json': { name: 'app', type: 'module', version: '1.0.0' },
    'tsconfig.json': '{ /* comment */ }',
    'biome.json': { $schema: 'https://example.com/biome.json', files: {} },
    'examples/track.json': { type: 'track', properties: { plan: 'pro' }, id: 2 ** 60 },
    'examples/iglu.json': { schema: 'iglu:com.example/a/jsonschema/1-0-0', data: {} },
    'examples/list.json': [{ type: 'string' }],
    'deploy.yaml': 'kind: A\nrole: !Ref Role\n---\nkind: B',
    'empty.yaml': '',
    'parameter.json': { name: 'id', in: 'path', schema: { type: 'string' } },
    'openapi.yaml': 'openapi: 3.1.0\ncomponents: { schemas: { A: { type: string } } }',
    '.github/broken.yml': '{',
    LICENSE: 'MIT',
    '.gitignore': 'node_modules\ndist\n',
  });
  write({ 'dist/a.json': { type: 'number' } });
  symlinkSync('a.json', join(cwd, 'A-latest.json'));
  symlinkSync('..', join(cwd, 'iglu/loop'));
  assert.equal(
    run('compat . --against HEAD --draft 4').stdout,
    '3 contracts: 3 unchanged. Passed.\n',
  );
  assert.match(run('compat dist --against HEAD').stderr, /git ignores dist/);
});

test('definitions are judged where they are used, or else on their own', (t) => {
  const side = (used, unused, other) => ({
    'all.json': {
      type: 'object',
      $defs: { Used: { enum: used }, Unused: { enum: unused }, Other: { enum: other } },
    },
    'a.json': withState('all.json#/$defs/Used'),
    'b.json': withState('all.json#/$defs/Other'),
  });
  const { run } = project(t, {
    ...under('old', side([1], [1, 2], [1])),
    ...under('new', side([1, 2], [1], [1])),
  });
  assert.deepEqual(outcomes(run('compat old new --json')), {
    'a.json': 'changed consumers-first new/all.json',
    'all.json#/$defs/Unused': 'changed producers-first',
  });
});

test('a contract that moves is followed, and a shared file may be inlined', (t) => {
  const { cwd, run, write } = repository(t, {
    ...under('s', schemas),
    's/c.json': { name: 'c', schema: { const: 1 } },
  });
  mkdirSync(join(cwd, 's/moved'));
  renameSync(join(cwd, 's/same.json'), join(cwd, 's/moved/same.json'));
  for (const name of ['c.json', 'common/state.yaml']) rmSync(join(cwd, 's', name));
  const inlined = withState('#/$defs/state', { $defs: { state: { enum: ['open'] } } });
  write({
    's/paid.json': inlined,
    's/sent.json': inlined,
    's/d.yaml': 'name: c\nschema: { enum: [1] }',
  });
  const result = run('compat s --against HEAD --json');
  assert.equal(result.status, 0);
  assert.deepEqual(outcomes(result), {
    'common/state.yaml': 'removed',
    'd.yaml': 'changed any c.json',
    'moved/same.json': 'unchanged same.json',
    'paid.json': 'changed any',
    'sent.json': 'changed any',
  });
});

test("annotations have the changed field's file and line, from the top of the repository", (t) => {
  const user = (type) => `properties:\n  id: { type: string }\n  age:\n    type: ${type}\n`;
  const { run, write } = repository(t, {
    's/user.yaml': user('integer'),
    'e/a.json': withState('../s/user.yaml'),
  });
  write({ 's/user.yaml': user('number') });
  for (const operand of ['e', 'e/a.json']) {
    const { status, stdout } = run(`compat ${operand} --against HEAD --format github`);
    assert.equal(status, 1);
    assert.match(
      stdout,
      /^::error file=s\/user\.yaml,line=4,title=.*::.*a\.json.*%0A.*\/state\/age/,
    );
  }
  assert.match(
    run('compat e --against HEAD --format github --allow consumers-first').stdout,
    /^::warning /,
  );
});

test('a change within a union is annotated where it was made', (t) => {
  const union = `oneOf:\n- required: [a]\n  properties:\n    a:\n      $ref: a.yaml\n- { type: array }`;
  const side = (type) => ({ 'u.yaml': union, 'a.yaml': `title: A\ntype: ${type}` });
  const { run } = project(t, { ...under('old', side('integer')), ...under('new', side('number')) });
  const { findings } = run('compat old new --json')
    .json()
    .find((row) => row.location === 'u.yaml');
  assert.deepEqual(
    [...new Set(findings.map(({ file, line }) => `${file}:${line}`))],
    ['new/a.yaml:2'],
  );
});

test("users' text stays text in each format", (t) => {
  const value = '`` <img src=x> @team 100%\n::error::x';
  const name = '::a,b%`[x](y)\n.json';
  const { run } = project(t, {
    [`old/${name}`]: { enum: ['a'] },
    [`new/${name}`]: { enum: ['a', value] },
  });
  const [annotation, ...rest] = run('compat old new --format github').stdout.trimEnd().split('\n');
  assert.match(
    annotation,
    /^::error file=new\/%3A%3Aa%2Cb%25`\[x\]\(y\)%0A\.json,line=1,title=[\w ]+::.*100%25/,
  );
  assert.doesNotMatch(rest.join('\n'), /::|team/);
  const markdown = run('compat old new --format markdown').stdout;
  assert.match(markdown, /<img/);
  assert.doesNotMatch(markdown.replace(/(`+) .*? \1(?!`)/g, ''), /<img|@team|\[x\]|::/);
  assert.doesNotMatch(run('compat old new').stdout, /^\.json/m);
  assert.equal(run('compat old new --json').json()[0].location, name);
});

test('a wrong call exits with 2, and a folder without contracts does not pass', (t) => {
  const { run, write } = repository(t, { 's/a.json': { type: 'string' }, 'docs/a.md': '' });
  for (const [line, cause] of Object.entries({
    'docs --against HEAD': /docs holds no contract/,
    's s/a.json': /two contracts, or two folders/,
    's gone': /gone: no such file/,
    's s --format xml': /--format takes/,
    's s --format github --json': /not both/,
    's s --draft 5': /--draft takes/,
    's s --refs gone': /gone: no such file/,
    's --against nope': /git does not know 'nope'/,
  })) {
    const { status, stderr } = run(`compat ${line}`);
    assert.equal(status, 2, line);
    assert.match(stderr, cause);
  }
  write({ 'new/a.json': { type: 'string' } });
  const { status, stderr } = run('compat new --against HEAD');
  assert.deepEqual([status, stderr], [0, 'warning: new does not exist at HEAD, so all is new\n']);
});

test('a mended contract cannot be compared, and a mended example is no removal', (t) => {
  const { run, write } = repository(t, { 's/a.json': '{"type":"string",}', 's/e.json': '{"a":' });
  write({ 's/a.json': { type: 'string' }, 's/e.json': { a: 1 } });
  assert.deepEqual(outcomes(run('compat s --against HEAD --json')), { 'a.json': 'mended' });
  const { status, stdout } = run('compat s --against HEAD');
  assert.equal(status, 1);
  assert.match(stdout, /at HEAD, s\/a\.json:1:18: MALFORMED_JSON.*\n.*--allow mended/);
  const allowed = run('compat s --against HEAD --allow mended');
  assert.equal(allowed.status, 0);
  assert.match(allowed.stdout, /^mended +a\.json +allowed\n.*Not compared.*1 mended\. Passed/s);
});

test('a file that breaks is no removal, also with # in its name', (t) => {
  const { run } = project(t, {
    ...under('old/c#', { 'api.json': api({ a: {} }), 'b.json': { type: 'string' } }),
    ...under('new/c#', { 'api.json': '{', 'b.json': { type: 'strng' } }),
  });
  assert.deepEqual(outcomes(run('compat old new --json')), {
    'c#/api.json': 'unreadable',
    'c#/b.json': 'unreadable',
  });
});

test('a schema that moves and changes is followed by its title, or by the id of draft 4', (t) => {
  const $schema = 'http://json-schema.org/draft-04/schema#';
  const { run } = project(t, {
    'old/a.json': { title: 'Paid', type: 'string' },
    'new/b.json': { title: 'Paid', type: 'number' },
    'old/c.json': { $schema, id: 'urn:sent', type: 'string' },
    'new/d.json': { $schema, id: 'urn:sent', type: 'number' },
    'old/orders/created.json': { type: 'null' },
    'new/users/created.json': { type: 'boolean' },
  });
  assert.deepEqual(outcomes(run('compat old new --json')), {
    'b.json': 'changed none a.json',
    'd.json': 'changed none c.json',
    'orders/created.json': 'removed',
    'users/created.json': 'added',
  });
});

test('messages in files of their own are named after those, and not paired by position', (t) => {
  const side = (...names) => ({
    'api.json': {
      asyncapi: '2.6.0',
      channels: { c: { publish: { message: { oneOf: names.map(($ref) => ({ $ref })) } } } },
    },
    'paid.yaml': 'payload: { const: 1 }',
    'sent.yaml': 'payload: { const: 2 }',
  });
  const { run } = project(t, {
    ...under('old', side('paid.yaml')),
    ...under('new', side('sent.yaml', 'paid.yaml')),
  });
  assert.deepEqual(outcomes(run('compat old new --json')), {
    'api.json#sent': 'added consumers-first',
  });
});

test("what AsyncAPI says of a message's channel and headers is judged too", (t) => {
  const paid = { payload: { const: 1 }, headers: { properties: { trace: { type: 'string' } } } };
  const side = (messages, address = 'billing', others = {}) => ({
    'api.json': {
      asyncapi: '3.0.0',
      channels: { main: { address, messages }, refunds: { address: 'refunds', messages: others } },
    },
  });
  const refunded = { payload: { const: 2 } };
  const traced = { ...paid, headers: { ...paid.headers, required: ['trace'] } };
  const { run, write } = project(t, under('old', side({ paid }, 'billing', { refunded })));
  for (const [proposed, expected] of [
    [side({ paid }, 'payments', { refunded }), { 'api.json#paid': 'changed none' }],
    [
      side({ paid: traced }, 'billing', { refunded }),
      { 'api.json#paid': 'changed producers-first' },
    ],
    [
      side({ settled: paid }, 'billing', { refunded }),
      { 'api.json#settled': 'unchanged api.json#paid' },
    ],
    [
      side({ paid, refunded: { $ref: '#/channels/refunds/messages/refunded' } }, 'billing', {
        refunded,
      }),
      { 'api.json#refunded': 'changed consumers-first' },
    ],
  ]) {
    write(under('new', proposed));
    assert.deepEqual(outcomes(run('compat old new --json')), expected);
  }
});

test("a schema with the name of TypeScript's settings is found, and those settings are not", (t) => {
  const $id = 'https://example.com/schemas/jsconfig';
  const { run } = project(t, {
    'a.json': { $ref: $id },
    'shared/jsconfig.json': { $id, type: 'string' },
    'shared/tsconfig.json': '{ // A comment.\n "compilerOptions": {} }',
  });
  assert.equal(run('compat a.json a.json --refs shared').status, 0);
  assert.match(run('compat shared shared').stdout, /^1 contract: 1 unchanged/);
});

test('--allow accepts the findings that it names, and --no-strict a misspelled keyword', (t) => {
  const file = (more) => ({ name: 'a', schema: { properties: { user: {} } }, ...more });
  const { run } = project(t, {
    'old.json': file({ subject: 'user' }),
    'new.json': file(),
    'renamed.json': file({ name: 'b' }),
    'typo.json': { type: 'object', requierd: ['id'] },
  });
  const statusOf = (args) => run(`compat ${args}`).status;
  assert.deepEqual(
    ['', '--allow unproven', '--allow meaning-changed'].map((it) =>
      statusOf(`old.json new.json ${it}`.trim()),
    ),
    [1, 1, 0],
  );
  assert.equal(statusOf('old.json renamed.json --allow meaning-changed'), 1);
  assert.deepEqual(
    [statusOf('typo.json typo.json'), statusOf('typo.json typo.json --no-strict')],
    [2, 0],
  );
});

test('a schema of a list is found, whatever else it says', (t) => {
  const list = (type) => ({ type: 'array', items: { type }, javaType: 'Ids' });
  const { run } = project(t, { 'old/a.json': list('string'), 'new/a.json': list('null') });
  assert.deepEqual(outcomes(run('compat old new --json')), { 'a.json': 'changed none' });
});

test('annotations name files from the top of their repository, wherever the command runs', (t) => {
  const { cwd, write } = repository(t, { 's/a.json': { type: 'string' } });
  write({ 's/a.json': { type: 'number' } });
  for (const from of [join(cwd, 's'), project(t, {}).cwd]) {
    for (const operand of ['s', 's/a.json']) {
      const args = [bin, 'compat', join(cwd, operand), '--against=HEAD', '--format=github'];
      const { stdout } = spawnSync(process.execPath, args, { cwd: from, encoding: 'utf8' });
      assert.match(stdout, /^::error file=s\/a\.json,/);
    }
  }
});

test('definitions that refer only to each other are still judged', (t) => {
  const side = (required) => ({
    $defs: { A: withState('#/$defs/B', { required }), B: { items: { $ref: '#/$defs/A' } } },
  });
  const { run } = project(t, { 'old/all.json': side([]), 'new/all.json': side(['state']) });
  assert.equal(
    outcomes(run('compat old new --json'))['all.json#/$defs/A'],
    'changed producers-first',
  );
});
