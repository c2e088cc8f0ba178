import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { decodeForConsume, tryEncodeForPublish } from 'queue-contract';
import { loadCatalog } from 'queue-contract/files';
import { root } from '../../scripts/shell.mjs';
import { project } from '../support/command-line.mjs';

const UNION = {
  'package.json': { type: 'module' },
  'tsconfig.json': `{ // As editors write it.
    "compilerOptions": { "strict": true, "module": "nodenext", "skipLibCheck": true, "noEmit": true,
      "paths": { "#src/*": ["./src/*"] }, }, "include": ["src"] }`,
  'src/names.ts': `
    export enum JobName { Scan = 'scan', Rescan = 'rescan', Mail = 'mail', Clean = 'clean', Sweep = 'sweep', Tree = 'tree' }
    export interface Entity { id: string }
    export interface Row { id: string; checksum: Uint8Array; save: () => void }`,
  'src/jobs.ts': `
    import type { Entity, JobName, Row } from '#src/names.js';
    interface Folder { name: string; folders: Folder[] }
    type Mail = { kind: 'welcome'; at: Date; note: string | null } | { kind: 'bill'; cents: bigint };
    export type Jobs =
      | { name: JobName.Scan | JobName.Rescan; data: Entity & { meta?: Record<string, unknown>; extra?: object; any?: unknown } }
      | { name: JobName.Mail; data: Mail }
      | { name: JobName.Clean }
      | { name: JobName.Sweep; data?: Pick<Row, 'id'> }
      | { name: JobName.Tree; data: Folder };`,
};

test('a union of { name, data } gives a contract for each name, which means what its type says', async (t) => {
  const { cwd, run } = project(t, UNION);
  assert.equal(run('schemas src/jobs.ts#Jobs --out jobs.json').stderr, '');
  const catalog = await loadCatalog(join(cwd, 'jobs.json'));
  assert.deepEqual([...catalog.types].sort(), ['clean', 'mail', 'rescan', 'scan', 'sweep', 'tree']);
  const leaf = { name: 'b', folders: [] };
  for (const [type, value] of [
    ['scan', { id: '1', meta: { any: { thing: 1 } }, extra: { a: { b: 1 } }, any: { a: 1 } }],
    ['rescan', { id: '1' }],
    ['mail', { kind: 'welcome', at: new Date(0), note: null }],
    ['mail', { kind: 'bill', cents: 2n ** 70n }],
    ['clean', {}],
    ['sweep', {}],
    ['sweep', { id: '1' }],
    ['tree', { name: 'a', folders: [leaf] }],
  ]) {
    const { value: body, error } = tryEncodeForPublish(value, catalog.contracts[type]);
    assert.ifError(error);
    assert.deepEqual(decodeForConsume(body, catalog.contracts[type]), value);
  }
  for (const [type, value, path] of [
    ['scan', { id: 1 }, '/id'],
    ['scan', { id: '1', passwordHash: 'x' }, '/passwordHash'],
    ['mail', { kind: 'bill', cents: 1n, passwordHash: 'x' }, '/passwordHash'],
    ['tree', { name: 'a', folders: [{ ...leaf, name: 1 }] }, '/folders/0/name'],
  ]) {
    assert.equal(tryEncodeForPublish(value, catalog.contracts[type]).error?.issues[0].path, path);
  }
  assert.deepEqual(decodeForConsume('{"id":"1","later":1}', catalog.contracts.scan), {
    id: '1',
    later: 1,
  });
});

test('the module is typed by the original type, and --check fails once that has changed', (t) => {
  const { cwd, run, write } = project(t, UNION);
  const schemas = (flag = '') =>
    run(`schemas src/jobs.ts#Jobs --out src/out/contracts.ts ${flag}`).status;
  write({
    'src/out/use.ts': `
      import { decodeForConsume } from 'queue-contract';
      import { JobName } from '../names.js';
      import { catalog } from './contracts.js';
      export const id: number = decodeForConsume('', catalog.contracts[JobName.Scan]).id;`,
  });
  assert.deepEqual([schemas('--check'), schemas(), schemas('--check')], [1, 0, 0]);
  const tsc = [join(root, 'node_modules/typescript/bin/tsc'), '-p', '.'];
  assert.match(
    spawnSync(process.execPath, tsc, { cwd, encoding: 'utf8' }).stdout,
    /^src\/out\/use.ts\S+ error TS2322: Type 'string' is not assignable to type 'number'.\n$/,
  );

  const written = readFileSync(join(cwd, 'src/out/contracts.ts'), 'utf8');
  const formatted = written
    .replace(/"(\w+)":/g, '$1:')
    .replaceAll('"', "'")
    .replaceAll('\n', '\r\n');
  write({
    'src/out/contracts.ts': `\ufeff${formatted}`,
    'src/jobs.ts': `// A comment.\n${UNION['src/jobs.ts']}`,
  });
  assert.equal(schemas('--check'), 0);
  write({ 'src/names.ts': UNION['src/names.ts'].replace('id: string', 'id?: string') });
  assert.equal(schemas('--check'), 1);
});

