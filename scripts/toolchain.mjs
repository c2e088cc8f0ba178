// Finds the Rust and WebAssembly tools, and installs the missing ones into .toolchain/.
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { condaEnvironment } from './conda.mjs';
import { probe, root, run } from './shell.mjs';

export const WASM_TARGET = 'wasm32-unknown-unknown';
/** For tests, which need to print and to exit. */
export const WASI_TARGET = 'wasm32-wasip1';
const CONDA_RUST = ['rust=1.96.0', `rust-std-${WASM_TARGET}=1.96.0`];
const WASM_PACK = '0.14.0';
const BINARYEN = 121;
const cargoTools = join(root, '.toolchain/bindgen');
const npmTools = join(root, '.toolchain/binaryen');

/** An environment whose cargo can test, lint and compile for WebAssembly. */
export function rustEnvironment() {
  const fromConda = existsSync(join(root, '.toolchain/rust'));
  if (!fromConda && getsTarget(WASM_TARGET)) return process.env;
  const bin = condaEnvironment('rust', CONDA_RUST);
  if (!bin) throw new Error('Install rustup or micromamba: one of them must supply Rust.');
  return withPath(bin, process.env);
}

/** That environment, plus the tools that turn the compiled crate into a module. */
export function wasmEnvironment() {
  let env = withPath(join(cargoTools, 'bin'), rustEnvironment());
  const versionOf = (tool) => probe(tool, ['--version'], { env });
  const install = (...args) => run('cargo', ['install', ...args, '--root', cargoTools], { env });

  const [, pinned] = readFileSync(join(root, 'Cargo.toml'), 'utf8').match(
    /wasm-bindgen = .*"=(.+?)"/,
  );
  if (versionOf('wasm-bindgen') !== `wasm-bindgen ${pinned}`) {
    install('wasm-bindgen-cli', '--version', pinned, '--bin', 'wasm-bindgen', '--debug');
  }

  const packages = [`wasm-pack=${WASM_PACK}`, `binaryen=${BINARYEN}`];
  const bin = condaEnvironment(`wasm-pack-${WASM_PACK}-binaryen-${BINARYEN}`, packages);
  if (bin) return withPath(bin, env);

  // Without a conda client, the same versions come from crates.io and npm.
  env = withPath(join(npmTools, 'node_modules/.bin'), env);
  if (versionOf('wasm-pack') !== `wasm-pack ${WASM_PACK}`) {
    install('wasm-pack', '--version', WASM_PACK, '--locked', '--debug');
  }
  if (!versionOf('wasm-opt')?.startsWith(`wasm-opt version ${BINARYEN}`)) {
    const args = ['install', '--prefix', npmTools, `binaryen@${BINARYEN}.0.0`];
    run('npm', args, { shell: process.platform === 'win32' });
  }
  return env;
}

/** Whether rustup's toolchain has the target, or could be given it. conda-forge has no WASI. */
export function getsTarget(target) {
  const libraries = probe('rustc', ['--print', 'target-libdir', '--target', target]);
  if (libraries !== undefined && existsSync(libraries)) return true;
  return probe('rustup', ['target', 'add', target], { timeout: 120_000 }) !== undefined;
}

function withPath(folder, env) {
  return { ...env, PATH: `${folder}${delimiter}${env.PATH}` };
}
