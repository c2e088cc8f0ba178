// How the command is called, how it finds a contract, and `export`.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { defineContract, userReminder } from 'queue-contract';
import { project } from '../support/command-line.mjs';

const ping = { name: 'ping', versions: { 1: { type: 'object', required: ['id'] } } };
const define = (name) => `defineContract({ name: '${name}', schema: z.object({ id: z.uuid() }) })`;
const imports = "import { defineContract } from 'queue-contract'; import { z } from 'zod';";
const requires = "const { defineContract } = require('queue-contract'), { z } = require('zod');";

test('--help lists every command, and each has its own', (t) => {
  const { run } = project(t);
  const overview = run('--help');
  assert.equal(overview.status, 0);
  for (const command of ['check', 'size', 'compat', 'export']) {
    assert.match(overview.stdout, new RegExp(`^  ${command} `, 'm'));
    const { status, stdout } = run(`${command} --help`);
    assert.equal(status, 0);
    assert.match(stdout, new RegExp(`Usage: queue-contract ${command} CONTRACT.*--json`, 's'));
  }
  assert.match(run('--version').stdout, /^\d+\.\d+\.\d+/);
});

test('a wrong call exits with 2 and names the cause, with no stack trace', (t) => {
  const { run } = project(t, {
    'message.json': { type: 'order.paid', order: 1 },
    'comma.json': '{\n  "name": "ping",\n}',
    'twice.json': '{"name":"ping","versions":{"1":{},"1":{}}}',
    'wide.json': Buffer.from(`\ufeff${JSON.stringify(ping)}`, 'utf16le'),
    'typo.json': { name: 'ping', versions: { 1: { type: 'strng' } } },
    'none.mjs': 'export const answer = 42;',
    'two.mjs': `${imports} export const a = ${define('a')}, b = ${define('b')};`,
    'throws.mjs': "throw new Error('no database');",
  });
  const calls = {
    '': /Usage: queue-contract COMMAND/,
    chek: /Unknown command 'chek'/,
    check: /CONTRACT is missing\nSee 'queue-contract check --help'/,
    'check weeklyDigest --strict': /Unknown option '--strict'/,
    'check weeklyDigest gone.json': /gone\.json: no such file/,
    'check weeklyDigest node_modules': /node_modules: .*directory/,
    'size weeklyDigest --depth deep': /--depth takes a number/,
    'export weeklyDigest userReminder': /Unexpected argument 'userReminder'/,
    'export weeklyDigest --out gone/a.json': /gone\/a\.json: no such file/,
    'export weekly': /weekly: no such file.*weeklyDigest, userReminder/s,
    'export message.json': /message\.json: this is not a JSON Schema.*or a contract file/,
    'export comma.json': /comma\.json:3:1: MALFORMED_JSON/,
    'export twice.json': /DUPLICATE_KEY at \/versions\/1/,
    'export wide.json': /UTF-16/,
    'export typo.json': /typo\.json: .*version 1: at #\/type/,
    'export none.mjs': /exports no contract/,
    'export two.mjs': /#a or #b/,
    'export two.mjs#c': /#a or #b/,
    'export throws.mjs': /throws\.mjs could not be loaded: no database/,
  };
  for (const [line, cause] of Object.entries(calls)) {
    const { status, stdout, stderr } = run(line);
    assert.deepEqual([status, stdout], [2, ''], line);
    assert.match(stderr, cause);
    assert.doesNotMatch(stderr, /^\s+at .*:\d+/m);
  }
  assert.deepEqual(run('check --json').json(), [{ error: 'CONTRACT is missing' }]);
});

test("a contract is a built-in name, a file or a module's export", (t) => {
  const { run } = project(t, {
    'ping.json': ping,
    'saved.json': `\ufeff${JSON.stringify(ping, null, '\t').replaceAll('\n', '\r\n')}\r\n\r\n`,
    'int64.json': '{"name":"ping","schema":{"maximum":9223372036854775807}}',
    'only.mjs': `${imports} export const a = ${define('a')}, other = 1; setInterval(() => {}, 1e6);`,
    'both.mjs': `${imports} export const a = ${define('a')}; export default ${define('b')};`,
    'plain.mjs': `export default ${JSON.stringify(ping)};`,
    'whole.cjs': `${requires} module.exports = ${define('a')};`,
    'named.cjs': `${requires} Object.assign(exports, { a: ${define('a')}, b: ${define('b')} });`,
    'built.cjs': `${requires} exports.__esModule = true; exports.default = ${define('a')};`,
  });
  const names = {
    userReminder: 'userReminder',
    'ping.json': 'ping',
    'saved.json': 'ping',
    'int64.json': 'ping',
    'only.mjs': 'a',
    'both.mjs': 'b',
    'both.mjs#a': 'a',
    'plain.mjs': 'ping',
    'whole.cjs': 'a',
    'named.cjs#b': 'b',
    'built.cjs': 'a',
  };
  for (const [operand, name] of Object.entries(names)) {
    assert.equal(run(`export ${operand} --json`).json()[0].name, name, operand);
  }
});

test('export writes a file that defines the same contract', (t) => {
  const { cwd, run } = project(t);
  assert.equal(run('export userReminder --out out.json').status, 0);
  const file = readFileSync(join(cwd, 'out.json'), 'utf8');
  assert.equal(file, run('export userReminder').stdout);
  assert.deepEqual(defineContract(JSON.parse(file)).toJSON(), userReminder.toJSON());
});

test('a rule that the file will lack is named once, on standard error', (t) => {
  const contract = "defineContract({ name: 'a', schema: z.string().refine(Boolean) })";
  const { run } = project(t, { 'a.mjs': `${imports} export default ${contract};` });
  const { status, stderr } = run('export a.mjs');
  assert.equal(status, 0);
  assert.match(stderr, /^warning: .*library checks more of the message than this file holds\n$/);
});
