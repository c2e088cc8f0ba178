// Tries a contract on live traffic, and refuses nothing.

import { optionalFunction, optionalObject, refuseUnknown } from '../options.js';
import { emitWarning } from '../warnings.js';
import { bytesOf } from './body.js';
import { checkValue, decodeForConsume, encodeForPublish } from './codec/calls.js';
import { isCatalog } from './contract/catalog.js';
import type { AnyCatalog } from './contract/catalog-types.js';
import { bindingOf } from './contract/contract.js';
import type { Contract } from './contract/contract-types.js';
import { type ErrorCode, InvalidMessageError, issueDetails } from './errors.js';
import { decodeJob } from './identity.js';
import { KeyCensus, type KeyCounts } from './key-census.js';

/** One way in which messages broke the contract. It holds nothing from any of them. */
export interface ObservedFinding {
  /** The contract's name. For a type that a catalog does not have, the catalog's. */
  readonly contract: string;
  /** `CHECK_FAILED` if the check itself threw. `OTHER` counts all beyond the first 1,000 kinds. */
  readonly code: ErrorCode | 'CHECK_FAILED' | 'OTHER';
  /** A JSON Pointer, with `*` for an array's index and for a key that no schema declares. */
  readonly path: string;
  readonly keyword: string;
  /** How many messages have had it. */
  readonly count: number;
}

export interface ObserveOptions {
  /** Called for each finding of each message. Log where `count` is 1 to see each kind once. */
  readonly onFinding?: ((finding: ObservedFinding) => unknown) | undefined;
  /** `publish` checks a value as encode would, `unknownFields` included. Default: `consume`. */
  readonly side?: 'consume' | 'publish' | undefined;
}

export interface ObserverReport {
  readonly seen: number;
  readonly refused: number;
  /** The most frequent comes first. */
  readonly findings: ObservedFinding[];
  /** The valid messages whose `idempotencyKey` an earlier one had. */
  readonly keys: KeyCounts;
}

export interface ContractObserver {
  /** Takes a body, as text or bytes, or a value. It never throws, and changes nothing. */
  observe(bodyOrValue: unknown): void;
  report(): ObserverReport;
}

export interface CatalogObserver {
  /** The same, for a message of this type. */
  observe(type: string | undefined, bodyOrValue: unknown): void;
  report(): ObserverReport;
}

type FindingKind = Omit<ObservedFinding, 'count'>;

const MAX_KINDS = 1000;

/** Counts what a contract would refuse, so that it can be tried before it is enforced. */
export function observeContract(catalog: AnyCatalog, options?: ObserveOptions): CatalogObserver;
export function observeContract(contract: Contract, options?: ObserveOptions): ContractObserver;
export function observeContract(
  subject: Contract | AnyCatalog,
  options?: ObserveOptions,
): ContractObserver | CatalogObserver {
  optionalObject(options, 'options', '{ onFinding }');
  const { onFinding, side = 'consume', ...rest } = options ?? {};
  refuseUnknown(rest, 'observeContract');
  optionalFunction(onFinding, 'onFinding');
  if (side !== 'consume' && side !== 'publish') {
    throw new TypeError("side must be 'consume' or 'publish'.");
  }
  // Throws now for what is no contract, since observe() cannot.
  if (!isCatalog(subject)) bindingOf(subject as Contract);
  const other: FindingKind = { contract: subject.name, code: 'OTHER', path: '', keyword: '' };
  const census = new KeyCensus();
  const findings = new Map<string, ObservedFinding>();
  let [seen, refused, hasWarned] = [0, 0, false];

  function check(bodyOrValue: unknown, contract: Contract, type: string): void {
    const body = bytesOf(bodyOrValue);
    const isPublished = !body && side === 'publish';
    const encoded = isPublished ? encodeForPublish(bodyOrValue, contract) : body;
    if (!encoded) checkValue(bodyOrValue, contract);
    if (contract.idempotencyKey) {
      const job = decodeJob(encoded ?? bytesOf(JSON.stringify(bodyOrValue, withDigits)), contract);
      if (job.ok) census.add(type, job);
      else if (body) throw job.error;
    } else if (body) decodeForConsume(body, contract);
  }

  function observe(bodyOrValue: unknown, type?: string): void {
    seen++;
    let name = type as string;
    try {
      const contract = isCatalog(subject) ? subject.contractFor(type) : (subject as Contract);
      ({ name } = contract);
      check(bodyOrValue, contract, type ?? '');
    } catch (error) {
      refused++;
      count(kindsOf(error, name));
    }
  }

  function count(kinds: FindingKind[]): void {
    const counted = new Set<string>();
    for (const found of kinds) {
      const kind = findings.size < MAX_KINDS || findings.has(JSON.stringify(found)) ? found : other;
      const name = JSON.stringify(kind);
      if (counted.has(name)) continue;
      counted.add(name);
      const finding = Object.freeze({ ...kind, count: (findings.get(name)?.count ?? 0) + 1 });
      findings.set(name, finding);
      void notify(finding);
    }
  }

  async function notify(finding: ObservedFinding): Promise<void> {
    try {
      await onFinding?.(finding);
    } catch {
      if (!hasWarned) emitWarning('FINDING_HOOK_FAILED', 'onFinding threw. Counting goes on.');
      hasWarned = true;
    }
  }

  function report(): ObserverReport {
    const sorted = [...findings.values()].sort((a, b) => b.count - a.count);
    return { seen, refused, findings: sorted, keys: { ...census.counts } };
  }

  if (!isCatalog(subject)) return { report, observe: (message: unknown) => observe(message) };
  return {
    report,
    observe: (type: string | undefined, message: unknown) => observe(message, type),
  };
}

const withDigits = (_: string, value: unknown) => (typeof value === 'bigint' ? `${value}` : value);

function kindsOf(error: unknown, contract: string): FindingKind[] {
  if (!(error instanceof InvalidMessageError)) {
    return [{ contract, code: 'CHECK_FAILED', path: '', keyword: '' }];
  }
  return issueDetails(error).map(({ maskedPath }, position) => ({
    contract,
    code: error.code,
    path: maskedPath.replace(/\/\d+(?=\/|$)/g, '/*'),
    keyword: error.issues[position].keyword,
  }));
}
