// Makes a contract's definition from a contract file, a schema or an AsyncAPI message, and
// remembers where each part of it was written.
import { unescape as percentDecode } from 'node:querystring';
import { defineContract } from '../boundary/contract/contract.js';
import type { Contract, ContractFile } from '../boundary/contract/contract-types.js';
import { type AsyncApiMessage, payloadOf, schemaIn } from './asyncapi.js';
import { Bundle } from './bundle.js';
import {
  type Document,
  innerDocument,
  inside,
  isMembers,
  keysOf,
  type Members,
  type Place,
  placesIn,
  positionOf,
  stemOf,
  valueAt,
} from './document.js';
import { type Dialect, dialectOf, draftOf } from './drafts.js';
import { FileFault } from './file-errors.js';
import { headersOf, type MessageHeaders } from './headers.js';
import { BASE_URI, joinUri } from './outline.js';
import { addToIndex, type PlacesById, type Repository } from './repository.js';

/** How an AsyncAPI message is transported: its channels and its headers. */
export interface Carriage {
  /** The addresses of the message's channels, sorted. */
  addresses: string[];
  headers: MessageHeaders;
}

/** A contract's definition, with the places in the files where its parts were written. */
export interface Source {
  definition: ContractFile;
  /**
   * Set if the name was derived from a title, a key or a file's name. A contract file states its
   * own.
   */
  hasDerivedName?: true;
  carriage?: Carriage;
  /** Where the contract was written. */
  place: Place;
  /** Where each version's schema was written. A contract without versions uses the key ''. */
  schemas: Map<string, Place>;
  /** The documents of `definition.refs`, by key. */
  documents: Map<string, Document>;
  /** The target of each of the contract's references. */
  targets: Place[];
  resolve(from: Place, reference: unknown): Promise<Place | undefined>;
}

const text = (value: unknown) => (typeof value === 'string' && value !== '' ? value : undefined);

export async function fromSchema(place: Place, repository: Repository): Promise<Source> {
  const schema = await schemaIn(place);
  const { document, pointer } = place;
  const members: Members = Object(valueAt(schema));
  const name = keysOf(pointer).at(-1) || (text(members.title) ?? stemOf(document));
  return bundled({ name, members, place, schema, dialect: dialectOf(document.value) }, repository);
}

export async function fromMessage(
  message: AsyncApiMessage,
  repository: Repository,
): Promise<Source> {
  const { fragment, place, members: own } = message;
  const name = fragment.startsWith('/') ? keysOf(fragment).slice(1).join('/') : fragment;
  const members = { ...own, description: own.description ?? own.summary };
  const payload = await payloadOf(message, repository);
  const source = await bundled({ name, members, place, ...payload }, repository);
  const addresses = [...new Set(message.addresses)].sort();
  const headers = await headersOf(message.layers, repository);
  return { ...source, carriage: { addresses, headers } };
}

interface WrittenSchema {
  name: string;
  /** The members that hold the description and the owner. */
  members: Members;
  place: Place;
  schema: Place;
  dialect: Dialect | undefined;
}

async function bundled(written: WrittenSchema, repository: Repository): Promise<Source> {
  const { name, members, place, dialect } = written;
  const bundle = new Bundle(repository, dialect);
  // A message that states no payload accepts any payload.
  const schema = valueAt(written.schema) === undefined ? {} : await bundle.add(written.schema);
  const about = { description: text(members.description), owner: text(members['x-owner']) };
  return {
    definition: {
      name,
      ...about,
      ...repository.settings,
      schema,
      refs: bundle.refs(),
    } as ContractFile,
    hasDerivedName: true,
    place,
    schemas: new Map([['', written.schema]]),
    documents: bundle.documents,
    targets: bundle.targets,
    resolve: lenientResolver(repository),
  };
}

/**
 * A resolver that never throws. It is for a contract that has already loaded, so the Rust core
 * could follow any reference that fails here.
 */
function lenientResolver(repository: Repository, given?: PlacesById): Source['resolve'] {
  return (from, reference) => repository.resolve(from, reference, given).catch(() => undefined);
}

export async function fromContractFile(file: Document, repository: Repository): Promise<Source> {
  const place = { document: file, pointer: '' };
  const { settings } = repository;
  const written = (
    'strict' in settings ? { ...Object(file.value), ...settings } : file.value
  ) as ContractFile;
  const asDocuments = (places: [string, Place][]) =>
    new Map(places.map(([key, inner]) => [key, innerDocument(inner)]));
  const inline = asDocuments(placesIn(inside(place, 'refs')));
  const versions = placesIn(inside(place, 'versions'));
  const roots = asDocuments('versions' in written ? versions : [['', inside(place, 'schema')]]);
  const schemas = new Map([...roots].map(([key, document]) => [key, { document, pointer: '' }]));
  const given: PlacesById = new Map();
  for (const [key, document] of inline) {
    given.set(joinUri(BASE_URI, key), [{ document, pointer: '' }]);
    addToIndex(given, document);
  }
  const common = { place, schemas, resolve: lenientResolver(repository, given) };
  // A YAML file is always bundled, because bundling restores its unquoted strings.
  const hasSchemas = [...roots.values()].some(({ value }) => isMembers(value));
  if (!hasSchemas || (!file.isYaml && isComplete(written))) {
    return { ...common, definition: written, documents: inline, targets: [] };
  }

  const bundle = new Bundle(repository, {}, given);
  const entries: [string, unknown][] = [];
  for (const [version, start] of schemas) entries.push([version, await bundle.add(start)]);
  const bundledSchemas =
    'versions' in written ? { versions: Object.fromEntries(entries) } : { schema: entries[0][1] };
  const definition = { ...written, ...bundledSchemas, refs: bundle.refs() } as ContractFile;
  return { ...common, definition, documents: bundle.documents, targets: bundle.targets };
}

/** Whether a contract file needs no other file. Such a file is used as written, even if invalid. */
function isComplete(definition: ContractFile): boolean {
  try {
    defineContract(definition);
    return true;
  } catch (error) {
    return !(error as Error).message.includes('is not in refs');
  }
}

/** Matches the Rust core's error message for a mistake in a schema, and captures its location. */
const MISTAKE = /^Contract ".*?": (?:schema|version (\d+)|refs\["(.*?)"\]): at (\S*?)#(.*?): (.*)/s;

/** Compiles the contract. A mistake is reported at the line where it was written. */
export async function contractOf(source: Source, file: string): Promise<Contract> {
  try {
    return defineContract(source.definition);
  } catch (cause) {
    const { message } = cause as Error;
    const [, version = '', inRefs, key, pointer, what] = MISTAKE.exec(message) ?? [];
    const document = source.documents.get(inRefs ?? key);
    const start = document ? { document, pointer: '' } : source.schemas.get(version);
    if (!what || !start) throw new FileFault({ file }, message, { cause });
    const place = inside(start, ...keysOf(percentDecode(pointer)));
    const position = await positionOf(place);
    const where = `${version && `version ${version}: `}at #${place.pointer}`;
    const isGuess = what.includes('in draft 2020-12') && !draftOf(place.document.value);
    const advice = isGuess ? '. Name an older draft with $schema or --draft' : '';
    // For a contract file that was used as written, the core's message is already accurate.
    const isAsWritten = source.definition === source.place.document.value;
    const fault = isAsWritten
      ? new FileFault({ file }, message, { cause })
      : new FileFault(position, `${where}: ${what}${advice}`, { cause });
    throw Object.assign(fault, { position });
  }
}
