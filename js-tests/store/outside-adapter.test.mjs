// A store written outside the package: the memory adapter's source, with the public entry point
// in place of our own files, in a project that has installed the packed package.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { conformanceTests } from 'queue-contract/store';
import { root } from '../../scripts/shell.mjs';
import { linkDependencies, projectWithTarball } from '../support/tarball.mjs';
import { openMemory } from './setup.mjs';

const { folder } = projectWithTarball();
after(() => rmSync(folder, { recursive: true }));
linkDependencies(folder, ['@types']);

const write = (file, text) => writeFileSync(join(folder, file), text);
// Under this variable, a test runner would report to this one and print nothing.
const { NODE_TEST_CONTEXT, ...env } = process.env;
const node = (...args) => spawnSync(process.execPath, args, { cwd: folder, env, encoding: 'utf8' });
const tool = (path, ...args) => node(join(root, 'node_modules', path), ...args);

const memory = join(root, 'js/adapters/stores/memory');
for (const file of readdirSync(memory)) {
  const source = readFileSync(join(memory, file), 'utf8')
    .replace(/^import .*\/options\.js';$|^export function memoryStore\([\s\S]*?^\}$/gm, '')
    .replace(/'\.\.\/.*'/g, "'queue-contract/store'");
  write(file, source);
}
write(
  'open.ts',
  `import { createStore, type StoreUnderTest } from 'queue-contract/store';
  import { memoryAdapter } from './store.js';
  import { Tables } from './tables.js';

  const spelled = (_: string, value: any) =>
    value?.type === 'Buffer' ? Buffer.from(value.data).toString() : value instanceof Map ? [...value] : value;

  export function open(): StoreUnderTest {
    let aheadMs = 0;
    const tables = new Tables(() => Date.now() + aheadMs);
    const { jobs, steps, letters, contents, payloads, offloads } = tables;
    return {
      store: createStore(memoryAdapter(tables)),
      age: (ms) => (aheadMs += ms),
      dump: () =>
        [...jobs.values(), ...steps.values(), ...letters.values(), ...contents.values(), ...payloads.values(), ...offloads.values(), ...tables.trail]
          .map((record) => JSON.stringify(record, spelled)),
    };
  }`,
);
const compilerOptions = { module: 'nodenext', target: 'es2022', strict: true, types: ['node'] };
write('tsconfig.json', JSON.stringify({ compilerOptions }));
const compiled = tool('typescript/bin/tsc');

test('it compiles with the exports alone', () => {
  assert.deepEqual([compiled.stdout, compiled.status], ['', 0]);
});

test('it passes the whole suite under Jest', () => {
  write(
    'store.test.js',
    `const { conformanceTests } = require('queue-contract/store');
    for (const { name, run } of conformanceTests(require('./open.js').open)) test(name, run, 120_000);`,
  );
  const cache = `--cacheDirectory=${join(folder, 'cache')}`;
  const { stdout, stderr } = tool('jest/bin/jest.js', '--json', '--transform={}', cache);
  assert.equal(JSON.parse(stdout).numPassedTests, conformanceTests(openMemory).length, stderr);
});

test('importing the entry point loads no test, and no consumer', () => {
  const code = `require('queue-contract/store'); console.log(Object.keys(require.cache).join('\\n'))`;
  assert.deepEqual(node('--eval', code).stdout.match(/(conformance|consumer)[/\\].*/g), [
    join('conformance', 'load.cjs'),
  ]);
});

/** Each changes one line of the compiled adapter, and names a test that must then fail. */
const FAULTS = {
  'has no fencing': [
    'tables.js',
    'if (!this.#isCurrent(change))',
    'if (false)',
    'a job in other hands',
  ],
  'ignores a time to come': [
    'tables.js',
    '(job.after, now)',
    '(job.after, 0)',
    'a job in other hands',
  ],
  'keeps steps after an erasure': [
    'tables.js',
    'this.steps.delete(key);',
    ';',
    'erasure leaves nothing',
  ],
  'hides its payloads from the dump': [
    'open.js',
    '...payloads.values(),',
    '',
    'erasure leaves nothing',
  ],
};
for (const [fault, [file, right, wrong, failing]] of Object.entries(FAULTS)) {
  test(`a store that ${fault} fails under node:test`, (t) => {
    write(
      'check.mjs',
      `import { test } from 'node:test';
      import { conformanceTests } from 'queue-contract/store';
      import { open } from './open.js';
      for (const { name, run } of conformanceTests(open)) if (name.includes('${failing}')) test(name, run);`,
    );
    const check = () => node('--test-reporter=tap', 'check.mjs').stdout;
    assert.match(check(), /^# pass 1\n# fail 0$/m);
    const sound = readFileSync(join(folder, file), 'utf8');
    t.after(() => write(file, sound));
    write(file, sound.replace(right, wrong));
    assert.match(check(), /AssertionError[\s\S]*^# pass 0\n# fail 1$/m);
  });
}

test('a store that never answers fails at the deadline, and is closed', async (t) => {
  const tested = { ...openMemory(), close: t.mock.fn() };
  tested.store['~records'].claim = () => new Promise(() => {});
  const [{ run }] = conformanceTests(() => tested, { timeoutMs: 20 });
  await assert.rejects(run(), /did not finish within 20 ms/);
  assert.equal(tested.close.mock.callCount(), 1);
});

test('a mistake in the call is named', async () => {
  assert.throws(() => conformanceTests(openMemory()), /needs a function/);
  assert.throws(() => conformanceTests(openMemory, { timeout: 1 }), /no option 'timeout'/);
  const first = (open) => conformanceTests(open)[0].run();
  await assert.rejects(
    first(() => openMemory().store),
    /must give \{ store, age, dump \}/,
  );
  await assert.rejects(
    first(() => ({ ...openMemory(), dump: [] })),
    /dump must be a function/,
  );
});
