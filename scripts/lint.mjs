// Runs rustfmt, clippy, Biome, tsc, ruff, mypy, gofmt and go vet. Any warning fails.
import { join } from 'node:path';
import { GO_MODULES, goEnvironment, PYTHON_BINDING, python } from './bindings.mjs';
import { installDependencies } from './dependencies.mjs';
import { probe, root, run } from './shell.mjs';
import { getsTarget, rustEnvironment, WASI_TARGET, WASM_TARGET } from './toolchain.mjs';

installDependencies();
const env = rustEnvironment();
const DENY = ['--', '-D', 'warnings'];
const clippy = (...args) => run('cargo', ['clippy', ...args, ...DENY], { env });
const node = (...args) => run(process.execPath, args);

run('cargo', ['fmt', '--all', '--check'], { env });
clippy('--locked', '--all-targets', '--features', 'compat,host');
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
for (const [crate, ...target] of [
  ['bindings/python'],
  ['bindings/go/core', '--target', WASM_TARGET],
]) {
  const manifest = ['--manifest-path', `${crate}/Cargo.toml`];
  run('cargo', ['fmt', ...manifest, '--check'], { env });
  clippy('--locked', ...manifest, '--target-dir', 'target', ...target);
}
node('node_modules/@biomejs/biome/bin/biome', 'ci', '--error-on-warnings');
node('node_modules/typescript/bin/tsc', '-p', '.');

run(python(), ['-m', 'ruff', 'check']);
run(python(), ['-m', 'ruff', 'format', '--check']);
run(python(), ['-m', 'mypy'], { cwd: PYTHON_BINDING });

const go = { env: goEnvironment() };
for (const module of GO_MODULES) run('go', ['vet', './...'], { ...go, cwd: join(root, module) });
const unformatted = probe('gofmt', ['-l', ...GO_MODULES, 'js-tests'], go);
if (unformatted !== '') throw new Error(`Run gofmt -w on: ${unformatted}`);
