// Compiles js/ into pkg/esm and pkg/cjs. It does not check types: `npm run lint` does.
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { filesUnder } from './files.mjs';
import { root, run } from './shell.mjs';

export async function buildJs() {
  const staging = realpathSync(mkdtempSync(join(tmpdir(), 'queue-contract-js-')));
  try {
    const compiled = join(staging, 'compiled');
    const tsc = [join(root, 'node_modules/typescript/bin/tsc'), '--noCheck', '--noEmit', 'false'];
    run(process.execPath, [...tsc, '--outDir', compiled]);
    // Imported late, because it needs the dev dependencies, which the caller may just have installed.
    const { bundleJs } = await import('./bundle-js.mjs');
    await bundleJs(compiled, staging);
    writeFileSync(
      join(staging, 'cjs/package.json'),
      '{ "type": "commonjs", "sideEffects": false }\n',
    );
    for (const format of ['esm', 'cjs']) mirror(join(staging, format), join(root, 'pkg', format));
  } finally {
    rmSync(staging, { recursive: true });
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

if (process.argv[1] === fileURLToPath(import.meta.url)) await buildJs();
