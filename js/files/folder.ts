// Lists the files of a folder that may hold contracts.
import { open, readdir, realpath, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { fileError } from './file-errors.js';

export const EXTENSIONS = ['.json', '.yaml', '.yml'];
/** Names that are skipped unread. Lock files are among them because they are slow to parse. */
const NEVER_A_CONTRACT = /^(\..*|node_modules|(package|pnpm)-lock\.\w+)$/;
/**
 * TypeScript's config files have comments, and would be reported as broken JSON. But the schema of
 * those files has the same name, so a file with such a name is sniffed.
 */
const TYPESCRIPT_SETTINGS = /^[jt]sconfig(\..*)?\.json$/;
/** Snowplow names a schema after its version, as in `1-0-2`, and Wikimedia as in `1.0.2`. */
const HAS_NO_EXTENSION = /^[^.]*$|\.\d+$/;
const SNIFFED_BYTES = 4096;

export interface ListedFile {
  /** The path relative to the folder, with forward slashes. */
  name: string;
  path: string;
  /** Set for a folder that cannot be listed. */
  error?: Error;
}

/** Lists the files in order of name. A file that symbolic links also lead to is listed once. */
export async function listFiles(
  folder: string,
  isExcluded: (name: string) => boolean = () => false,
): Promise<ListedFile[]> {
  const listed: ListedFile[] = [];
  const links: ListedFile[] = [];
  const seen = new Set<string>();

  async function enter(prefix: string, path: string): Promise<void> {
    const entries = await readdir(path, { withFileTypes: true });
    for (const entry of entries.sort(byName)) {
      const found = { name: prefix + entry.name, path: join(path, entry.name) };
      if (NEVER_A_CONTRACT.test(entry.name) || isExcluded(found.name)) continue;
      if (entry.isSymbolicLink()) links.push(found);
      else await add(found, entry);
    }
  }

  async function add(found: ListedFile, is: { isFile(): boolean; isDirectory(): boolean }) {
    if (seen.has(found.path)) return;
    seen.add(found.path);
    if (is.isFile() && (await mayHoldContracts(found))) listed.push(found);
    if (!is.isDirectory()) return;
    await enter(`${found.name}/`, found.path).catch((error) => {
      listed.push({ ...found, error: fileError(join(folder, found.name), error) });
    });
  }

  try {
    const top = await realpath(folder);
    seen.add(top);
    await enter('', top);
  } catch (error) {
    throw fileError(folder, error as Error);
  }
  // Symbolic links are followed last, so that a file is listed under its real name if possible.
  for (const link of links) {
    const path = await realpath(link.path).catch(() => undefined);
    if (path) await add({ ...link, path }, await stat(path));
    else if (hasExtension(link.name)) listed.push(link);
  }
  return listed.sort(byName);
}

const byName = (a: { name: string }, b: { name: string }) => (a.name < b.name ? -1 : 1);
const hasExtension = (name: string) => EXTENSIONS.some((end) => name.toLowerCase().endsWith(end));

async function mayHoldContracts({ name, path }: ListedFile): Promise<boolean> {
  const fileName = name.slice(name.lastIndexOf('/') + 1);
  const mayBeSettings = TYPESCRIPT_SETTINGS.test(fileName);
  if (!mayBeSettings && !HAS_NO_EXTENSION.test(fileName)) return hasExtension(name);
  const file = await open(path).catch(() => undefined);
  if (!file) return false;
  const { buffer } = await file.read(Buffer.alloc(SNIFFED_BYTES)).finally(() => file.close());
  const start = mayBeSettings
    ? /"(\$id|id|properties|definitions|\$defs)"\s*:|\/json-schema\.org\//
    : /^\s*\{\s*"/;
  return start.test(new TextDecoder().decode(buffer));
}
