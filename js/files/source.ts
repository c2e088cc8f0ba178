// Makes a contract's definition from a contract file, a schema or an AsyncAPI message, and
// remembers where each part of it was written.
import { basename } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { defineContract } from '../boundary/contract/contract.js';
import type { Contract, ContractFile } from '../boundary/contract/contract-types.js';
import { type Message, payloadOf, schemaIn } from './asyncapi.js';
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
  valueAt,
} from './document.js';
import { type Dialect, dialectOf } from './drafts.js';
import { FileFault } from './file-errors.js';
import { BASE_URI, joinUri } from './outline.js';
import { addToIndex, type Index, type Repository } from './repository.js';

export interface Source {
  definition: ContractFile;
  /** Where each schema was written, by version. That of a contract without versions is under ''. */
  schemas: Map<string, Place>;
  /** The documents of `definition.refs`, by key. */
  documents: Map<string, Document>;
  /** Where its references lead. */
  targets: Place[];
}

const text = (value: unknown) => (typeof value === 'string' && value !== '' ? value : undefined);

export async function fromSchema(named: Place, repository: Repository): Promise<Source> {
  const place = await schemaIn(named);
  const { document, pointer } = named;
  const members: Members = Object(valueAt(place));
  const fileName = basename(document.path).replace(/(\.schema)?\.(json|ya?ml)$/i, '');
  const name = keysOf(pointer).at(-1) || (text(members.title) ?? fileName);
  return bundled({ name, members, place, dialect: dialectOf(document.value) }, repository);
}

export async function fromMessage(message: Message, repository: Repository): Promise<Source> {
  const { fragment, members: own } = message;
  const name = fragment.startsWith('/') ? keysOf(fragment).slice(1).join('/') : fragment;
  const members = { ...own, description: own.description ?? own.summary };
  return bundled({ name, members, ...(await payloadOf(message, repository)) }, repository);
}

async function bundled(
  from: { name: string; members: Members; place: Place; dialect: Dialect | undefined },
  repository: Repository,
): Promise<Source> {
  const { name, members, place, dialect } = from;
  const bundle = new Bundle(repository, dialect);
  // A message that states no payload may have any.
  const schema = valueAt(place) === undefined ? {} : await bundle.add(place);
  const about = { description: text(members.description), owner: text(members['x-owner']) };
  const definition = { name, ...about, schema, refs: bundle.refs() };
  const { documents, targets } = bundle;
  return { definition, schemas: new Map([['', place]]), documents, targets };
}

export async function fromContractFile(document: Document, repository: Repository) {
  const top = { document, pointer: '' };
  const written = document.value as ContractFile;
  const asDocuments = (places: [string, Place][]) =>
    new Map(places.map(([key, place]) => [key, innerDocument(place)]));
  const inline = asDocuments(placesIn(inside(top, 'refs')));
  const versions = placesIn(inside(top, 'versions'));
  const roots = asDocuments('versions' in written ? versions : [['', inside(top, 'schema')]]);
  const schemas = new Map([...roots].map(([key, document]) => [key, { document, pointer: '' }]));
  const source: Source = { definition: written, schemas, documents: inline, targets: [] };
  if (isComplete(written) && !document.isYaml) return source;

  const given: Index = new Map();
  for (const [key, document] of inline) {
    given.set(joinUri(BASE_URI, key), [{ document, pointer: '' }]);
    addToIndex(given, document);
  }
  const bundle = new Bundle(repository, {}, given);
  const entries: [string, unknown][] = [];
  for (const [version, place] of schemas) entries.push([version, await bundle.add(place)]);
  const bundledSchemas = isMembers(written.versions)
    ? { versions: Object.fromEntries(entries) }
    : { schema: entries[0]?.[1] };
  const definition = { ...written, ...bundledSchemas, refs: bundle.refs() } as ContractFile;
  return { definition, schemas, documents: bundle.documents, targets: bundle.targets };
}

/** A contract file that needs no other file is taken as it is written, mistakes and all. */
function isComplete(definition: ContractFile): boolean {
  try {
    defineContract(definition);
    return true;
  } catch (error) {
    return !(error as Error).message.includes('is not in refs');
  }
}

/** How the core says where a mistake is. */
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
    const where = `${version && `version ${version}: `}at #${place.pointer}`;
    throw new FileFault(await positionOf(place), `${where}: ${what}`, { cause });
  }
}
