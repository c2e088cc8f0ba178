// Finds the Rust and WebAssembly tools, and installs the missing ones into .toolchain/.
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { condaEnvironment } from './conda.mjs';
import { probe, root, run } from './shell.mjs';

export const WASM_TARGET = 'wasm32-unknown-unknown';
const CONDA_RUST = ['rust=1.96.0', `rust-std-${WASM_TARGET}=1.96.0`, 'wasm-pack', 'binaryen'];
const cargoTools = join(root, '.toolchain/bindgen');

/** An environment whose cargo can test, lint and compile for WebAssembly. */
export function rustEnvironment() {
  const fromConda = existsSync(join(root, '.toolchain/rust'));
  if (!fromConda && (hasWasmTarget() || rustupAdds())) return process.env;
  const bin = condaEnvironment('rust', CONDA_RUST);
  if (!bin) throw new Error('Install rustup or micromamba: one of them must supply Rust.');
  return withPath(bin, process.env);
}

/** That environment, plus the tools that turn the compiled crate into a module. */
export function wasmEnvironment() {
  const env = withPath(join(cargoTools, 'bin'), rustEnvironment());
  const install = (...args) => run('cargo', ['install', ...args, '--root', cargoTools], { env });
  const [, version] = readFileSync(join(root, 'Cargo.toml'), 'utf8').match(
    /wasm-bindgen = "=(.+)"/,
  );
  if (probe('wasm-bindgen', ['--version'], { env }) !== `wasm-bindgen ${version}`) {
    install('wasm-bindgen-cli', '--version', version, '--bin', 'wasm-bindgen', '--debug');
  }
  if (!probe('wasm-pack', ['--version'], { env })) install('wasm-pack', '--debug');
  if (!probe('wasm-opt', ['--version'], { env })) install('wasm-opt');
  return env;
}

function hasWasmTarget() {
  const libraries = probe('rustc', ['--print', 'target-libdir', '--target', WASM_TARGET]);
  return libraries !== undefined && existsSync(libraries);
}

function rustupAdds() {
  return probe('rustup', ['target', 'add', WASM_TARGET], { timeout: 120_000 }) !== undefined;
}

function withPath(folder, env) {
  return { ...env, PATH: `${folder}${delimiter}${env.PATH}` };
}
