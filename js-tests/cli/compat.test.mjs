import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { project, repository } from '../support/command-line.mjs';

const order = (...states) => ({
  name: 'order',
  versions: { 1: { type: 'object', required: ['state'], properties: { state: { enum: states } } } },
});

test('it prints the breaking example and the deploy order', (t) => {
  const { run } = project(t, { 'a.json': order('open'), 'b.json': order('open', 'paid') });
  assert.equal(
    run('compat a.json b.json').stdout,
    `\
What deployed consumers would refuse from new producers:
  version 1: In the deployed contract, /state must be one of ["open"].
    example: {"schema_version":1,"state":"paid"}

Deploy order for order: consumers-first
Deploy every consumer before any producer.
`,
  );
  const [{ deployOrder, findings }] = run('compat b.json a.json --json').json();
  assert.deepEqual([deployOrder, findings[0].path], ['producers-first', '/state']);
});

test('it exits with 0 only for any order, or one that is allowed', (t) => {
  const { run } = project(t, {
    'a.json': order('open'),
    'b.json': order('open', 'paid'),
    'c.json': order('paid'),
  });
  const statuses = {
    'a.json a.json': 0,
    'a.json b.json': 1,
    'a.json b.json --allow consumers-first': 0,
    'b.json a.json --allow consumers-first': 1,
    'a.json c.json --allow consumers-first --allow producers-first': 1,
    'a.json c.json --allow none': 2,
    'a.json': 2,
    'a.json b.json --against HEAD': 2,
  };
  for (const [line, status] of Object.entries(statuses)) {
    assert.equal(run(`compat ${line}`).status, status, line);
  }
});

test('--against compares a file with its committed self', (t) => {
  const { run, write } = repository(t, { 'contracts/a.json': order('open') });
  assert.equal(run('compat contracts/a.json --against HEAD').status, 0);
  write({ 'contracts/a.json': order('open', 'paid'), 'new.json': order('open') });
  assert.match(run('compat contracts/a.json --against HEAD').stdout, /: consumers-first/);
  const causes = {
    'contracts/a.json --against origin/main': /git does not know 'origin\/main'/,
    'contracts/a.json --against=--all': /git does not know '--all'/,
    'new.json --against HEAD': /new\.json does not exist at HEAD/,
    'weeklyDigest --against HEAD': /needs a file or a module/,
  };
  for (const [line, cause] of Object.entries(causes)) {
    const { status, stderr } = run(`compat ${line}`);
    assert.equal(status, 2);
    assert.match(stderr, cause);
  }
});

test('--against runs a module with the files and workspace packages of that commit', (t) => {
  const { cwd, git, run, write } = repository(t, {
    'app/contracts.mjs': `
      import { defineContract } from 'queue-contract';
      import states from 'states';
      import { z } from 'zod';
      import longest from './limits.mjs';
      const schema = z.object({ state: z.enum(states), note: z.string().max(longest) });
      export const order = defineContract({ name: 'order', schema });`,
    'app/limits.mjs': 'export default 10;',
    'packages/states/index.js': "module.exports = ['open'];",
  });
  symlinkSync(join(cwd, 'packages/states'), join(cwd, 'node_modules/states'), 'junction');
  write({
    'app/limits.mjs': 'export default 20;',
    'packages/states/index.js': "module.exports = ['open', 'paid'];",
  });
  const before = git('status', '--porcelain');
  const [{ findings }] = run('compat app/contracts.mjs#order --against HEAD --json').json();
  assert.deepEqual(
    findings.map(({ path }) => path),
    ['/note', '/state'],
  );
  assert.equal(git('status', '--porcelain'), before);
});
