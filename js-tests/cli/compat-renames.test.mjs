// Renaming a file, a folder or a contract must hide no change from `compat`.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { project, repository } from '../support/command-line.mjs';
import { outcomes, state, under, withState } from './compat-samples.mjs';

const remove = (cwd, name) => rmSync(join(cwd, name), { recursive: true });
const withId = (...states) => `$id: urn:state\n${state(...states)}`;

for (const [how, reference, fileName] of [
  ['path', 'state.yaml', 'state.yaml'],
  ['$id', 'urn:state', 'status.yaml'],
]) {
  test(`a renamed --refs folder is read as it was, for a reference by ${how}`, (t) => {
    const { cwd, git, run, write } = repository(t, {
      's/a.json': withState(reference),
      'common/state.yaml': withId('a'),
    });
    remove(cwd, 'common');
    write({ [`lib/shared/${fileName}`]: withId('a', 'b') });
    const orderOf = (operand) =>
      run(`compat ${operand} --against HEAD --refs lib/shared --json`).json()[0].deployOrder;
    assert.equal(orderOf('s'), 'consumers-first');
    git('add', '.');
    assert.equal(orderOf('s/a.json'), 'consumers-first');
  });
}

test('a --refs folder that no commit has serves both sides', (t) => {
  const { cwd, run, write } = repository(t, {
    's/a.json': withState('urn:state'),
    'notes/a.json': {},
  });
  remove(cwd, 'notes');
  write({ 'downloaded/state.yaml': withId('a') });
  assert.equal(run('compat s --against HEAD --refs downloaded').status, 0);
});

test('of two folders, each reads its own --refs folder under either name', (t) => {
  const { run } = project(t, {
    'old/s/a.json': withState('state.yaml'),
    'new/s/a.json': withState('state.yaml'),
    'old/common/state.yaml': state('a'),
    'new/shared/state.yaml': state('a', 'b'),
  });
  for (const refs of ['new/shared', 'old/common', 'old/common --refs new/shared']) {
    const [{ deployOrder }] = run(`compat old/s new/s --json --refs ${refs}`).json();
    assert.equal(deployOrder, 'consumers-first', refs);
  }
});

test('a renamed folder is compared with its former self', (t) => {
  const { cwd, run, write } = repository(t, {
    'schemas/orders/a.json': { enum: [1] },
    'schemas/orders/b.json': { type: 'null' },
    'schemas/users/gone.json': { type: 'string' },
    'drafts/unrelated.json': { type: 'boolean' },
  });
  for (const name of ['schemas', 'drafts']) remove(cwd, name);
  write({ 'api/orders/a.json': { enum: [2] }, 'api/orders/b.json': { type: 'null' } });
  const result = run('compat api --against HEAD --json');
  assert.deepEqual(outcomes(result), {
    'orders/a.json': 'changed none',
    'users/gone.json': 'removed',
  });
  assert.equal(result.status, 1);
  assert.match(result.stderr, /api does not exist at HEAD, so it is compared with schemas\n/);
});

test('a new folder is compared with each folder that its contracts came from', (t) => {
  const { cwd, run, write } = repository(t, {
    'billing/a.json': { title: 'Paid', enum: [1] },
    'mail/sent.json': { enum: [1] },
    'mail/stays.json': { type: 'null' },
  });
  for (const name of ['billing', 'mail/sent.json']) remove(cwd, name);
  write({ 'all/paid.json': { title: 'Paid', enum: [2] }, 'all/sent.json': { enum: [1, 2] } });
  assert.deepEqual(outcomes(run('compat all --against HEAD --json')), {
    'paid.json': 'changed none a.json',
    'sent.json': 'changed consumers-first',
  });
});

test('contracts that cannot be recognised in a new folder count as removed', (t) => {
  const { cwd, run, write } = repository(t, { '.schemas/a.json': { enum: [1] }, 'b.json': {} });
  for (const name of ['.schemas', 'b.json']) remove(cwd, name);
  write({ 'api/b.json': { enum: [2] } });
  assert.deepEqual(outcomes(run('compat api --against HEAD --json')), {
    'a.json': 'removed',
    'b.json': 'added',
  });
});

test('of two former files with one name, neither is lost', (t) => {
  const { cwd, run, write } = repository(t, {
    'x/a.json': { enum: [1] },
    'y/a.json': { enum: [2] },
  });
  for (const name of ['x', 'y']) remove(cwd, name);
  write({ 'api/a.json': { enum: [2] } });
  assert.deepEqual(outcomes(run('compat api --against HEAD --json')), { 'x/a.json': 'removed' });
});

test('a contract that moves and is renamed is followed by its formerNames', (t) => {
  const bill = (values) => ({ name: 'bill', formerNames: ['invoice'], schema: { enum: values } });
  const { run } = project(t, {
    'old/invoice.json': { name: 'invoice', schema: { enum: [1] } },
    'same/bill.json': bill([1]),
    'other/bill.json': bill([2]),
  });
  for (const [folder, order] of Object.entries({ same: 'any', other: 'none' })) {
    assert.deepEqual(outcomes(run(`compat old ${folder} --json`)), {
      'bill.json': `changed ${order} invoice.json`,
    });
  }
});

const catalog = (name, ...types) => ({
  name,
  contracts: Object.fromEntries(types.map((type) => [type, { type: 'object' }])),
});

test('a type is new to its catalog, whichever file either has come from', (t) => {
  const { run } = project(t, {
    ...under('old', { 'a.json': catalog('a', 'scan', 'crop'), 'm.json': catalog('m', 'send') }),
    ...under('renamed', {
      'b.json': catalog('a', 'scan', 'crop', 'tag'),
      'm.json': catalog('m', 'send'),
    }),
    ...under('moved', {
      'a.json': catalog('a', 'scan'),
      'm.json': catalog('m', 'send', 'crop'),
      'n.json': catalog('n', 'first'),
    }),
  });
  assert.deepEqual(outcomes(run('compat old renamed --json')), {
    'b.json#crop': 'unchanged a.json#crop',
    'b.json#scan': 'unchanged a.json#scan',
    'b.json#tag': 'added consumers-first',
  });
  assert.deepEqual(outcomes(run('compat old moved --json')), {
    'm.json#crop': 'changed consumers-first a.json#crop',
    'n.json#first': 'added',
  });
});

test("a renamed AsyncAPI file does not hide a channel's new message", (t) => {
  const api = (messages) => ({ asyncapi: '3.0.0', channels: { billing: { messages } } });
  const [paid, refunded] = [1, 2].map((value) => ({ payload: { const: value } }));
  const { run } = project(t, {
    'old/api.json': api({ paid }),
    'new/billing.json': api({ paid, refunded }),
    'replaced/billing.json': api({ refunded }),
  });
  for (const folder of ['new', 'replaced']) {
    const reported = outcomes(run(`compat old ${folder} --json`));
    assert.equal(reported['billing.json#refunded'], 'added consumers-first', folder);
  }
});
