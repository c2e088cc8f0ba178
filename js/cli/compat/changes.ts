// Judges what has become of each contract, between the deployed folder and the proposed one.
import { isDeepStrictEqual } from 'node:util';
import type { Compatibility, DeployOrder, Finding } from '../../boundary/compat.js';
import { builtInContract as uncompiled } from '../../boundary/contract/contract.js';
import type { Contract } from '../../boundary/contract/contract-types.js';
import { type Document, type Members, positionOf, valueAt } from '../../files/document.js';
import { FileFault, type Position } from '../../files/file-errors.js';
import { type Found, isOnlyAPart, type Readable } from '../../files/find-contracts.js';
import { changedDocuments, placeOfField } from '../../files/locate.js';
import { contractOf, type Source } from '../../files/source.js';

export type Status = 'unchanged' | 'added' | 'removed' | 'changed' | 'unreadable';

/** As `--json` prints it. */
export interface Change extends Position {
  status: Status;
  location: string;
  /** Its name, unless it cannot be read. */
  contract?: string;
  movedFrom?: string | undefined;
  /** Set for a removed schema that others referred to. Those are judged in its stead. */
  wasShared?: true | undefined;
  /** The other files that it has changed through. */
  through?: string[];
  deployOrder?: DeployOrder;
  findings?: (Finding & Position)[];
  error?: string;
}

export async function prove(deployed: Contract, proposed: Contract): Promise<Compatibility> {
  // The prover is large, and a run without changes does not need it.
  const { checkCompatibility } = await import('../../boundary/compat.js');
  return checkCompatibility(deployed, proposed);
}

/** Says where each finding is, and through which other files than `own` it came. */
export async function explain(findings: Finding[], sources: [Source, Source], own: Position) {
  const changed = changedDocuments(...sources);
  const files = new Set([...changed.keys()].map(({ file }: Document) => file));
  const located = [];
  for (const finding of findings) {
    const place = await placeOfField(sources[1], finding, changed);
    located.push({ ...finding, ...(place ? await positionOf(place) : own) });
  }
  return { through: [...files].filter((file) => file !== own.file).sort(), findings: located };
}

export type Pair = [deployed: Found | undefined, proposed: Found | undefined];

/** Contracts pair by location, and those left over by what shows that one has only moved. */
export function pairUp(deployed: Found[], proposed: Found[]): Pair[] {
  const [before, after] = [deployed, proposed].map(
    (side) => new Map(side.map((found) => [found.location, found])),
  );
  // A file that cannot be read stands for all the contracts that it may hold.
  const brokenFile = (side: typeof before, { location }: Found) =>
    [side.get(location.split('#')[0])].find((found) => found?.error);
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
    const origins = soleBearers(gone, identify);
    for (const [identity, found] of origins.size > 0 ? soleBearers(arrived, identify) : []) {
      const origin = origins.get(identity);
      if (origin && gone.delete(origin)) partners.set(found, origin);
    }
  }
  const pairs: Pair[] = [...partners].map(([found, partner]) => [partner, found]);
  for (const found of gone) pairs.push([found, undefined]);
  // A definition that only serves other contracts is judged as a part of those.
  return pairs.filter((pair) =>
    pair.some((found) => found && (found.error || !isOnlyAPart(found))),
  );
}

const IDENTITIES: ((found: Readable) => unknown)[] = [
  ({ source }) => (valueAt(source.place) as Members)?.$id,
  // A schema's name may be only that of its file, such as `created`.
  ({ kind, source }) => kind !== 'schema' && `${kind} ${source.definition.name}`,
  ({ source }) => JSON.stringify(source.definition),
];

function soleBearers(contracts: Iterable<Found>, identify: (found: Readable) => unknown) {
  const bearers = new Map<unknown, Found | undefined>();
  for (const found of contracts) {
    const identity = !found.error && identify(found);
    if (identity) bearers.set(identity, bearers.has(identity) ? undefined : found);
  }
  return new Map([...bearers].filter((entry): entry is [unknown, Found] => entry[1] !== undefined));
}

/** `whenDeployed` comes before an error in a deployed file, as in "at main". */
export async function judge([deployed, proposed]: Pair, whenDeployed: string): Promise<Change> {
  if (!proposed) return removal(deployed as Found);
  const { location, file } = proposed;
  try {
    if (proposed.error) throw proposed.error;
    const { source } = proposed;
    const movedFrom = deployed && deployed.location !== location ? deployed.location : undefined;
    const about = { location, contract: source.definition.name, movedFrom, file };
    if (!deployed || (!deployed.error && isSame(deployed.source, source))) {
      await contractOf(source, file);
      if (deployed) return { status: 'unchanged', ...about };
      return { status: 'added', ...about, ...(await positionOf(source.place)) };
    }
    const { deployOrder, findings } = await proveFound(deployed, proposed, whenDeployed);
    const own = await positionOf(source.place);
    const explained = await explain(findings, [(deployed as Readable).source, source], own);
    return { status: 'changed', ...about, ...own, deployOrder, ...explained };
  } catch (error) {
    const position = error instanceof FileFault ? error.position : { file };
    return { status: 'unreadable', location, ...position, error: (error as Error).message };
  }
}

function removal(found: Found): Change {
  const { location, file } = found;
  if (found.error) return { status: 'removed', location, file };
  const contract = found.source.definition.name;
  return { status: 'removed', location, file, contract, wasShared: found.isShared || undefined };
}

/** The prover compiles both sides itself, so they are defined only to explain why it could not. */
async function proveFound(deployed: Found, proposed: Readable, whenDeployed: string) {
  async function define(found: Found): Promise<Contract> {
    if (found.error) throw found.error;
    return contractOf(found.source, found.file);
  }

  if (!deployed.error) {
    const [from, to] = [deployed, proposed].map(({ source }) => uncompiled(source.definition));
    const proved = await prove(from, to).catch(() => undefined);
    if (proved) return proved;
  }
  const after = await define(proposed);
  const before = await define(deployed).catch((cause) => {
    throw new Error(`${whenDeployed}, ${cause.message}`, { cause });
  });
  return prove(before, after);
}

const isSame = (one: Source, other: Source) => isDeepStrictEqual(one.definition, other.definition);
