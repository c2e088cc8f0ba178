// Finds which deployed contract each proposed one takes the place of.
import { valueAt } from '../../files/document.js';
import { isOnlyAPart } from '../../files/find-contracts.js';
import { outlineOf } from '../../files/outline.js';
/** Contracts pair by location, and those left over by what shows that one has only moved. */
export function pairUp(deployed, proposed) {
    const [before, after] = [deployed, proposed].map((side) => new Map(side.map((found) => [found.location, found])));
    // A file that cannot be read stands for all the contracts that it may hold.
    const brokenFile = (side, { name }) => side.get(name)?.error && side.get(name);
    const partners = new Map(proposed.map((found) => [found, before.get(found.location)]));
    const gone = new Set(deployed.filter((found) => !after.has(found.location) && !brokenFile(after, found)));
    for (const found of proposed) {
        const broken = partners.get(found) ? undefined : brokenFile(before, found);
        if (!broken)
            continue;
        partners.set(found, broken);
        gone.delete(broken);
    }
    for (const identify of IDENTITIES) {
        const arrived = proposed.filter((found) => !partners.get(found));
        const origins = soleBearers(gone, identify);
        for (const [identity, found] of origins.size > 0 ? soleBearers(arrived, identify) : []) {
            const origin = origins.get(identity);
            if (origin && gone.delete(origin))
                partners.set(found, origin);
        }
    }
    const pairs = [...partners].map(([found, partner]) => [partner, found]);
    for (const found of gone)
        pairs.push([found, undefined]);
    // A definition that only serves other contracts is judged as a part of those.
    return pairs.filter((pair) => pair.some((found) => found && (found.error || !isOnlyAPart(found))));
}
const IDENTITIES = [
    ({ source: { place } }) => outlineOf(place.document).resources.get(place.pointer)?.uri,
    // Without a title, a schema's name is only that of its file, such as `created`.
    ({ kind, source }) => (kind !== 'schema' || valueAt(source.place).title) &&
        `${kind} ${source.definition.name}`,
    ({ source }) => JSON.stringify(source.definition),
    // An AsyncAPI message's key is no part of what is sent.
    ({ name, source: { carriage, definition } }) => carriage?.addresses.length && JSON.stringify([name, carriage.addresses, definition.schema]),
];
function soleBearers(contracts, identify) {
    const bearers = new Map();
    for (const found of contracts) {
        const identity = !found.error && identify(found);
        if (identity)
            bearers.set(identity, bearers.has(identity) ? undefined : found);
    }
    return new Map([...bearers].filter((entry) => entry[1] !== undefined));
}
