// Tries a contract on live traffic, and refuses nothing.

import { optionalFunction, optionalObject, refuseUnknown } from '../options.js';
import { emitWarning } from '../warnings.js';
import { bytesOf } from './body.js';
import { checkValue, decodeForConsume, encodeForPublish } from './codec/calls.js';
import { bindingOf } from './contract/contract.js';
import type { Contract } from './contract/contract-types.js';
import { type ErrorCode, InvalidMessageError, issueDetails } from './errors.js';

/** One way in which messages broke the contract. It holds nothing from any of them. */
export interface ObservedFinding {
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

export interface ContractObserver {
  /** Takes a body, as text or bytes, or a value. It never throws, and changes nothing. */
  observe(bodyOrValue: unknown): void;
  /** The most frequent finding comes first. */
  report(): { seen: number; refused: number; findings: ObservedFinding[] };
}

type Kind = Omit<ObservedFinding, 'count'>;

const MAX_KINDS = 1000;
const OTHER: Kind = { code: 'OTHER', path: '', keyword: '' };

/** Counts what a contract would refuse, so that it can be tried before it is enforced. */
export function observeContract(contract: Contract, options?: ObserveOptions): ContractObserver {
  optionalObject(options, 'options', '{ onFinding }');
  const { onFinding, side = 'consume', ...rest } = options ?? {};
  refuseUnknown(rest, 'observeContract');
  optionalFunction(onFinding, 'onFinding');
  if (side !== 'consume' && side !== 'publish') {
    throw new TypeError("side must be 'consume' or 'publish'.");
  }
  // Throws now for what is no contract, since observe() cannot.
  bindingOf(contract);
  const findings = new Map<string, ObservedFinding>();
  let [seen, refused, hasWarned] = [0, 0, false];

  function check(bodyOrValue: unknown): void {
    const body = bytesOf(bodyOrValue);
    if (body) decodeForConsume(body, contract);
    else if (side === 'publish') encodeForPublish(bodyOrValue, contract);
    else checkValue(bodyOrValue, contract);
  }

  function count(kinds: Kind[]): void {
    const counted = new Set<string>();
    for (const found of kinds) {
      const kind = findings.size < MAX_KINDS || findings.has(JSON.stringify(found)) ? found : OTHER;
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

  return {
    observe(bodyOrValue) {
      seen++;
      try {
        check(bodyOrValue);
      } catch (error) {
        refused++;
        count(kindsOf(error));
      }
    },
    report() {
      return { seen, refused, findings: [...findings.values()].sort((a, b) => b.count - a.count) };
    },
  };
}

function kindsOf(error: unknown): Kind[] {
  if (!(error instanceof InvalidMessageError)) {
    return [{ code: 'CHECK_FAILED', path: '', keyword: '' }];
  }
  return issueDetails(error).map(({ maskedPath }, position) => ({
    code: error.code,
    path: maskedPath.replace(/\/\d+(?=\/|$)/g, '/*'),
    keyword: error.issues[position].keyword,
  }));
}
