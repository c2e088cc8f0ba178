// Reads each file once, and finds what a `$ref` names among them. Nothing is fetched.
import { realpath, stat } from 'node:fs/promises';
import { dirname, isAbsolute, join, resolve } from 'node:path';
import { unescape as percentDecode } from 'node:querystring';
import { isDeepStrictEqual } from 'node:util';
import {
  type Document,
  faultAt,
  inside,
  isMembers,
  keysOf,
  type Place,
  readDocument,
  valueAt,
} from './document.js';
import { type Draft, isOfficial } from './drafts.js';
import { EXTENSIONS, listFiles } from './folder.js';
import { BASE_URI, joinUri, outlineOf, resourceAt } from './outline.js';
import { displayName, isWithin } from './paths.js';

/** The options of `loadContract` and `loadCatalog`. */
export interface LoadOptions {
  /**
   * Folders in which to look up a `$ref`, by `$id` or by path, if it names no file relative to the
   * referring file. Default: none.
   */
  refs?: string | readonly string[] | undefined;
  /**
   * The JSON Schema draft to assume where `$schema` is missing or names no known draft. Default:
   * 2020-12, or the draft that an enclosing OpenAPI or AsyncAPI document implies.
   */
  draft?: Draft | undefined;
  /**
   * With false, a misspelled keyword such as `requierd` only causes a warning. Default: true, which
   * makes loading fail.
   */
  strict?: boolean | undefined;
}

/** Places by the URI in their `$id`. */
export type PlacesById = Map<string, Place[]>;

/** How many references in a row may lead to another reference. */
const MAX_HOPS = 100;

export class Repository {
  readonly draft: Draft | undefined;
  /** Settings that are applied to every contract that is read, over the contract's own. */
  readonly settings: { strict?: false };
  readonly nameOf: (path: string) => string;
  readonly #folders: string[];
  readonly #documents = new Map<string, Promise<Document>>();
  readonly #indexes = new Map<string, Promise<PlacesById>>();
  readonly #files = new Map<string, Promise<string | undefined>>();

  constructor({ refs = [], draft, strict }: LoadOptions, nameOf = displayName) {
    this.#folders = [refs].flat();
    this.draft = draft;
    this.settings = strict === false ? { strict } : {};
    this.nameOf = nameOf;
  }

