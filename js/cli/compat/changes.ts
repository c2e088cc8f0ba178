// Judges how each contract has changed between the deployed folder and the proposed one.
import { isDeepStrictEqual } from 'node:util';
import type { Compatibility, DeployOrder, Finding } from '../../boundary/compat.js';
import { uncheckedContract } from '../../boundary/contract/contract.js';
import { positionOf } from '../../files/document.js';
import { FileFault, type Position } from '../../files/file-errors.js';
import type { FoundContract, Readable } from '../../files/find-contracts.js';
import { changedDocuments, placeOfField } from '../../files/locate.js';
import { contractOf, type Source } from '../../files/source.js';
import { newTypesAmong } from './catalogs.js';
import { headerFindings, joinedChannelsAmong, lostChannels } from './channels.js';
import { safeOrder } from './order.js';
import type { Pair } from './pairs.js';
import type { Side } from './sides.js';

/** `mended` means that the proposed contract can be read, but the deployed one could not. */
export const STATUSES = [
  'unchanged',
  'added',
  'changed',
  'removed',
  'mended',
  'unreadable',
] as const;
export type Status = (typeof STATUSES)[number];

/** One contract's change, in the form that `--json` prints. */
export interface ContractChange extends Position {
  status: Status;
  location: string;
  /** The contract's name. It is absent if the contract cannot be read. */
  contract?: string;
  movedFrom?: string | undefined;
  /**
   * Set for a removed schema that other contracts referred to. Those contracts are judged instead.
   */
  wasShared?: true | undefined;
  /** The other files whose changes have affected this contract. */
  through?: string[];
  deployOrder?: DeployOrder;
  findings?: (Finding & Position)[];
  error?: string;
}

type Proved = Pick<Side, 'contract' | 'source'>;

export async function prove(deployed: Proved, proposed: Proved): Promise<Compatibility> {
  // The prover is large, and a run without changes does not need it.
  const { checkCompatibility } = await import('../../boundary/compat.js');
  // A name derived from a file's name, a title or a key is incidental, so a change to it is no
  // rename.
  const isNamed = [deployed, proposed].every(({ source }) => !source?.hasDerivedName);
  const { name, formerNames } = proposed.contract.toJSON();
  const from = isNamed
    ? deployed.contract
    : uncheckedContract({ ...deployed.contract.toJSON(), name, formerNames });
  const ofPayload = checkCompatibility(from, proposed.contract);
  const [before, after] = [deployed.source?.carriage, proposed.source?.carriage];
  if (!before || !after) return ofPayload;
  const findings = [
    ...ofPayload.findings,
    ...lostChannels(before, after),
    ...headerFindings(before, after, checkCompatibility),
  ];
  return { deployOrder: safeOrder(findings), findings };
}

/**
 * Gives each finding its file and line, and lists the changed files other than the contract's own.
 */
export async function explain(findings: Finding[], sources: [Source, Source], own: Position) {
  const changed = changedDocuments(...sources);
  const files = new Set([...changed.keys()].map(({ file }) => file));
  const located = [];
  for (const finding of findings) {
    const place = await placeOfField(sources[1], finding, changed);
    located.push({ ...finding, ...(place ? await positionOf(place) : own) });
  }
  return { through: [...files].filter((file) => file !== own.file).sort(), findings: located };
}

/**
 * Returns a function that judges one of `pairs`. It needs them all to know the deployed channels
 * and catalogs. `whenDeployed` is a phrase such as "at main", which prefixes an error in a deployed
 * file.
 */
export function judgeAmong(pairs: Pair[], whenDeployed: string) {
  const [joinedChannels, newType] = [joinedChannelsAmong(pairs), newTypesAmong(pairs)];
  return async (pair: Pair): Promise<ContractChange> => {
    const change = await judgeContract(pair, whenDeployed);
    const [before, after] = pair;
    if (!after || after.error || change.status === 'unreadable') return change;
    const arrivals = [...joinedChannels(before, after), ...newType(after)];
    if (arrivals.length === 0) return change;
    const own = await positionOf(after.source.place);
    const findings = [...(change.findings ?? []), ...arrivals.map((one) => ({ ...one, ...own }))];
    const status = change.status === 'unchanged' ? 'changed' : change.status;
    return { ...change, ...own, status, deployOrder: safeOrder(findings), findings };
  };
}

async function judgeContract(
  [deployed, proposed]: Pair,
  whenDeployed: string,
): Promise<ContractChange> {
  if (!proposed) return removal(deployed as FoundContract);
  const { location, file } = proposed;
  try {
    if (proposed.error) throw proposed.error;
    const { source } = proposed;
    const hasMoved = deployed && !deployed.error && deployed.location !== location;
    const movedFrom = hasMoved ? deployed.location : undefined;
    const about = { location, contract: source.definition.name, movedFrom, file };
    if (deployed && !deployed.error && isSame(deployed.source, source)) {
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
    const explained = await explain(proved.findings, [(deployed as Readable).source, source], own);
    return { status: 'changed', ...about, ...own, deployOrder: proved.deployOrder, ...explained };
  } catch (error) {
    const position = error instanceof FileFault ? error.position : { file };
    return { status: 'unreadable', location, ...position, error: (error as Error).message };
  }
}

function isSame(before: Source, after: Source): boolean {
  const [one, other] = [before, after].map(({ definition, carriage, hasDerivedName }) => ({
    ...definition,
    name: hasDerivedName ? undefined : definition.name,
    carriage,
  }));
  return isDeepStrictEqual(one, other);
}

function removal(found: FoundContract): ContractChange {
  const { location, file } = found;
  if (found.error) return { status: 'removed', location, file };
  const contract = found.source.definition.name;
  return { status: 'removed', location, file, contract, wasShared: found.isShared || undefined };
}

/**
 * Compares two contracts. An error in the deployed contract is returned, and an error in the
 * proposed one is thrown. The prover compiles both itself, so they are compiled here only to
 * explain why the prover failed.
 */
async function proveOrFindFault(
  deployed: FoundContract,
  proposed: Readable,
): Promise<Compatibility | Error> {
  if (!deployed.error) {
    const [from, to] = [deployed, proposed].map(({ source }) => ({
      contract: uncheckedContract(source.definition),
      source,
    }));
    const proved = await prove(from, to).catch(() => undefined);
    if (proved) return proved;
  }
  const after = await contractOf(proposed.source, proposed.file);
  if (deployed.error) return deployed.error;
  return contractOf(deployed.source, deployed.file).then(
    (contract) => prove({ contract, source: deployed.source }, { ...proposed, contract: after }),
    (fault: Error) => fault,
  );
}
