// The package under measurement. run.mjs names an installed tarball; alone, a part uses pkg/.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { root } from '../scripts/shell.mjs';

export const packageFolder = process.env.QUEUE_CONTRACT_PACKAGE ?? root;
export const entry = pathToFileURL(join(packageFolder, 'pkg/esm/index.js')).href;
export const api = await import(entry);
