// Brings pkg/ and the Go module's core up to date with the sources.
// With --check it only says whether that is needed.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { buildJs } from './build-js.mjs';
import { buildGoCore, buildWasm, GO_CORE } from './build-wasm.mjs';
import { installDependencies } from './dependencies.mjs';
import { filesUnder } from './files.mjs';
import { root } from './shell.mjs';

const STAMPS = join(root, 'pkg/build.json');

const under = (folder) =>
  existsSync(join(root, folder))
    ? filesUnder(join(root, folder)).map((file) => `${folder}/${file}`)
    : [];

const wasm = (name, isSource) => ({
  sources: () => [
    'Cargo.toml',
    'Cargo.lock',
    'scripts/build-wasm.mjs',
    ...under('src').filter(isSource),
  ],
  outputs: () => under('pkg/wasm').filter((file) => file.startsWith(`pkg/wasm/${name}`)),
  build: () => buildWasm(name),
});

const PARTS = {
  core: wasm('core', (file) => !/^src\/(compat|host)\//.test(file)),
  compat: wasm('compat', (file) => !/^src\/(wasm|host)\//.test(file)),
  go: {
    sources: () => [
      ...['Cargo.toml', 'scripts/build-wasm.mjs'],
      ...['Cargo.toml', 'Cargo.lock'].map((file) => `bindings/go/core/${file}`),
      ...under('bindings/go/core/src'),
      ...under('src').filter((file) => !/^src\/(compat|wasm)\//.test(file)),
    ],
    outputs: () => [GO_CORE].filter((file) => existsSync(join(root, file))),
    build: buildGoCore,
  },
  js: {
    sources: () => [
      'tsconfig.json',
      'scripts/build-js.mjs',
      'scripts/bundle-js.mjs',
      ...under('js'),
    ],
    outputs: () => [...under('pkg/esm'), ...under('pkg/cjs')],
    build() {
      installDependencies();
      return buildJs();
    },
  },
};

function digest(files) {
  const hash = createHash('sha256');
  for (const file of files) hash.update(`${file}\0`).update(readFileSync(join(root, file)));
  return hash.digest('hex');
}

const readStamps = () => (existsSync(STAMPS) ? JSON.parse(readFileSync(STAMPS, 'utf8')) : {});

const { values, positionals } = parseArgs({
  options: { check: { type: 'boolean' } },
  allowPositionals: true,
});

for (const name of positionals.length > 0 ? positionals : Object.keys(PARTS)) {
  const part = PARTS[name];
  const sources = digest(part.sources());
  const stamp = readStamps()[name];
  if (stamp?.sources === sources && stamp.outputs === digest(part.outputs())) continue;
  if (values.check) {
    console.error(`The build of "${name}" was not made from these sources. Run "npm run compile".`);
    process.exitCode = 1;
    continue;
  }
  await part.build();
  const stamps = { ...readStamps(), [name]: { sources, outputs: digest(part.outputs()) } };
  writeFileSync(STAMPS, `${JSON.stringify(stamps, null, 2)}\n`);
}