  /**
   * Reads a file once. `path` must have its symbolic links resolved. The result may have a `fault`.
   */
  read(path: string): Promise<Document> {
    return cached(this.#documents, path, async () => ({
      ...(await readDocument(path, this.nameOf(path))),
      assumedDraft: this.draft?.toString(),
    }));
  }

  /**
   * Returns the target of the `reference` at `from`, or undefined if it is an official metaschema.
   */
  async resolve(from: Place, reference: unknown, given?: PlacesById): Promise<Place | undefined> {
    if (typeof reference !== 'string') {
      throw await faultAt(from, '$ref must be a string. In YAML, put one with # in quotes');
    }
    const [uri, fragment = ''] = reference.split(/#(.*)/s);
    const resource = resourceAt(from);
    const top = { document: from.document, pointer: '' };
    if (isOfficial(joinUri(resource.uri, uri)) && uri !== '') return undefined;
    // As a fallback, resolve `#/...` from the top of the file and ignore `$id`, as AsyncAPI tools
    // do.
    const starts =
      uri === '' ? [{ ...top, ...resource }, top] : [await this.find(from, uri, given)];
    for (const start of starts) {
      if (!start) {
        const advice = 'Nothing is fetched: name the folder that holds it with --refs';
        throw await faultAt(from, `$ref ${JSON.stringify(reference)} names no file. ${advice}`);
      }
      const target = placeOfFragment(start, fragment);
      if (target) return target;
    }
    const { file } = (starts[0] as Place).document;
    throw await faultAt(from, `$ref names #${fragment}, which is not in ${file}`);
  }

  /**
   * Follows a chain of `$ref` objects to its end. It stops at an object that `standsIn` rejects.
   */
  async follow(start: Place, standsIn = (_: object) => true): Promise<Place> {
    let place = start;
    for (let hops = 0; hops < MAX_HOPS; hops++) {
      const value = valueAt(place);
      if (!isMembers(value) || !('$ref' in value) || !standsIn(value)) return place;
      const target = await this.resolve(inside(place, '$ref'), value.$ref);
      if (!target) return place;
      place = target;
    }
    throw await faultAt(start, `$ref leads in a circle, or through over ${MAX_HOPS} others`);
  }

  /** The document, or the part with an `$id`, that `uri` names. */
  async find(from: Place, uri: string, given?: PlacesById): Promise<Place | undefined> {
    const { document } = from;
    // The second URI is for a relative `$id` such as `common/user.json` that references repeat
    // verbatim.
    const uris = [joinUri(resourceAt(from).uri, uri), joinUri(BASE_URI, uri)];
    const own = outlineOf(document).pointers.get(uris[0]);
    if (own !== undefined) return { document, pointer: own };
    const [inContractFile] = uris.flatMap((known) => given?.get(known) ?? []);
    if (inContractFile) return inContractFile;

    const written = percentDecode(uri.replace(/^file:(\/\/)?/, ''));
    const path = /^[a-z][\w+.-]+:/i.test(written) ? undefined : written;
    // A leading slash means the top of a `refs` folder. If it meant the root of the disk, both
    // sides of a comparison would read the current file.
    const beside = path && !isAbsolute(path) && (await this.#open(dirname(document.path), path));
    if (beside) return beside;
    const containsDocument = (folder: string) => Number(isWithin(resolve(folder), document.path));
    for (const folder of this.#folders.toSorted(
      (a, b) => containsDocument(b) - containsDocument(a),
    )) {
      const index = await cached(this.#indexes, folder, () => this.#index(folder));
      const byId = uris.map((known) => index.get(known)).find(Boolean) ?? [];
      const rival = byId.find((place) => !isDeepStrictEqual(valueAt(place), valueAt(byId[0])));
      if (byId.length > 0 && !rival) return throwIfFaulty(byId[0]);
      const byPath = path && (await this.#open(folder, path));
      if (byPath) return byPath;
      if (!rival) continue;
      const files = `${byId[0].document.file} and ${rival.document.file}`;
      throw await faultAt(from, `${JSON.stringify(uri)} is the $id of both ${files}`);
    }
    return undefined;
  }

  async #open(folder: string, name: string): Promise<Place | undefined> {
    const written = join(folder, name);
    const path = await cached(this.#files, written, async () => {
      for (const candidate of ['', ...EXTENSIONS].map((extension) => written + extension)) {
        if ((await stat(candidate).catch(() => undefined))?.isFile()) return realpath(candidate);
      }
      return undefined;
    });
    return path === undefined
      ? path
      : throwIfFaulty({ document: await this.read(path), pointer: '' });
  }

  async #index(folder: string): Promise<PlacesById> {
    const index: PlacesById = new Map();
    for (const { path } of await listFiles(folder)) {
      // Skip broken files, which may be unrelated. A reference to one is reported as naming no
      // file.
      const document = await this.read(path).catch(() => undefined);
      if (document) addToIndex(index, document);
    }
    return index;
  }
}

export function addToIndex(index: PlacesById, document: Document): void {
  for (const { uri, pointer } of outlineOf(document).resources.values()) {
    cached(index, uri, () => []).push({ document, pointer });
  }
}

/** `fragment` is a JSON Pointer or an anchor. */
export function placeOfFragment(start: Place, fragment: string): Place | undefined {
  const { document } = start;
  const decoded = percentDecode(fragment);
  if (decoded !== '' && !decoded.startsWith('/')) {
    const pointer = outlineOf(document).pointers.get(`${resourceAt(start).uri}#${decoded}`);
    return pointer === undefined ? undefined : { document, pointer };
  }
  const place = inside(start, ...keysOf(decoded));
  return valueAt(place) === undefined ? undefined : place;
}

function throwIfFaulty(place: Place): Place {
  if (place.document.fault) throw place.document.fault;
  return place;
}

export function cached<Key, Value>(cache: Map<Key, Value>, key: Key, make: () => Value): Value {
  if (!cache.has(key)) cache.set(key, make());
  return cache.get(key) as Value;
}
