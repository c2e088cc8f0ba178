"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.isOnlyAPart = void 0;
exports.findContracts = findContracts;
exports.findSources = findSources;
const asyncapi_js_1 = require("./asyncapi.js");
const folder_js_1 = require("./folder.js");
const kinds_js_1 = require("./kinds.js");
const load_contract_js_1 = require("./load-contract.js");
const repository_js_1 = require("./repository.js");
const source_js_1 = require("./source.js");
/** In the order of their locations. Definitions that only serve other contracts are left out. */
async function findContracts(folder, options = {}) {
    const results = [];
    for (const found of await findSources(folder, options)) {
        if (found.error)
            results.push(found);
        if (found.error || (0, exports.isOnlyAPart)(found))
            continue;
        results.push(await (0, source_js_1.contractOf)(found.source, found.file).then((contract) => ({ ...found, contract }), (error) => ({ ...found, error })));
    }
    return results;
}
const isOnlyAPart = ({ kind, isShared }) => kind === 'definitions' && isShared;
exports.isOnlyAPart = isOnlyAPart;
/** The same, but nothing is compiled or left out. */
async function findSources(folder, options) {
    const { refs = [], draft, strict, nameOf, isExcluded, isExpected, onFile } = options;
    const repository = new repository_js_1.Repository({ refs: [folder, refs].flat(), draft, strict }, nameOf);
    const files = await (0, folder_js_1.listFiles)(folder, isExcluded);
    const found = [];
    for (const [done, listed] of files.entries()) {
        onFile?.(done, files.length);
        const file = repository.nameOf(listed.path);
        const unreadable = (error) => ({
            location: listed.name,
            name: listed.name,
            file,
            error,
        });
        const reading = readFile(listed, repository, isExpected?.(listed.name) === true);
        found.push(...(await reading.catch((error) => [unreadable(error)])));
    }
    markShared(found.filter((one) => !one.error));
    return found.filter(({ location }) => !isExcluded?.(location));
}
async function readFile({ name, path, error }, repository, isExpected) {
    if (error)
        throw error;
    const document = await repository.read(path);
    const { file, value, fault } = document;
    const kind = (0, kinds_js_1.kindAmongOthers)(value, name) ?? (isExpected ? (0, kinds_js_1.kindWhenNamed)(value, name) : undefined);
    if (fault && (kind || isExpected))
        throw fault;
    if (!kind)
        return [];
    const top = { document, pointer: '' };
    const found = [];
    async function add(fragment, reading) {
        const located = { location: fragment ? `${name}#${fragment}` : name, name, file };
        found.push(await reading.then((source) => ({ ...located, kind: kind, source, isShared: false }), (error) => ({ ...located, error })));
    }
    if (kind === 'contract file')
        await add('', (0, source_js_1.fromContractFile)(document, repository));
    if (kind === 'schema')
        await add('', (0, source_js_1.fromSchema)(top, repository));
    for (const [, place] of kind === 'definitions' ? (0, load_contract_js_1.definitionsIn)(top) : []) {
        await add(place.pointer, (0, source_js_1.fromSchema)(place, repository));
    }
    for (const message of kind === 'AsyncAPI' ? await (0, asyncapi_js_1.messagesOf)(document, repository) : []) {
        await add(message.fragment, (0, source_js_1.fromMessage)(message, repository));
    }
    return found;
}
/** Two that refer only to each other do not count, or neither would be judged. */
function markShared(contracts) {
    const keyOf = ({ document, pointer }) => `${document.path}#${pointer}`;
    const byPlace = new Map(contracts.map((contract) => [keyOf(contract.source.place), contract]));
    const used = new Map(contracts.map((contract) => {
        const places = [...contract.source.targets, ...contract.source.schemas.values()];
        return [contract, new Set(places.map((place) => byPlace.get(keyOf(place))))];
    }));
    for (const [user, others] of used) {
        for (const other of others) {
            if (other && other !== user && !used.get(other)?.has(user))
                other.isShared = true;
        }
    }
}
