// One file of JSON or YAML, and places in it.
import { isUtf8 } from 'node:buffer';
import { createReadStream } from 'node:fs';
import { basename } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { anyJson } from '../boundary/contract/built-in.js';
import { child } from '../boundary/contract/plain-schema.js';
import { FileFault, fileError, type Position, refuseOtherEncodings } from './file-errors.js';
import { type ParsedFile, parseJson } from './json.js';
import { lineFinder, parseYaml } from './yaml.js';

export type Members = Record<string, unknown>;

export interface Document extends ParsedFile {
  /** The absolute path, with symbolic links resolved. */
  path: string;
  /** The file's name as it is shown in messages. */
  file: string;
  isYaml: boolean;
  /** The draft given by `--draft`. It applies unless the document names its own draft. */
  assumedDraft?: string | undefined;
  lineOf(pointer: string): Promise<number>;
}

/** A position in a document, given as a JSON Pointer. */
export interface Place {
  document: Document;
  pointer: string;
}

export const isMembers = (value: unknown): value is Members =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

export async function readDocument(path: string, file: string): Promise<Document> {
  const bytes = await buffer(createReadStream(path, { end: anyJson.maxBytes })).catch((error) => {
    throw fileError(file, error);
  });
  if (bytes.length > anyJson.maxBytes) throw new FileFault({ file }, 'the file is over 16 MiB');
  refuseOtherEncodings(bytes, file);
  // YAML treats a lone CR as a line end, but the `yaml` package does not.
  const text = new TextDecoder().decode(bytes).replace(/\r\n?/g, '\n');
  const isYaml = /\.ya?ml$/i.test(path) || !(/\.json$/i.test(path) || /^\s*[{[]/.test(text));
  if (isYaml && !isUtf8(bytes)) throw new FileFault({ file }, 'save the file as UTF-8');
  const parsed = isYaml ? await parseYaml(text, file) : parseJson(bytes, file);
  let finder: ReturnType<typeof lineFinder> | undefined;
  async function lineOf(pointer: string): Promise<number> {
    if (pointer === '') return 1;
    finder ??= lineFinder(text);
    return (await finder)(keysOf(pointer));
  }
  return { ...parsed, path, file, isYaml, lineOf };
}

/**
 * Treats part of a file as a document of its own, as is done for each schema of a contract file.
 */
export function innerDocument(place: Place): Document {
  const { document, pointer } = place;
  const lineOf = (inner: string) => document.lineOf(pointer + inner);
  return { ...document, value: valueAt(place), lineOf };
}

/** The file's name without its extension. It names a schema or message that has no other name. */
export function stemOf({ path }: Document): string {
  return basename(path).replace(/(\.schema)?\.(json|ya?ml)$/i, '');
}

export function keysOf(pointer: string): string[] {
  const keys = pointer.split('/').slice(1);
  if (!pointer.includes('~')) return keys;
  return keys.map((key) => key.replaceAll('~1', '/').replaceAll('~0', '~'));
}

export function memberOf(value: unknown, key: string): unknown {
  const has = typeof value === 'object' && value !== null && Object.hasOwn(value, key);
  return has ? (value as Members)[key] : undefined;
}

export function valueAt({ document, pointer }: Place): unknown {
  return keysOf(pointer).reduce(memberOf, document.value);
}

export function inside({ document, pointer }: Place, ...keys: string[]): Place {
  return { document, pointer: keys.reduce<string>(child, pointer) };
}

/** The members of an object or the items of an array, by key. */
export function placesIn(place: Place): [string, Place][] {
  const value = valueAt(place);
  const keys = typeof value === 'object' ? Object.keys(value ?? {}) : [];
  return keys.map((key) => [key, inside(place, key)]);
}

export async function positionOf({ document, pointer }: Place): Promise<Position> {
  return { file: document.file, line: await document.lineOf(pointer) };
}

export async function faultAt(place: Place, reason: string): Promise<FileFault> {
  return new FileFault(await positionOf(place), reason);
}
