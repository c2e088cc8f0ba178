// The package as users get it: packed, installed outside the checkout, and bundled.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, delimiter, join } from 'node:path';
import { after, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { runInNewContext } from 'node:vm';
import { brotliDecompressSync, gzipSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import webpack from 'webpack';
import { root } from '../../scripts/shell.mjs';
import { emptyProject, npm, projectWithTarball } from '../support/tarball.mjs';

const JOB_ID = 'digest-2026-08-10-customer-0042';
const EXAMPLE = `decodeForConsume(encodeForPublish({ schema_version: 1, job_id: '${JOB_ID}', customer_id: 'customer_0042', digest_ref: 'digest_91af' })).job_id`;
const IMPORT = "import { decodeForConsume, encodeForPublish } from 'queue-contract';";
const SERVICE_PARTS = ['compat', 'consumer', 'producer', 'postgres', 'store', 'testing'];
const REQUIRE = "const { decodeForConsume, encodeForPublish } = require('queue-contract');";

const { folder: project, tarball } = projectWithTarball();
const folders = [project];
const scratch = () => folders[folders.push(emptyProject()) - 1];
after(() => {
  for (const folder of folders) rmSync(folder, { recursive: true });
});

const node = (cwd, ...args) =>
  execFileSync(process.execPath, args, { cwd, encoding: 'utf8' }).trim();
const tool = (path, ...args) => node(project, join(root, 'node_modules', path), ...args);
const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));

function write(file, code, folder = project) {
  writeFileSync(join(folder, file), code);
  return file;
}

test("it installs only itself and the command's libraries, and has no install script", () => {
  const installed = readdirSync(join(project, 'node_modules')).filter((name) => name[0] !== '.');
  assert.deepEqual(installed, ['@hono', 'hono', 'queue-contract', 'yaml']);
  // npm runs any of these when it installs from git.
  const hooks = ['preinstall', 'install', 'postinstall', 'prepare', 'prepack', 'build'];
  assert.deepEqual(
    hooks.filter((hook) => hook in manifest.scripts),
    [],
  );
});

for (const [way, file, header] of [
  ['import', 'app.mjs', IMPORT],
  ['require', 'app.cjs', REQUIRE],
]) {
  const app = write(file, `${header}\nconsole.log(${EXAMPLE});`);
  test(`by ${way}`, () => assert.equal(node(project, app), JOB_ID));

  for (const [format, bundle] of Object.entries({ esm: 'bundle.mjs', cjs: 'bundle.cjs' })) {
    test(`by ${way}, bundled by esbuild as ${format}, with no node_modules`, () => {
      const folder = scratch();
      const [entryPoints, outfile] = [[join(project, app)], join(folder, bundle)];
      buildSync({ entryPoints, outfile, format, bundle: true, minify: true, platform: 'node' });
      assert.equal(node(folder, bundle), JOB_ID);
    });
  }

  test(`by ${way}, bundled for a browser by esbuild and by webpack`, async () => {
    const [entry, path] = [join(project, app), scratch()];
    buildSync({ entryPoints: [entry], outfile: join(path, 'esbuild.js'), bundle: true });
    const output = { path, filename: 'webpack.js' };
    await promisify(webpack)({ mode: 'none', target: 'web', entry, output });
    for (const bundle of ['esbuild.js', 'webpack.js']) {
      const printed = [];
      const page = { atob, TextDecoder, TextEncoder, console: { log: (it) => printed.push(it) } };
      runInNewContext(readFileSync(join(path, bundle), 'utf8'), page);
      assert.deepEqual(printed, [JOB_ID], bundle);
    }
  });
}

test('webpack bundles what a service imports without a warning, and the bundle runs alone', async () => {
  const imports = SERVICE_PARTS.map((part) => `import * as ${part} from 'queue-contract/${part}';`);
  const code = `${IMPORT} ${imports.join(' ')} globalThis.kept = [${SERVICE_PARTS}]; console.log(${EXAMPLE});`;
  const output = { path: scratch(), filename: 'bundle.cjs' };
  const entry = `./${write('service.mjs', code)}`;
  const settings = { mode: 'none', target: 'node', context: project, entry, output };
  const { compilation } = await promisify(webpack)(settings);
  assert.deepEqual([...compilation.errors, ...compilation.warnings].map(String), []);
  assert.equal(node(output.path, output.filename), JOB_ID);
});

test('in a worker thread', () => {
  const code = `${IMPORT}
    import { isMainThread, parentPort, Worker } from 'node:worker_threads';
    if (isMainThread) new Worker(new URL(import.meta.url)).on('message', console.log);
    else parentPort.postMessage(${EXAMPLE});`;
  assert.equal(node(project, write('threads.mjs', code)), JOB_ID);
});

test('under Jest', () => {
  const code = `${REQUIRE}
    const { InvalidMessageError, userReminder } = require('queue-contract');
    test('the example', () => expect(${EXAMPLE}).toBe('${JOB_ID}'));
    test("results are this realm's", () => {
      const reminder = { reminder_id: 'r', user_id: 'u', template_id: 't', event_id: 'e', attachment_ids: ['a'] };
      for (let count = 0; count < 50; count++) {
        expect(decodeForConsume(encodeForPublish(reminder, userReminder), userReminder)).toStrictEqual(reminder);
      }
    });
    test('a YAML file', () => require('queue-contract/files').loadContract('${write('own.yaml', 'type: object')}'));
    test('errors', () => expect(() => decodeForConsume(new TextEncoder().encode('{'))).toThrow(InvalidMessageError));`;
  write('app.test.js', code);
  const cache = `--cacheDirectory=${scratch()}`;
  assert.equal(JSON.parse(tool('jest/bin/jest.js', '--json', cache)).numPassedTests, 4);
});

