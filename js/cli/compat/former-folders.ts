// Finds where a folder's files were on the other side of a comparison, if it has been renamed.
import { basename, dirname, join, sep } from 'node:path';
import { type Document, isMembers, readDocument } from '../../files/document.js';
import { listFiles } from '../../files/folder.js';
import { kindAmongOthers } from '../../files/kinds.js';
import { outlineOf } from '../../files/outline.js';
import { cached } from '../../files/repository.js';

/**
 * Returns the folders that held the files which `folder` holds now, with the likeliest first.
 * `vanished` lists the other side's files that have no counterpart at the same path.
 */
export async function formerFolders(folder: string, vanished: Document[]): Promise<string[]> {
  if (vanished.length === 0) return [];
  const byMark = new Map<string, string[]>();
  for (const document of vanished) {
    for (const mark of marksOf(document)) cached(byMark, mark, () => []).push(document.path);
  }
  const votes = new Map<string, number>();
  for (const { name, path } of await listFiles(folder)) {
    const marks = (await readAll([path])).flatMap(marksOf);
    const namesakes = vanished.filter((it) => it.path.endsWith(join(sep, name)));
    const origins = [
      ...namesakes.map((it) => it.path),
      ...marks.flatMap((it) => byMark.get(it) ?? []),
    ];
    for (const origin of origins) {
      const former = withoutSubfolders(dirname(origin), dirname(name));
      votes.set(former, (votes.get(former) ?? 0) + 1);
    }
  }
  return [...votes].sort(([, a], [, b]) => b - a).map(([former]) => former);
}

/** Reads the files that can be read. Any other has nothing by which it could be recognised. */
export async function readAll(paths: string[]): Promise<Document[]> {
  const documents: Document[] = [];
  for (const path of paths) {
    const document = await readDocument(path, path).catch(() => undefined);
    if (document) documents.push(document);
  }
  return documents;
}

export const holdsContracts = ({ value, path }: Document) => Boolean(kindAmongOthers(value, path));

/** Lists what a file is recognised by under another name: its `$id`s, its names and its content. */
function marksOf(document: Document): string[] {
  const { value } = document;
  if (!isMembers(value)) return [];
  const ids = [...outlineOf(document).resources.values()].map(({ uri }) => uri);
  const names = [value.title, value.name, value.formerNames, Object(value.info).title].flat();
  return [...ids, ...names.filter((name) => typeof name === 'string'), JSON.stringify(value)];
}

/** Removes from the end of `former` the subfolders that the file is still in. */
function withoutSubfolders(former: string, subfolder: string): string {
  const isKept = subfolder !== '.' && basename(former) === basename(subfolder);
  return isKept ? withoutSubfolders(dirname(former), dirname(subfolder)) : former;
}
