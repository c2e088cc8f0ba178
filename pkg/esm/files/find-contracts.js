import { messagesOf } from './asyncapi.js';
import { listFiles } from './folder.js';
import { kindAmongOthers, kindWhenNamed } from './kinds.js';
import { definitionsIn } from './load-contract.js';
import { Repository } from './repository.js';
import { contractOf, fromContractFile, fromMessage, fromSchema } from './source.js';
/** In the order of their locations. Definitions that only serve other contracts are left out. */
export async function findContracts(folder, options = {}) {
    const results = [];
    for (const found of await findSources(folder, options)) {
        if (found.error)
            results.push(found);
        if (found.error || isOnlyAPart(found))
            continue;
        results.push(await contractOf(found.source, found.file).then((contract) => ({ ...found, contract }), (error) => ({ ...found, error })));
    }
    return results;
}
export const isOnlyAPart = ({ kind, isShared }) => kind === 'definitions' && isShared;
/** The same, but nothing is compiled or left out. */
export async function findSources(folder, options) {
    const { refs = [], draft, strict, nameOf, isExcluded, isExpected, onFile } = options;
    const repository = new Repository({ refs: [folder, refs].flat(), draft, strict }, nameOf);
    const files = await listFiles(folder, isExcluded);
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
    const kind = kindAmongOthers(value, name) ?? (isExpected ? kindWhenNamed(value, name) : undefined);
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
        await add('', fromContractFile(document, repository));
    if (kind === 'schema')
        await add('', fromSchema(top, repository));
    for (const [, place] of kind === 'definitions' ? definitionsIn(top) : []) {
        await add(place.pointer, fromSchema(place, repository));
    }
    for (const message of kind === 'AsyncAPI' ? await messagesOf(document, repository) : []) {
        await add(message.fragment, fromMessage(message, repository));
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