test('the types of a part that needs no broker compile without any peer', () => {
  const parts = [...SERVICE_PARTS, 'console', 'files', 'kafka', 'redis'];
  const file = write('parts.mts', parts.map((part) => `import 'queue-contract/${part}';`).join(''));
  const types = ['--typeRoots', join(root, 'node_modules/@types'), '--types', 'node'];
  const settings = ['--strict', '--noEmit', '--target', 'es2022', '--module', 'nodenext'];
  assert.equal(tool('typescript/bin/tsc', ...settings, ...types, file), '');
});

test('the first decode loads three files of code, and not the inlined module', () => {
  const code = `${REQUIRE} ${EXAMPLE}; console.log(JSON.stringify(Object.keys(require.cache)))`;
  const loaded = JSON.parse(node(project, '--eval', code)).map((file) => basename(file));
  const inlined = process.getBuiltinModule ? [] : ['core-brotli.json'];
  assert.deepEqual(loaded, ['index.js', 'boundary.js', 'core.cjs', ...inlined]);
});

test('it runs where only the files that it requires were deployed', () => {
  const folder = scratch();
  cpSync(project, folder, { recursive: true, filter: (path) => !path.endsWith('.wasm') });
  assert.equal(node(folder, 'app.cjs'), JOB_ID);
});

test('a bundled service is at most 380 KB gzipped, and has no built-in contract that it does not use', () => {
  const contents = `import * as qc from 'queue-contract';
    const contract = qc.defineContract({ name: 'own', schema: true });
    qc.decodeForConsume(qc.encodeForPublish(1, contract), contract);`;
  const stdin = { contents, resolveDir: project };
  const options = { bundle: true, minify: true, platform: 'node', write: false };
  const [{ text }] = buildSync({ stdin, ...options }).outputFiles;
  const { length } = gzipSync(text);
  assert.ok(length <= 380_000, `${length} bytes`);
  assert.ok(!text.includes('reminder_id'));
});

test('the core is at most 900 KB, and all its copies are the same', () => {
  const read = (file) => readFileSync(join(project, 'node_modules/queue-contract/pkg/wasm', file));
  const binary = read('core.wasm');
  assert.ok(binary.length <= 900_000, `${binary.length} bytes`);
  const inlined = (file) => Buffer.from(JSON.parse(read(file)), 'base64');
  assert.ok(binary.equals(inlined('core-bytes.json')));
  assert.ok(binary.equals(brotliDecompressSync(inlined('core-brotli.json'))));
});

test('what a service imports loads without any other package', () => {
  const folder = scratch();
  const installed = 'node_modules/queue-contract';
  cpSync(join(project, installed), join(folder, installed), { recursive: true });
  for (const part of SERVICE_PARTS) {
    const name = `'queue-contract/${part}'`;
    const code = `import(${name}).then((esm) => console.log(Object.keys(esm).sort().join() === Object.keys(require(${name})).sort().join()))`;
    assert.equal(node(folder, '--eval', code), 'true', part);
  }
});

test('the command runs without a peer', () => {
  const exported = npm(
    ['exec', '--offline', '--', 'queue-contract', 'export', 'weeklyDigest'],
    project,
  );
  assert.equal(JSON.parse(exported).name, 'weeklyDigest');
});

test('from a git URL, with no Rust on the PATH', () => {
  const [repository, folder] = [scratch(), scratch()];
  for (const path of ['package.json', 'package-lock.json', 'Cargo.toml', 'src', 'js', 'pkg']) {
    cpSync(join(root, path), join(repository, path), { recursive: true });
  }
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
  for (const args of [['init'], ['add', '.'], ['commit', '--no-gpg-sign', '--message=Test']]) {
    execFileSync('git', [...identity, ...args], { cwd: repository, stdio: 'pipe' });
  }
  // Rust may share a folder with Node, so it is also shadowed by programs that fail.
  const shadows = scratch();
  for (const name of ['cargo', 'rustc', 'wasm-pack']) {
    writeFileSync(join(shadows, name), '#!/bin/sh\nexit 127\n', { mode: 0o755 });
  }
  const others = process.env.PATH.split(delimiter).filter(
    (bin) =>
      !existsSync(join(bin, 'cargo')) ||
      existsSync(join(bin, 'npm')) ||
      existsSync(join(bin, 'git')),
  );
  const env = { ...process.env, PATH: [shadows, ...others].join(delimiter) };
  npm(['install', '--no-audit', '--no-fund', `git+${pathToFileURL(repository)}`], folder, env);
  assert.equal(
    node(folder, write('app.mjs', `${IMPORT}\nconsole.log(${EXAMPLE});`, folder)),
    JOB_ID,
  );
});

test('publint finds nothing', () => {
  assert.match(tool('publint/src/cli.js', 'run', tarball, '--strict'), /All good/);
});

test('Are The Types Wrong finds nothing', () => {
  assert.match(tool('@arethetypeswrong/cli/dist/index.js', tarball), /No problems found/);
});
