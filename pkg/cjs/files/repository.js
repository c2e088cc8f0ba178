"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.Repository = void 0;
exports.addToIndex = addToIndex;
exports.placeOfFragment = placeOfFragment;
exports.cached = cached;
// Reads each file once, and finds what a `$ref` names among them. Nothing is fetched.
const promises_1 = require("node:fs/promises");
const node_path_1 = require("node:path");
const node_querystring_1 = require("node:querystring");
const node_util_1 = require("node:util");
const document_js_1 = require("./document.js");
const drafts_js_1 = require("./drafts.js");
const folder_js_1 = require("./folder.js");
const outline_js_1 = require("./outline.js");
const paths_js_1 = require("./paths.js");
/** How many references in a row may lead to another reference. */
const MAX_HOPS = 100;
class Repository {
    #folders;
    #documents = new Map();
    #indexes = new Map();
    #files = new Map();
    constructor({ refs = [], draft, strict }, nameOf = paths_js_1.displayName) {
        this.#folders = [refs].flat();
        this.draft = draft;
        this.settings = strict === false ? { strict } : {};
        this.nameOf = nameOf;
    }
    /** `path` leads through no link. The document may have a `fault`. */
    read(path) {
        return cached(this.#documents, path, async () => ({
            ...(await (0, document_js_1.readDocument)(path, this.nameOf(path))),
            assumedDraft: this.draft?.toString(),
        }));
    }
    /** What `reference` names, where it stands at `from`. Undefined for a draft's own document. */
    async resolve(from, reference, given) {
        if (typeof reference !== 'string') {
            throw await (0, document_js_1.faultAt)(from, '$ref must be a string. In YAML, put one with # in quotes');
        }
        const [uri, fragment = ''] = reference.split(/#(.*)/s);
        const resource = (0, outline_js_1.resourceAt)(from);
        const top = { document: from.document, pointer: '' };
        if ((0, drafts_js_1.isOfficial)((0, outline_js_1.joinUri)(resource.uri, uri)) && uri !== '')
            return undefined;
        // AsyncAPI's tools, among others, read `#/...` from the top of the file, whatever `$id` says.
        const starts = uri === '' ? [{ ...top, ...resource }, top] : [await this.find(from, uri, given)];
        for (const start of starts) {
            if (!start) {
                const cure = 'Nothing is fetched: name the folder that holds it with --refs';
                throw await (0, document_js_1.faultAt)(from, `$ref ${JSON.stringify(reference)} names no file. ${cure}`);
            }
            const target = placeOfFragment(start, fragment);
            if (target)
                return target;
        }
        const { file } = starts[0].document;
        throw await (0, document_js_1.faultAt)(from, `$ref names #${fragment}, which is not in ${file}`);
    }
    /** Where an object that only stands for another leads in the end. */
    async follow(start, standsIn = (_) => true) {
        let place = start;
        for (let hops = 0; hops < MAX_HOPS; hops++) {
            const value = (0, document_js_1.valueAt)(place);
            if (!(0, document_js_1.isMembers)(value) || !('$ref' in value) || !standsIn(value))
                return place;
            const target = await this.resolve((0, document_js_1.inside)(place, '$ref'), value.$ref);
            if (!target)
                return place;
            place = target;
        }
        throw await (0, document_js_1.faultAt)(start, `$ref leads in a circle, or through over ${MAX_HOPS} others`);
    }
    /** The document, or the part with an `$id`, that `uri` names. */
    async find(from, uri, given) {
        const { document } = from;
        // The second is for an `$id` such as `common/user.json`, which references repeat as it is.
        const uris = [(0, outline_js_1.joinUri)((0, outline_js_1.resourceAt)(from).uri, uri), (0, outline_js_1.joinUri)(outline_js_1.BASE_URI, uri)];
        const own = (0, outline_js_1.outlineOf)(document).pointers.get(uris[0]);
        if (own !== undefined)
            return { document, pointer: own };
        const [inContractFile] = uris.flatMap((known) => given?.get(known) ?? []);
        if (inContractFile)
            return inContractFile;
        const written = (0, node_querystring_1.unescape)(uri.replace(/^file:(\/\/)?/, ''));
        const path = /^[a-z][\w+.-]+:/i.test(written) ? undefined : written;
        // A leading slash means the top of a `refs` folder. From the disk's root, both sides of a
        // comparison would read today's file.
        const beside = path && !(0, node_path_1.isAbsolute)(path) && (await this.#open((0, node_path_1.dirname)(document.path), path));
        if (beside)
            return beside;
        const isHome = (folder) => Number((0, paths_js_1.isWithin)((0, node_path_1.resolve)(folder), document.path));
        for (const folder of this.#folders.toSorted((a, b) => isHome(b) - isHome(a))) {
            const index = await cached(this.#indexes, folder, () => this.#index(folder));
            const byId = uris.map((known) => index.get(known)).find(Boolean) ?? [];
            const rival = byId.find((place) => !(0, node_util_1.isDeepStrictEqual)((0, document_js_1.valueAt)(place), (0, document_js_1.valueAt)(byId[0])));
            if (byId.length > 0 && !rival)
                return sound(byId[0]);
            const byPath = path && (await this.#open(folder, path));
            if (byPath)
                return byPath;
            if (!rival)
                continue;
            const files = `${byId[0].document.file} and ${rival.document.file}`;
            throw await (0, document_js_1.faultAt)(from, `${JSON.stringify(uri)} is the $id of both ${files}`);
        }
        return undefined;
    }
    async #open(folder, name) {
        const written = (0, node_path_1.join)(folder, name);
        const path = await cached(this.#files, written, async () => {
            for (const candidate of ['', ...folder_js_1.EXTENSIONS].map((extension) => written + extension)) {
                if ((await (0, promises_1.stat)(candidate).catch(() => undefined))?.isFile())
                    return (0, promises_1.realpath)(candidate);
            }
            return undefined;
        });
        return path === undefined ? path : sound({ document: await this.read(path), pointer: '' });
    }
    async #index(folder) {
        const index = new Map();
        for (const { path } of await (0, folder_js_1.listFiles)(folder)) {
            // A file that nothing names may be broken. If one is named, its `$id` is reported as missing.
            const document = await this.read(path).catch(() => undefined);
            if (document)
                addToIndex(index, document);
        }
        return index;
    }
}
exports.Repository = Repository;
function addToIndex(index, document) {
    for (const { uri, pointer } of (0, outline_js_1.outlineOf)(document).resources.values()) {
        cached(index, uri, () => []).push({ document, pointer });
    }
}
/** `fragment` is a JSON Pointer or an anchor. */
function placeOfFragment(start, fragment) {
    const { document } = start;
    const decoded = (0, node_querystring_1.unescape)(fragment);
    if (decoded !== '' && !decoded.startsWith('/')) {
        const pointer = (0, outline_js_1.outlineOf)(document).pointers.get(`${(0, outline_js_1.resourceAt)(start).uri}#${decoded}`);
        return pointer === undefined ? undefined : { document, pointer };
    }
    const place = (0, document_js_1.inside)(start, ...(0, document_js_1.keysOf)(decoded));
    return (0, document_js_1.valueAt)(place) === undefined ? undefined : place;
}
function sound(place) {
    if (place.document.fault)
        throw place.document.fault;
    return place;
}
function cached(cache, key, make) {
    if (!cache.has(key))
        cache.set(key, make());
    return cache.get(key);
}
