// Tries a contract on live traffic, and counts violations without refusing any message.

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

/** One way in which messages broke the contract. It holds no value from any message. */
export interface ObservedFinding {
  /** The contract's name, or the catalog's name if the catalog lacks the message's type. */
  readonly contract: string;
  /**
   * The error's code. It is `CHECK_FAILED` if the check itself threw. After 1,000 different
   * findings, any new ones are counted together as `OTHER`.
   */
  readonly code: ErrorCode | 'CHECK_FAILED' | 'OTHER';
  /** A JSON Pointer, with `*` for an array's index and for a key that no schema declares. */
  readonly path: string;
  /** The schema keyword or the wire rule that failed. */
  readonly keyword: string;
  /** How many messages have had this finding so far. */
  readonly count: number;
}

/** The options of `observeContract`. */
export interface ObserveOptions {
  /**
   * Called for each finding of each message. To log each kind of finding once, log only when
   * `count` is 1. Default: none, and findings appear only in `report()`.
   */
  readonly onFinding?: ((finding: ObservedFinding) => unknown) | undefined;
  /**
   * With `publish`, a value is checked as encode would check it, including `unknownFields`. Text
   * and bytes are always checked as decode would. Default: `consume`.
   */
  readonly side?: 'consume' | 'publish' | undefined;
}

/** What an observer has counted since it was created. */
export interface ObserverReport {
  /** How many messages were observed. */
  readonly seen: number;
  /** How many of the observed messages the contract would have refused. */
  readonly refused: number;
  /** The findings, with the most frequent first. */
  readonly findings: ObservedFinding[];
  /** How many valid messages repeated the `idempotencyKey` of an earlier message. */
  readonly keys: KeyCounts;
}

/** Counts the messages that one contract would refuse. `observeContract` creates it. */
export interface ContractObserver {
  /** Checks a body (text or bytes) or a parsed value. It never throws or modifies its argument. */
  observe(bodyOrValue: unknown): void;
  /** Checks a parsed value, such as a BullMQ job's data. A string or null is not read as a body. */
  observeValue(value: unknown): void;
  /** Returns the counts so far. It does not reset them. */
  report(): ObserverReport;
}

/** Counts the messages that a catalog would refuse. `observeContract` creates it. */
export interface CatalogObserver {
  /**
   * Checks a body or a parsed value against the contract of the job type `type`. It never throws.
   */
  observe(type: string | undefined, bodyOrValue: unknown): void;
  /**
   * Checks a parsed value, such as a BullMQ job's data. A string or null is not read as a body, and
   * a job without data counts as `{}`.
   */
  observeValue(type: string | undefined, value: unknown): void;
  /** Returns the counts so far. It does not reset them. */
  report(): ObserverReport;
}

type FindingKind = Omit<ObservedFinding, 'count'>;

const MAX_KINDS = 1000;

/**
 * Returns an observer that counts what a catalog's contracts would refuse, so that you can try them
 * on live traffic before enforcing them.
 */
export function observeContract(catalog: AnyCatalog, options?: ObserveOptions): CatalogObserver;
/**
 * Returns an observer that counts what a contract would refuse, so that you can try the contract on
 * live traffic before enforcing it.
 */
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
  // Throw now if the argument is not a contract, since observe() must never throw.
  if (!isCatalog(subject)) bindingOf(subject as Contract);
  const other: FindingKind = { contract: subject.name, code: 'OTHER', path: '', keyword: '' };
  const census = new KeyCensus();
  const findings = new Map<string, ObservedFinding>();
  let [seen, refused, hasWarned] = [0, 0, false];

  function check(bodyOrValue: unknown, isValue: boolean, contract: Contract, type: string): void {
    const body = isValue ? undefined : bytesOf(bodyOrValue);
    const isPublished = !body && side === 'publish';
    const encoded = isPublished ? encodeForPublish(bodyOrValue, contract) : body;
    if (!encoded) checkValue(bodyOrValue, contract);
    if (contract.idempotencyKey) {
      const job = decodeJob(
        encoded ?? bytesOf(JSON.stringify(bodyOrValue, bigintsAsStrings)),
        contract,
      );
      if (job.ok) census.add(type, job);
      else if (body) throw job.error;
    } else if (body) decodeForConsume(body, contract);
  }

  function observe(bodyOrValue: unknown, isValue: boolean, type?: string): void {
    seen++;
    let name = type as string;
    try {
      const contract = isCatalog(subject) ? subject.contractFor(type) : (subject as Contract);
      ({ name } = contract);
      check(bodyOrValue, isValue, contract, type ?? '');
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

  if (!isCatalog(subject)) {
    return {
      report,
      observe: (message: unknown) => observe(message, false),
      observeValue: (value: unknown) => observe(value, true),
    };
  }
  return {
    report,
    observe: (type: string | undefined, message: unknown) => observe(message, false, type),
    observeValue: (type: string | undefined, value: unknown = {}) => observe(value, true, type),
  };
}

const bigintsAsStrings = (_: string, value: unknown) =>
  typeof value === 'bigint' ? `${value}` : value;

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
