// Builds a WebAssembly module into pkg/wasm: its bytes as base64, and its glue as a factory.
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { root, run } from './shell.mjs';
import { wasmEnvironment } from './toolchain.mjs';

const CARGO_FEATURES = { core: [], compat: ['--features', 'compat'] };
// Each value's kind is matched on, and V8 does that 5 to 10% faster without jump tables.
const RUSTFLAGS = ['-Ctarget-feature=+simd128', '-Cjump-tables=no'];
const WASM_FEATURES = [
  'simd',
  'bulk-memory',
  'nontrapping-float-to-int',
  'sign-ext',
  'reference-types',
  'multivalue',
].map((feature) => `--enable-${feature}`);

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
  run('wasm-opt', ['-O3', ...WASM_FEATURES, linked, '-o', optimized], { env });

  mkdirSync(join(root, 'pkg/wasm'), { recursive: true });
  const write = (file, text) => writeFileSync(join(root, 'pkg/wasm', file), text);
  // As JSON, because V8 reads so long a string from it in a third of the time it needs for code.
  write(`${name}-bytes.json`, `"${readFileSync(optimized, 'base64')}"\n`);
  write(`${name}.cjs`, factory(name, readFileSync(join(staging, `${name}.js`), 'utf8')));
  write(`${name}.d.cts`, declarations(readFileSync(join(staging, `${name}.d.ts`), 'utf8')));
}

/** Rust puts source paths into panic locations, and the module must hold none of the builder's. */
function remappedPaths() {
  const sources = join(process.env.CARGO_HOME ?? join(homedir(), '.cargo'), 'registry/src');
  const registries = readdirSync(sources).map((registry) => `${join(sources, registry)}=crates`);
  return [`${root}=`, ...registries].map((mapping) => `--remap-path-prefix=${mapping}`);
}

/** The glue holds its instance in variables, so a fresh instance needs a fresh copy of them. */
function factory(name, glue) {
  return `'use strict';
let compiled;

exports.instantiate = function instantiate() {
${glue}
compiled ??= new WebAssembly.Module(Buffer.from(require('./${name}-bytes.json'), 'base64'));
return { api: wasm_bindgen, raw: wasm_bindgen.initSync({ module: compiled }) };
};
`;
}

function declarations(generated) {
  const [api] = generated.match(/^declare namespace wasm_bindgen \{[\s\S]*?^\}/m);
  return `${api}

/** Makes a new instance. The module is compiled by the first call. */
export function instantiate(): {
  api: typeof wasm_bindgen;
  raw: typeof wasm_bindgen & { memory: { buffer: ArrayBuffer } };
};
`;
}
