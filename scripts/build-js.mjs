// Compiles js/ into pkg/esm and pkg/cjs. It does not check types: `npm run lint` does.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { filesUnder } from './files.mjs';
import { root, run } from './shell.mjs';

export function buildJs() {
  const staging = mkdtempSync(join(tmpdir(), 'queue-contract-js-'));
  try {
    emit('tsconfig.json', join(staging, 'esm'));
    emit('tsconfig.cjs.json', join(staging, 'cjs'));
    writeFileSync(
      join(staging, 'cjs/package.json'),
      '{ "type": "commonjs", "sideEffects": false }\n',
    );
    importCoreByCondition(join(staging, 'esm'));
    for (const format of ['esm', 'cjs']) mirror(join(staging, format), join(root, 'pkg', format));
  } finally {
    rmSync(staging, { recursive: true });
  }
}

function emit(project, outDir) {
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  run(process.execPath, [tsc, '-p', project, '--noCheck', '--noEmit', 'false', '--outDir', outDir]);
}

/**
 * `#core` in package.json gives workerd a loader of its own. The CJS build keeps the plain path,
 * because Jest before 29.4 cannot resolve such a name.
 */
function importCoreByCondition(folder) {
  for (const file of filesUnder(folder).filter((name) => name.endsWith('.js'))) {
    const code = readFileSync(join(folder, file), 'utf8');
    writeFileSync(join(folder, file), code.replace(/'[./]+wasm\/core\.cjs'/, "'#core'"));
  }
}

/** Touches only what changed, so that a process running from pkg/ is not disturbed. */
function mirror(from, to) {
  const fresh = filesUnder(from);
  for (const file of fresh) {
    const text = readFileSync(join(from, file), 'utf8');
    const target = join(to, file);
    if (existsSync(target) && readFileSync(target, 'utf8') === text) continue;
    mkdirSync(dirname(target), { recursive: true });
    writeFileSync(target, text, { mode: text.startsWith('#!') ? 0o755 : 0o644 });
  }
  for (const file of filesUnder(to)) if (!fresh.includes(file)) rmSync(join(to, file));
}

if (process.argv[1] === fileURLToPath(import.meta.url)) buildJs();
