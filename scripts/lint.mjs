// Runs rustfmt, clippy, Biome and tsc. Any warning fails.
import { installDependencies } from './dependencies.mjs';
import { run } from './shell.mjs';
import { getsTarget, rustEnvironment, WASI_TARGET, WASM_TARGET } from './toolchain.mjs';

installDependencies();
const env = rustEnvironment();
const DENY = ['--', '-D', 'warnings'];
const clippy = (...args) => run('cargo', ['clippy', ...args, ...DENY], { env });
const node = (...args) => run(process.execPath, args);

run('cargo', ['fmt', '--all', '--check'], { env });
clippy('--locked', '--all-targets', '--features', 'compat');
// Each module has exports of its own, which no native build compiles.
clippy('--locked', '--target', WASM_TARGET);
clippy('--locked', '--target', WASM_TARGET, '--features', 'compat');
if (getsTarget(WASI_TARGET)) {
  run('cargo', [
    'clippy',
    '--locked',
    '--lib',
    '--profile',
    'test',
    '--target',
    WASI_TARGET,
    ...DENY,
  ]);
}
node('node_modules/@biomejs/biome/bin/biome', 'ci', '--error-on-warnings');
node('node_modules/typescript/bin/tsc', '-p', '.');
