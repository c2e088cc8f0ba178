// Builds a WebAssembly module into pkg/wasm: its bytes, and its glue as a factory of instances.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { brotliCompressSync } from 'node:zlib';
import { root, run } from './shell.mjs';
import { WASM_TARGET, wasmEnvironment } from './toolchain.mjs';

const CARGO_FEATURES = { core: [], compat: ['--features', 'compat'] };
const SIMD = '-Ctarget-feature=+simd128';
// Each value's kind is matched on, and V8 does that 5 to 10% faster without jump tables.
// The loops that gain from SIMD are written with it, and the compiler's own would only add size.
const FOR_V8 = [SIMD, '-Cjump-tables=no', '-Cno-vectorize-loops'];
// The code that runs for each message asks for its own inlining, and the rest gains only size by it.
const FOR_SIZE = ['-Cllvm-args=-inline-threshold=50', '-Cllvm-args=-unroll-runtime=false'];
const RUSTFLAGS = [...FOR_V8, ...FOR_SIZE];
// Left alone, wasm-opt joins each function to its only caller. V8 compiles a function whole when it is
// first called, and such giants cost megabytes then, and stack in each level of recursion.
const WASM_OPT = ['--one-caller-inline-max-function-size', '40', '-O3'];
// Instances of one generic function then lie side by side, where gzip finds what they share.
const FOR_GZIP = ['--reorder-functions-by-name'];
const WASM_FEATURES = [
  'simd',
  'bulk-memory',
  'nontrapping-float-to-int',
  'sign-ext',
  'reference-types',
  'multivalue',
].map((feature) => `--enable-${feature}`);

const DEFAULTS = readFileSync(join(root, 'src/contract/defaults.json'), 'utf8').trim();

export function buildWasm(name) {
  const env = wasmEnvironment();
  run('cargo', ['fetch', '--locked'], { env });
  env.CARGO_ENCODED_RUSTFLAGS = [...RUSTFLAGS, ...remappedPaths()].join('\x1f');
  const staging = join(root, 'target/wasm-pack', name);
  const output = ['--target', 'no-modules', '--no-pack', '--out-dir', staging, '--out-name', name];
  const cargo = ['--locked', ...CARGO_FEATURES[name]];
  run('wasm-pack', ['build', '--mode', 'no-install', ...output, '--', ...cargo], { env });
  const optimized = join(staging, 'optimized.wasm');
  const linked = join(staging, `${name}_bg.wasm`);
  run('wasm-opt', [...WASM_OPT, ...FOR_GZIP, ...WASM_FEATURES, linked, '-o', optimized], { env });

  const generated = (extension) => readFileSync(join(staging, `${name}.${extension}`), 'utf8');
  writeModule(name, readFileSync(optimized), generated('js'), generated('d.ts'));
}

export const GO_CORE = 'bindings/go/core.wasm';

/** The module that the Go package embeds. It has plain exports, and so needs no glue. */
export function buildGoCore() {
  const env = wasmEnvironment();
  const manifest = ['--locked', '--manifest-path', 'bindings/go/core/Cargo.toml'];
  run('cargo', ['fetch', ...manifest], { env });
  env.CARGO_ENCODED_RUSTFLAGS = [SIMD, ...remappedPaths()].join('\x1f');
  const target = ['--release', '--target', WASM_TARGET, '--target-dir', 'target/go'];
  run('cargo', ['build', ...manifest, ...target], { env });
  const linked = `target/go/${WASM_TARGET}/release/go_core.wasm`;
  // A dependency links wasm-bindgen, whose own exports would keep imports that Go cannot supply.
  const all = WebAssembly.Module.exports(new WebAssembly.Module(readFileSync(join(root, linked))));
  const ours = all.filter(({ name }) => !name.startsWith('__'));
  const [roots, pruned] = ['roots.json', 'pruned.wasm'].map((it) => join(root, 'target/go', it));
  writeFileSync(
    roots,
    JSON.stringify(ours.map(({ name }) => ({ name, export: name, root: true }))),
  );
  const prune = [...WASM_FEATURES, linked, '--graph-file', roots, '-o', pruned];
  run('wasm-metadce', prune, { env, stdio: ['ignore', 'ignore', 'inherit'] });
  run('wasm-opt', [...WASM_OPT, ...WASM_FEATURES, pruned, '-o', GO_CORE], { env });
}