test('a tsconfig that only refers to others is followed to the one that has the file', (t) => {
  const { run } = project(t, {
    ...UNION,
    'tsconfig.json': { files: [], references: [{ path: './none' }, { path: './app.json' }] },
    'none/tsconfig.json': { files: [] },
    'app.json': UNION['tsconfig.json'],
  });
  assert.equal(run('schemas src/jobs.ts#Jobs --out jobs.json').stderr, '');
});

test('--out replaces neither the input, nor code that someone wrote by hand', (t) => {
  const files = {
    'jobs.ts': 'export type Jobs = { a: {} }',
    'own.ts': 'export const mine = 1;',
    'a.json': '{ "name": "a", "schema": {} }',
    'b#2.json': '{ "name": "b", "schema": {} }',
  };
  const { cwd, run } = project(t, files);
  for (const line of [
    'export b#2.json --out b#2.json',
    'schemas jobs.ts#Jobs --out ./jobs.ts',
    'schemas jobs.ts#Jobs --out own.ts',
    'types a.json --out own.ts',
    'types a.json --out a.json',
    'export a.json --out ./a.json',
  ]) {
    const { status, stderr } = run(line);
    assert.deepEqual([status, /is not replaced/.test(stderr)], [2, true], line);
  }
  for (const name in files) assert.equal(readFileSync(join(cwd, name), 'utf8'), files[name]);
  for (const line of ['schemas jobs.ts#Jobs --out new.ts', 'export a.json --out new.json']) {
    assert.deepEqual([run(line).status, run(line).status], [0, 0], line);
  }
});

test('a map may be declared in parts, and may have a type called name', async (t) => {
  const { cwd, run } = project(t, {
    'jobs.ts': `
      export interface Jobs { name: { first: string }; tick: void }
      export interface Jobs { 'a/b': number[]; nothing: undefined }`,
  });
  assert.equal(run('schemas jobs.ts#Jobs --out jobs.json').stderr, '');
  const { types, contracts } = await loadCatalog(join(cwd, 'jobs.json'));
  assert.deepEqual(types, ['a/b', 'name', 'nothing', 'tick']);
  assert.deepEqual(
    [[1], { first: 'a' }, {}, {}].map(
      (value, at) => tryEncodeForPublish(value, contracts[types[at]]).ok,
    ),
    [true, true, true, true],
  );
});

const [at, mail] = [new Date(0), 'a@example.com'];
/** A payload's type, the values that have it, and those that do not. */
const RESOLVED = {
  narrowed: ["(Item & { name: 'a' })['data']", [{ id: 'x' }], [{}, { n: 1 }]],
  returned: ['ReturnType<typeof make>', [{ id: 'a', at }], [{ id: 'a' }]],
  parameter: ['Parameters<typeof make>[0]', ['a'], [1]],
  inferred: ['z.infer<typeof schema>', [{ at, cents: 1n }], [{ at }]],
  widened: ['typeof defaults', [{ retries: 5 }], [{ retries: '5' }]],
  required: ['Required<{ at?: NonNullable<Date | null> }>', [{ at }], [{}, { at: null }]],
  merged: ['Merged', [{ a: 'a', b: 1 }], [{ a: 'a' }]],
  json: ['{ any: Json }', [{ any: { a: [{ b: null }] } }], [{ other: 1 }]],
  map: ['Record<number, { at: Date }>', [{ 42: { at } }], [{ 42: {} }, { 42: { at, x: 1 } }]],
  open: ['{ id: string } & Record<string, unknown>', [{ id: 'a', b: { c: 1 } }], [{ b: 1 }]],
  either: ['{ id: string } | { id: string; n: number }', [{ id: 'a', n: 1 }], [{ id: 'a', m: 1 }]],
  tuple: ['[Date, string?, ...number[]]', [[at], [at, 'a', 1]], [[], [at, 'a', 'b']]],
  // biome-ignore lint/suspicious/noTemplateCurlyInString: it is TypeScript source.
  branded: ["{ id: `usr.${string}` & { brand: 'id' } }", [{ id: 'usr.1' }], [{ id: 'usr_1' }]],
  instance: ['Dto', [{ id: 'a' }], [{}]],
  tagged: ['Tagged', [{ n: 1, to: null, cc: [] }], [{ n: 0 }, { to: 'a' }, { cc: ['a'] }]],
  subtype: [
    'Merged | (Merged & { at: Date })',
    [
      { a: 'a', b: 1, at },
      { a: 'a', b: 1 },
    ],
    [],
  ],
  later: ['{ id: string } | { id: string; on?: Date }', [{ id: 'a', on: at }], []],
  weak: ['{ email?: string } | { phone: string; at: Date }', [{ phone: 'a', at }], []],
  generic: [
    '{ a?: Array<Address>; b?: Record<string, Address>; c?: Addresses; d?: Patch }',
    [{ a: [mail], b: { x: mail }, c: [mail], d: { n: 1 } }],
    [{ a: ['a'] }, { b: { x: 'a' } }, { c: ['a'] }, { c: [] }, { d: {} }],
  ],
  mapped: ["{ [Key in 'a']: Pair }", [{ a: { x: 1, y: 1 } }], []],
  nested: ['{ all: Lists }', [{ all: [[], [[]]] }], [{ all: [1] }]],
  cyclic: ['User', [{ posts: [{ by: { posts: [] } }] }], [{ posts: [{ by: {} }] }]],
};

