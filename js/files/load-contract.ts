// Loads the one contract that `FILE`, `FILE#/pointer` or `FILE#Name` names, or a catalog.
import { existsSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { resolve } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { fileURLToPath } from 'node:url';
import type { Catalog } from '../boundary/contract/catalog-types.js';
import type { Contract } from '../boundary/contract/contract-types.js';
import { optionalObject, optionalType, refuseUnknown } from '../options.js';
import { messagesOf } from './asyncapi.js';
import { catalogIn, entriesOf } from './catalog.js';
import { type Document, faultAt, inside, type Place, placesIn, valueAt } from './document.js';
import { DRAFT_NAMES, isDraft } from './drafts.js';
import { FileFault, fileError } from './file-errors.js';
import { DEFINITIONS, isAvro, isSchemaWhenNamed, kindWhenNamed } from './kinds.js';
import { type LoadOptions, placeOfFragment, Repository } from './repository.js';
import { contractOf, fromContractFile, fromMessage, fromSchema, type Source } from './source.js';

export interface Location {
  path: string;
  /** What follows `#`. */
  fragment: string;
}

const CHOICES_SHOWN = 20;

/**
 * Loads a contract from a JSON or YAML file, with the files that it refers to. The file may be a
 * contract file, a JSON Schema or an AsyncAPI document. To choose a part of the file, add
 * `#/pointer` or `#Name` to the location. Nothing is fetched from the network.
 * @throws {ContractDefinitionError} if a file is missing or invalid. It names the file and line.
 */
export async function loadContract<Message = unknown>(
  location: string | URL,
  options: LoadOptions = {},
): Promise<Contract<Message>> {
  await checkOptions(options);
  const named = parseLocation(location);
  const source = await readSource(named, new Repository(options));
  return (await contractOf(source, named.path)) as Contract<Message>;
}

/**
 * Loads a catalog from a JSON or YAML file, with the files that it refers to.
 * @throws {ContractDefinitionError} if a file is missing or invalid. It names the file and line.
 */
export async function loadCatalog<Messages = Record<string, unknown>>(
  location: string | URL,
  options: LoadOptions = {},
): Promise<Catalog<Messages>> {
  await checkOptions(options);
  const repository = new Repository(options);
  const document = await readNamed(parseLocation(location).path, repository);
  return (await catalogIn(document, repository)) as never;
}

export async function readNamed(path: string, repository: Repository): Promise<Document> {
  // A pipe, as in `<(git show ...)`, has no real path. A missing file is reported on reading it.
  const document = await repository.read(await realpath(path).catch(() => resolve(path)));
  if (document.fault) throw document.fault;
  return document;
}

/** Returns the catalog's document, or undefined unless the location names a whole catalog. */
export async function catalogDocumentAt({ path, fragment }: Location, repository: Repository) {
  const document = await readNamed(path, repository);
  const isCatalog = fragment === '' && kindWhenNamed(document.value, document.file) === 'catalog';
  return isCatalog ? document : undefined;
}

export async function checkOptions(options: LoadOptions): Promise<void> {
  optionalObject(options, 'options', "{ refs: 'schemas' }");
  const { refs = [], draft, strict, ...rest } = options;
  refuseUnknown(rest, 'loadContract');
  optionalType(strict, 'boolean', 'strict');
  if (draft !== undefined && !isDraft(draft)) throw new TypeError(`draft must be ${DRAFT_NAMES}.`);
  for (const folder of [refs].flat()) {
    if (typeof folder !== 'string') throw new TypeError("refs must be a folder's path, or a list.");
    await readdir(folder).catch((error) => {
      throw fileError(folder, error);
    });
  }
}

export function parseLocation(location: string | URL): Location {
  if (location instanceof URL) {
    return { path: fileURLToPath(location), fragment: percentDecode(location.hash.slice(1)) };
  }
  if (typeof location !== 'string') throw new TypeError('The location must be a path or a URL.');
  if (/^https?:\/\//.test(location)) {
    throw new FileFault({ file: location }, 'nothing is fetched: name a file');
  }
  // A file or a folder may have # in its name.
  const marks = [...location.matchAll(/#|$/g)].map(({ index }) => index);
  const end = marks.findLast((mark) => existsSync(location.slice(0, mark))) ?? marks[0];
  return { path: location.slice(0, end), fragment: location.slice(end + 1) };
}

export async function readSource(location: Location, repository: Repository): Promise<Source> {
  const { path, fragment } = location;
  const document = await readNamed(path, repository);
  const { file, value } = document;
  const top = { document, pointer: '' };
  const kind = kindWhenNamed(value, file);
  if (kind === 'AsyncAPI') {
    const messages = await messagesOf(document, repository);
    const exact = messages.filter((message) => message.fragment === fragment);
    const named = messages.filter(({ names }) => fragment === '' || names.includes(fragment));
    const matches = exact.length > 0 ? exact : named;
    if (matches.length === 1) return fromMessage(matches[0], repository);
    const within = messages.filter(({ names }) =>
      names.some((name) => name.startsWith(`${fragment}/`)),
    );
    if (matches.length > 0 || within.length > 0 || !fragment.startsWith('/')) {
      const choices = [matches, within, messages].find(({ length }) => length > 0) ?? [];
      throw choiceError(
        document,
        'message',
        choices.map((message) => message.fragment),
      );
    }
  }
  if (kind === 'catalog' && !fragment.startsWith('/')) {
    const entries = entriesOf(document, repository);
    const read = entries.get(fragment);
    if (read) return read();
    throw choiceError(document, 'type', [...entries.keys()], 'this is a catalog');
  }
  if (fragment !== '') return fromSchema(await findSchema(top, fragment), repository);
  if (kind === 'contract file') return fromContractFile(document, repository);
  const isTyped = kind === 'definitions' && 'type' in (value as object);
  if (kind === 'schema' || isTyped || isAvro(value)) return fromSchema(top, repository);
  const definitions = definitionsIn(top);
  if (definitions.length > 0) throw schemaChoiceError(top);
  const shape = '{ "name": "...", "versions": { "1": <JSON Schema> } }';
  const kinds = `a JSON Schema, an AsyncAPI document or a contract file, which has the form ${shape}`;
  throw new FileFault({ file }, `this is not ${kinds}`);
}

export function definitionsIn(top: Place): [string, Place][] {
  const holders = [
    ...DEFINITIONS.map((key) => inside(top, key)),
    inside(top, 'components', 'schemas'),
  ];
  return holders.flatMap(placesIn);
}

async function findSchema(top: Place, fragment: string): Promise<Place> {
  const defined = definitionsIn(top).find(([name]) => name === fragment)?.[1];
  const place = placeOfFragment(top, fragment) ?? defined;
  if (!place) throw schemaChoiceError(top, `#${fragment} is not in the file`);
  const value = valueAt(place);
  if (isSchemaWhenNamed(value) || isAvro(value) || 'schemaFormat' in Object(value)) return place;
  throw await faultAt(place, `#${fragment} is not a schema`);
}

function schemaChoiceError(top: Place, fault?: string): FileFault {
  const pointers = definitionsIn(top).map(([, { pointer }]) => pointer);
  return choiceError(top.document, 'schema', pointers, fault);
}

function choiceError(
  { file }: Document,
  what: string,
  fragments: string[],
  fault?: string,
): FileFault {
  if (fragments.length === 0) return new FileFault({ file }, fault ?? `it has no ${what}`);
  const shown = fragments.slice(0, CHOICES_SHOWN).map((fragment) => `#${fragment}`);
  const more = fragments.length - shown.length;
  const choices = `choose a ${what} with ${shown.join(' or ')}${more > 0 ? `, or ${more} more` : ''}`;
  return new FileFault({ file }, fault ? `${fault}: ${choices}` : choices);
}
