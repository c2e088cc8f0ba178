// Finds the Rust and WebAssembly tools, and installs the missing ones into .toolchain/.
import { existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { condaEnvironment } from './conda.mjs';
import { probe, root, run } from './shell.mjs';

export const WASM_TARGET = 'wasm32-unknown-unknown';
const CONDA_RUST = ['rust=1.96.0', `rust-std-${WASM_TARGET}=1.96.0`];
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
  let env = withPath(join(cargoTools, 'bin'), rustEnvironment());
  const versionOf = (tool) => probe(tool, ['--version'], { env });
  const install = (...args) => run('cargo', ['install', ...args, '--root', cargoTools], { env });

  const [, pinned] = readFileSync(join(root, 'Cargo.toml'), 'utf8').match(/wasm-bindgen = "=(.+)"/);
  if (versionOf('wasm-bindgen') !== `wasm-bindgen ${pinned}`) {
    install('wasm-bindgen-cli', '--version', pinned, '--bin', 'wasm-bindgen', '--debug');
  }
  if (!versionOf('wasm-pack') || !versionOf('wasm-opt')) {
    // Ready-made, these take seconds. Compiling them takes a quarter of an hour.
    const bin = condaEnvironment('wasm-tools', ['wasm-pack', 'binaryen']);
    if (bin) env = withPath(bin, env);
  }
  if (!versionOf('wasm-pack')) install('wasm-pack', '--debug');
  if (!versionOf('wasm-opt')) install('wasm-opt');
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
