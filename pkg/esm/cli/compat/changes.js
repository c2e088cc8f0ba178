// Judges what has become of each contract, between the deployed folder and the proposed one.
import { isDeepStrictEqual } from 'node:util';
import { uncheckedContract } from '../../boundary/contract/contract.js';
import { positionOf } from '../../files/document.js';
import { FileFault } from '../../files/file-errors.js';
import { changedDocuments, placeOfField } from '../../files/locate.js';
import { contractOf } from '../../files/source.js';
/** `mended` is for a contract that can be read now, and could not as it was deployed. */
export const STATUSES = [
    'unchanged',
    'added',
    'changed',
    'removed',
    'mended',
    'unreadable',
];
export async function prove(deployed, proposed) {
    // The prover is large, and a run without changes does not need it.
    const { checkCompatibility } = await import('../../boundary/compat.js');
    return checkCompatibility(deployed, proposed);
}
/** Says where each finding is, and through which other files than `own` it came. */
export async function explain(findings, sources, own) {
    const changed = changedDocuments(...sources);
    const files = new Set([...changed.keys()].map(({ file }) => file));
    const located = [];
    for (const finding of findings) {
        const place = await placeOfField(sources[1], finding, changed);
        located.push({ ...finding, ...(place ? await positionOf(place) : own) });
    }
    return { through: [...files].filter((file) => file !== own.file).sort(), findings: located };
}
/** `whenDeployed` comes before an error in a deployed file, as in "at main". */
export async function judge([deployed, proposed], whenDeployed) {
    if (!proposed)
        return removal(deployed);
    const { location, file } = proposed;
    try {
        if (proposed.error)
            throw proposed.error;
        const { source } = proposed;
        const hasMoved = deployed && !deployed.error && deployed.location !== location;
        const movedFrom = hasMoved ? deployed.location : undefined;
        const about = { location, contract: source.definition.name, movedFrom, file };
        if (deployed &&
            !deployed.error &&
            isDeepStrictEqual(deployed.source.definition, source.definition)) {
            await contractOf(source, file);
            return { status: 'unchanged', ...about };
        }
        const own = await positionOf(source.place);
        const proved = deployed && (await proveOrFindFault(deployed, proposed));
        if (!proved) {
            await contractOf(source, file);
            return { status: 'added', ...about, ...own };
        }
        if (proved instanceof Error) {
            return { status: 'mended', ...about, ...own, error: `${whenDeployed}, ${proved.message}` };
        }
        const explained = await explain(proved.findings, [deployed.source, source], own);
        return { status: 'changed', ...about, ...own, deployOrder: proved.deployOrder, ...explained };
    }
    catch (error) {
        const position = error instanceof FileFault ? error.position : { file };
        return { status: 'unreadable', location, ...position, error: error.message };
    }
}
function removal(found) {
    const { location, file } = found;
    if (found.error)
        return { status: 'removed', location, file };
    const contract = found.source.definition.name;
    return { status: 'removed', location, file, contract, wasShared: found.isShared || undefined };
}
/**
 * Returns the fault of the deployed side, and throws that of the proposed one. The prover compiles
 * both itself, so they are defined only to explain why it could not.
 */
async function proveOrFindFault(deployed, proposed) {
    if (!deployed.error) {
        const [from, to] = [deployed, proposed].map(({ source }) => uncheckedContract(source.definition));
        const proved = await prove(from, to).catch(() => undefined);
        if (proved)
            return proved;
    }
    const after = await contractOf(proposed.source, proposed.file);
    if (deployed.error)
        return deployed.error;
    return contractOf(deployed.source, deployed.file).then((before) => prove(before, after), (fault) => fault);
}
