// Builds the report of a `compat` run, which formats.ts then lays out.
import type { DeployOrder, Finding } from '../../boundary/compat.js';
import type { Position } from '../../files/file-errors.js';
import { cached } from '../../files/repository.js';
import { count } from '../output.js';
import { type ContractChange, STATUSES, type Status } from './changes.js';
import { safeOrder } from './order.js';

export type Judged = ContractChange & { passes: boolean };

/**
 * One cause of findings. A change to a shared file may cause the same problem in many contracts.
 */
export interface Problem extends Position {
  title: string;
  /** The first contract that has the problem. */
  location: string;
  details: string[];
  /** The other contracts and fields that have the problem. */
  others: string[];
  passes: boolean;
}

export interface CompatReport {
  /** Unchanged contracts are omitted, unless they have moved. */
  changes: Judged[];
  /** The problems that fail the run come first. */
  problems: Problem[];
  totals: Record<'contracts' | Status | 'failed', number>;
}

export const ADVICE: Record<DeployOrder, string> = {
  any: 'Producers and consumers can be deployed in any order.',
  'consumers-first': 'Deploy every consumer before any producer.',
  'producers-first': 'Deploy every producer, let the queue drain, then deploy the consumers.',
  none: 'No order is safe. Put the change in a new version, and leave the old one as it is.',
};
const TITLES: Record<Finding['breaks'], string> = {
  'old-consumers': 'Deployed consumers would refuse new messages',
  'new-consumers': 'New consumers would refuse deployed messages',
  both: 'No deploy order is safe',
};
const LONGEST_EXAMPLE = 400;
const OTHERS_SHOWN = 5;

/** The `--allow` value for each kind of finding that a person may judge to be harmless. */
export const ALLOWANCES: Partial<Record<Finding['code'], string>> = {
  UNPROVEN: 'unproven',
  MEANING_CHANGED: 'meaning-changed',
};

type JudgedChange = Pick<ContractChange, 'status' | 'wasShared'> & { findings?: Finding[] };

export function passes(
  { status, findings = [], wasShared }: JudgedChange,
  allowed: string[],
): boolean {
  if (status === 'removed') return wasShared || allowed.includes('removed');
  if (status === 'mended') return allowed.includes('mended');
  const left = findings.filter(({ code }) => !allowed.includes(ALLOWANCES[code] as string));
  const order = safeOrder(left);
  return status !== 'unreadable' && (order === 'any' || allowed.includes(order));
}

export function createReport(all: ContractChange[], allowed: string[]): CompatReport {
  const changes = all
    .filter(({ status, movedFrom }) => status !== 'unchanged' || movedFrom)
    .map((change) => ({ ...change, passes: passes(change, allowed) }))
    .sort((a, b) => (a.location < b.location ? -1 : 1));
  const byStatus = STATUSES.map((status) => [
    status,
    all.filter((c) => c.status === status).length,
  ]);
  const failed = changes.filter((change) => !change.passes).length;
  const totals = { contracts: all.length, ...Object.fromEntries(byStatus), failed };
  return { changes, problems: problemsOf(changes), totals };
}

function problemsOf(changes: Judged[]): Problem[] {
  const problems = new Map<string, Problem>();

  function add(cause: unknown[], problem: Omit<Problem, 'others'>, field = ''): void {
    const key = JSON.stringify([problem.title, problem.passes, ...cause]);
    problems.get(key)?.others.push(`${problem.location} ${field}`.trim());
    cached(problems, key, () => ({ ...problem, others: [] }));
  }

  for (const { status, location, file, line, error, findings = [], passes } of changes) {
    const common = { location, file, line, passes };
    if (error && status === 'mended') {
      const advice = passes ? [] : ['If no queued message is at risk, pass --allow mended.'];
      add([error], { ...common, title: 'Not compared', details: [error, ...advice] });
    } else if (error) {
      add([error], { ...common, title: 'Cannot be read', details: [error] });
    }
    if (status === 'removed' && !passes) {
      const advice = 'Once none of its messages is queued or sent, pass --allow removed.';
      add([location], { ...common, title: 'Removed', details: [advice] });
    }
    for (const finding of findings) {
      const { file, line, path, version, message, code, breaks } = finding;
      const title = code === 'UNPROVEN' ? 'Not proved safe' : TITLES[breaks];
      const field = path.slice(path.lastIndexOf('/'));
      const cause = [file, line, version, breaks, message.replace(path, field)];
      add(cause, { ...common, file, line, title, details: describeFinding(finding) }, path);
    }
  }
  return [...problems.values()].sort((a, b) => Number(a.passes) - Number(b.passes));
}

export function describeFinding({ version, message, example, hint }: Finding): string[] {
  const lines = [`${version === undefined ? '' : `version ${version}: `}${message}`];
  if (example !== undefined) {
    const text = JSON.stringify(example);
    const cut = text.length > LONGEST_EXAMPLE ? '... (--json prints all of it)' : '';
    lines.push(`  example: ${text.slice(0, LONGEST_EXAMPLE)}${cut}`);
  }
  return hint ? [...lines, `  hint: ${hint}`] : lines;
}

/** Escapes text from users' files, in an output format that needs it. */
type Quote = (text: string) => string;

export function describeOthers({ others }: Problem, quote: Quote = String): string[] {
  const more =
    others.length > OTHERS_SHOWN ? ` and ${count(others.length - OTHERS_SHOWN)} more` : '';
  const shown = others.slice(0, OTHERS_SHOWN).map(quote);
  return others.length > 0 ? [`also in ${shown.join(', ')}${more}`] : [];
}

/** Returns the remarks that are printed after a contract's status and location. */
export function remarksOn(change: Judged, quote: Quote = String): string {
  const { deployOrder, through = [], movedFrom, wasShared } = change;
  const isAllowed = change.passes && !passes(change, []);
  return [
    deployOrder && `deploy order ${deployOrder}`,
    wasShared ? 'shared, and judged in the contracts that used it' : isAllowed && 'allowed',
    through.length > 0 && `through ${through.map(quote).join(', ')}`,
    movedFrom && `moved from ${quote(movedFrom)}`,
  ]
    .filter(Boolean)
    .join(', ');
}

/** The summary holds no text from users' files, so it needs no escaping. */
export function summaryOf({ totals }: CompatReport): string {
  const { contracts, failed } = totals;
  const parts = STATUSES.filter((status) => totals[status] > 0).map(
    (status) => `${count(totals[status])} ${status}`,
  );
  const verdict = failed > 0 ? `${count(failed)} failed` : 'Passed';
  return `${count(contracts)} contract${contracts === 1 ? '' : 's'}: ${parts.join(', ')}. ${verdict}.`;
}

export function adviceOf({ changes }: CompatReport): string[] {
  const orders = new Set(changes.map(({ deployOrder }) => deployOrder));
  return Object.entries(ADVICE)
    .filter(([order]) => order !== 'any' && orders.has(order as DeployOrder))
    .map(([order, advice]) => `${order}: ${advice}`);
}
