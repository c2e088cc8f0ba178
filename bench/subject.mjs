// The package under measurement. run.mjs names an installed tarball; alone, a part uses pkg/.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { root } from '../scripts/shell.mjs';

export const packageFolder = process.env.QUEUE_CONTRACT_PACKAGE ?? root;
export const entry = pathToFileURL(join(packageFolder, 'pkg/esm/index.js')).href;
export const api = await import(entry);

/** Returns a function that imports an entry point, such as `./consumer`, of the release in `folder`. */
export function loadFrom(folder) {
  const { exports } = JSON.parse(readFileSync(join(folder, 'package.json'), 'utf8'));
  return (name) => import(pathToFileURL(join(folder, exports[name].import.default)));
}

export const load = loadFrom(packageFolder);
