// Sets up what the Python and Go bindings are tested with, in .toolchain/.
import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { condaEnvironment } from './conda.mjs';
import { filesUnder } from './files.mjs';
import { probe, root, run } from './shell.mjs';
import { rustEnvironment } from './toolchain.mjs';

export const PYTHON_BINDING = join(root, 'bindings/python');
export const GO_MODULES = ['bindings/go', 'examples/other-languages', 'bench/go'];
const VENV = join(root, '.toolchain/python');
const WHEELS = join(root, 'target/wheels');

/** Runs `work` unless it has run since `files` last changed. */
function onceFor(name, files, work) {
  const hash = createHash('sha256');
  for (const file of files) hash.update(readFileSync(join(root, file)));
  const [receipt, digest] = [join(VENV, `${name}.sha256`), hash.digest('hex')];
  if (existsSync(receipt) && readFileSync(receipt, 'utf8') === digest) return;
  work();
  writeFileSync(receipt, digest);
}

const under = (folder) => filesUnder(join(root, folder)).map((file) => `${folder}/${file}`);

export const wheelPath = () => join(WHEELS, readdirSync(WHEELS)[0]);

/** Returns an interpreter that has the binding's wheel, and what a file of requirements lists. */
export function python(requirements = 'bindings/python/requirements-dev.txt') {
  const interpreter = join(VENV, 'bin/python');
  const install = (...args) => run(interpreter, ['-m', 'pip', 'install', '--quiet', ...args]);
  if (!existsSync(interpreter)) run('python3', ['-m', 'venv', VENV]);
  for (const file of new Set(['bindings/python/requirements-dev.txt', requirements])) {
    onceFor(file.replaceAll('/', '-'), [file], () => install('-r', file));
  }
  const sources = [
    ...['Cargo.toml', 'Cargo.lock', 'pyproject.toml'].map((file) => `bindings/python/${file}`),
    ...['src', 'bindings/python/src', 'bindings/python/python'].flatMap(under),
  ];
  onceFor('wheel', sources, () => {
    rmSync(WHEELS, { recursive: true, force: true });
    const options = { cwd: PYTHON_BINDING, env: pythonBuildEnvironment() };
    run(join(VENV, 'bin/maturin'), ['build', '--release', '--out', WHEELS], options);
    install('--force-reinstall', '--no-deps', wheelPath());
  });
  return interpreter;
}

export const pythonBuildEnvironment = () => ({
  ...rustEnvironment(),
  CARGO_TARGET_DIR: join(root, 'target/python'),
});

/** An environment with `go` on its path, and no cgo. */
export function goEnvironment() {
  const env = { ...process.env, CGO_ENABLED: '0' };
  if (probe('go', ['version'])) return env;
  const bin = condaEnvironment('go', ['go-nocgo=1.26']);
  if (!bin) throw new Error('Install Go or micromamba: one of them must supply Go.');
  return { ...env, PATH: `${bin}${delimiter}${env.PATH}` };
}