function writeModule(name, bytes, glue, types) {
  mkdirSync(join(root, 'pkg/wasm'), { recursive: true });
  const write = (file, content) => writeFileSync(join(root, 'pkg/wasm', file), content);
  // As JSON, because V8 reads so long a string from it in a third of the time it needs for code.
  const inline = (file, content) => write(file, `"${content.toString('base64')}"\n`);
  inline(`${name}-brotli.json`, brotliCompressSync(bytes));
  write(`${name}.cjs`, nodeLoader(name, glue, bytes.length));
  write(`${name}.d.cts`, declarations(types));
  if (name !== 'core') return;
  write('core.wasm', bytes);
  write('core.workerd.js', workerdLoader(glue));
  inline('core-bytes.json', bytes);
  write('core.browser.cjs', browserLoader(glue));
  // The CommonJS build names core.cjs by its path, so no condition can redirect it.
  const manifest = { type: 'module', browser: { './core.cjs': './core.browser.cjs' } };
  write('package.json', `${JSON.stringify(manifest)}\n`);
}

/** Rust puts source paths into panic locations, and the module must hold none of the builder's. */
function remappedPaths() {
  const sources = join(process.env.CARGO_HOME ?? join(homedir(), '.cargo'), 'registry/src');
  const registries = readdirSync(sources).map((registry) => `${join(sources, registry)}=crates`);
  return [`${root}=`, ...registries].map((mapping) => `--remap-path-prefix=${mapping}`);
}

/** The glue holds its instance in variables, so a fresh instance needs a fresh copy of them. */
const factory = (glue, module) => `function instantiate() {
${glue}
return { api: wasm_bindgen, raw: wasm_bindgen.initSync({ module: ${module} }) };
}`;

const commonJsLoader = (glue, definesCompile) => `'use strict';
let compiled;

${definesCompile}

exports.defaults = ${DEFAULTS};

exports.instantiate = ${factory(glue, '(compiled ??= compile())')};
`;

/** The inlined copy needs no setting in any bundler. Compressed, it makes a bundle under half as large. */
function nodeLoader(name, glue, size) {
  return commonJsLoader(
    glue,
    `/** Where this file has not been bundled, the binary beside it takes less time and memory to read. */
function installedBytes() {
  try {
    const path = __filename.replace(/${name}\\.cjs$/, '${name}.wasm');
    // Deno would ask for permission to read it.
    if (path === __filename || globalThis.Deno) return undefined;
    const bytes = process.getBuiltinModule('node:fs').readFileSync(path);
    return bytes.length === ${size} ? bytes : undefined;
  } catch {
    return undefined;
  }
}

function inlinedBytes() {
  // A bundle in ES module form has no require, and Node before 20.16 has no getBuiltinModule.
  const zlib = process.getBuiltinModule?.('node:zlib') ?? require('node:zlib');
  const compressed = Buffer.from(require('./${name}-brotli.json'), 'base64');
  return zlib.brotliDecompressSync(compressed, { chunkSize: ${size + 1} });
}

const compile = () => new WebAssembly.Module(installedBytes() ?? inlinedBytes());`,
  );
}

/** A browser has no way to decompress bytes without waiting, so its copy is not compressed. */
function browserLoader(glue) {
  return commonJsLoader(
    glue,
    `function compile() {
  const binary = atob(require('./core-bytes.json'));
  const bytes = new Uint8Array(binary.length);
  for (let at = 0; at < bytes.length; at++) bytes[at] = binary.charCodeAt(at);
  return new WebAssembly.Module(bytes);
}`,
  );
}

/** workerd forbids compiling bytes, and compiles an imported file itself. */
function workerdLoader(glue) {
  return `import compiled from './core.wasm';

export const defaults = ${DEFAULTS};

export ${factory(glue, 'compiled')}
`;
}

function declarations(generated) {
  const [api] = generated.match(/^declare namespace wasm_bindgen \{[\s\S]*?^\}/m);
  return `${api}

export const defaults: ${DEFAULTS};

/** Makes a new instance. The module is compiled by the first call. */
export function instantiate(): {
  api: typeof wasm_bindgen;
  raw: typeof wasm_bindgen & { memory: { buffer: ArrayBuffer } };
};
`;
}