test('a payload means what the compiler makes of its type, however that is written', async (t) => {
  const { cwd, run } = project(t, {
    'jobs.ts': `
      import { z } from ${JSON.stringify(join(root, 'node_modules/zod/index.js'))};
      type Item = { name: 'a'; data: { id: string } } | { name: 'b'; data: { n: number } };
      type Json = string | number | null | Json[] | { [Key in string]?: Json };
      const make = (id: string) => ({ id, at: new Date() });
      const [schema, defaults] = [z.object({ at: z.date(), cents: z.bigint() }), { retries: 3 }];
      interface Merged { a: string }
      interface Merged { b: number }
      class Dto { id = ''; #secret = 1; get label() { return this.id } describe() {} }
      /** @format email */
      type Address = string;
      /** @minItems 1 */
      type Addresses = Address[];
      /** @minProperties 2 */
      type Pair = Record<string, number>;
      type Lists = Lists[];
      /** @minProperties 1 */
      interface Patch { n?: number }
      interface Tagged {
        /** @minimum 1 */
        n?: number; to?: Address | null; cc?: Address[] }
      interface User { posts: Post[] }
      interface Post { by: User }
      interface Payloads { ${Object.entries(RESOLVED).map(([name, [type]]) => `${name}: ${type}`)} }
      export type Jobs = { [Name in keyof Payloads]: { name: Name; data: Payloads[Name] } }[keyof Payloads];`,
  });
  assert.equal(run('schemas jobs.ts#Jobs --out jobs.json').stderr, '');
  const { contracts } = await loadCatalog(join(cwd, 'jobs.json'));
  for (const [name, [, valid, invalid]] of Object.entries(RESOLVED)) {
    for (const value of valid) {
      const { value: body, error } = tryEncodeForPublish(value, contracts[name]);
      assert.ifError(error);
      assert.deepEqual(decodeForConsume(body, contracts[name]), value, name);
    }
    for (const value of invalid)
      assert.equal(tryEncodeForPublish(value, contracts[name]).ok, false, name);
  }
});

for (const [code, said] of [
  ['export type Jobs = { a: {\n done(): void } }', /jobs.ts:2: a message cannot hold a function/],
  [
    "import type { A } from './gone.js';\ninterface B extends A {}\nexport type Jobs = { a: B }",
    /jobs.ts:2: the type A cannot be found/,
  ],
  [
    'export type Jobs = { name: "a"; payload: object } | { name: "b"; payload: object }',
    /must be a map of job types/,
  ],
  ['type A<T> = { next?: A<T[]> };\nexport type Jobs = { a: A<1> }', /nested over 200 deep/],
  ['export type Jobs = { a: {\n ids: Set<string> } }', /jobs.ts:2: a message cannot hold a Set/],
  [
    'export type Jobs = { a: {\n done: () => void } }',
    /jobs.ts:2: a message cannot hold a function/,
  ],
  [
    "import type { A } from './gone.js';\nexport type Jobs = { a: A }",
    /jobs.ts:2: the type A cannot be found/,
  ],
  [
    'export type Jobs = { name: string; data: object } | { name: "a" }',
    /must be a map of job types/,
  ],
  ['export type Jobs = { name: string; data: object }', /must be a map of job types/],
  ...['(typeof A)[number]', 'ReturnType<typeof A>', 'typeof own', "typeof own['to']"].map(
    (type) => [
      `import { A } from './gone.js';\nconst own = { to: [A] };\nexport type Jobs = { a: { b: ${type} } }`,
      /jobs.ts:[23]: A cannot be found.*--tsconfig/,
    ],
  ),
  ["type A = { id: string };\nexport type Jobs = { a: A['idd'] }", /jobs.ts:2: .* cannot be found/],
  ['export type Jobs = { a: {\n cause: TypeError } }', /jobs.ts:2: .* cannot hold a TypeError/],
  [
    'class Money { cents = 0; toJSON() { return "" } }\nexport type Jobs = { a: { sum: Money } }',
    /jobs.ts:2: a message cannot hold a Money/,
  ],
  ['type Jobs = { a: {} }', /exports no type Jobs/],
  ['export type Jobs = { a: ', /jobs.ts:1: Type expected/],
]) {
  test(`it says what is wrong with: ${code.replace(/\n/g, '')}`, (t) => {
    const { status, stderr } = project(t, { 'jobs.ts': code }).run('schemas jobs.ts#Jobs');
    assert.equal(status, 2);
    assert.match(stderr, said);
  });
}
