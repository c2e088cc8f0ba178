// Finds which deployed contract each proposed one takes the place of.
import { type Members, valueAt } from '../../files/document.js';
import { type FoundContract, isOnlyAPart, type Readable } from '../../files/find-contracts.js';
import { outlineOf } from '../../files/outline.js';

export type Pair = [deployed: FoundContract | undefined, proposed: FoundContract | undefined];

/**
 * Pairs contracts by location. The rest are paired by `IDENTITIES`, which detect a moved contract.
 */
export function pairUp(deployed: FoundContract[], proposed: FoundContract[]): Pair[] {
  const [before, after] = [deployed, proposed].map(
    (side) => new Map(side.map((found) => [found.location, found])),
  );
  // A file that cannot be read stands for all the contracts that it may hold.
  const brokenFile = (side: typeof before, { name }: FoundContract) =>
    side.get(name)?.error && side.get(name);
  const partners = new Map(proposed.map((found) => [found, before.get(found.location)]));
  const gone = new Set(
    deployed.filter((found) => !after.has(found.location) && !brokenFile(after, found)),
  );
  for (const found of proposed) {
    const broken = partners.get(found) ? undefined : brokenFile(before, found);
    if (!broken) continue;
    partners.set(found, broken);
    gone.delete(broken);
  }
  for (const identify of IDENTITIES) {
    const arrived = proposed.filter((found) => !partners.get(found));
    const origins = byUniqueIdentity(gone, (found) => identify(found, 'deployed'));
    if (origins.size === 0) continue;
    for (const [identity, found] of byUniqueIdentity(arrived, (it) => identify(it, 'proposed'))) {
      const origin = origins.get(identity);
      if (origin && !partners.get(found) && gone.delete(origin)) partners.set(found, origin);
    }
  }
  const pairs: Pair[] = [...partners].map(([found, partner]) => [partner, found]);
  for (const found of gone) pairs.push([found, undefined]);
  // A definition that other contracts refer to is judged as part of those contracts.
  return pairs.filter((pair) =>
    pair.some((found) => found && (found.error || !isOnlyAPart(found))),
  );
}

export function isOfCatalog(found: FoundContract): found is Readable & { kind: 'catalog' } {
  return !found.error && found.kind === 'catalog';
}

/** Returns the end of a contract's location, from the `#` that follows the file's name. */
export const fragmentOf = ({ location, name }: FoundContract) => location.slice(name.length);

/** Each returns a contract's identity, a list of several, or a falsy value if it has none. */
const IDENTITIES: ((found: Readable, side: 'deployed' | 'proposed') => unknown)[] = [
  ({ source: { place } }) => outlineOf(place.document).resources.get(place.pointer)?.uri,
  // A schema without a title is named after its file, such as `created`, which is too weak a match.
  ({ kind, source }) =>
    (kind !== 'schema' || (valueAt(source.place) as Members).title) &&
    `${kind} ${source.definition.name}`,
  ({ source: { definition } }, side) =>
    [side === 'deployed' && definition.name, definition.formerNames].flat(),
  ({ source }) => JSON.stringify(source.definition),
  // An AsyncAPI message's key is never sent, so a renamed message is matched by channels and
  // payload.
  ({ name, source: { carriage, definition } }) =>
    carriage?.addresses.length && JSON.stringify([name, carriage.addresses, definition.schema]),
];

function byUniqueIdentity(
  contracts: Iterable<FoundContract>,
  identify: (found: Readable) => unknown,
) {
  const byIdentity = new Map<unknown, FoundContract | undefined>();
  for (const found of contracts) {
    if (found.error) continue;
    for (const own of new Set([identify(found)].flat().filter(Boolean))) {
      // A catalog's file may move, but the job type must match, since the type selects the handler.
      const identity = isOfCatalog(found) ? own + fragmentOf(found) : own;
      byIdentity.set(identity, byIdentity.has(identity) ? undefined : found);
    }
  }
  return new Map(
    [...byIdentity].filter((entry): entry is [unknown, FoundContract] => entry[1] !== undefined),
  );
}
