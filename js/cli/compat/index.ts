import { statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Finding } from '../../boundary/compat.js';
import type { ContractDefinition } from '../../boundary/contract/contract-types.js';
import { hiddenCodeIn } from '../../boundary/contract/libraries/unexported.js';
import { positionOf } from '../../files/document.js';
import { type FindOptions, type FoundContract, findSources } from '../../files/find-contracts.js';
import { checkOptions } from '../../files/load-contract.js';
import { displayName } from '../../files/paths.js';
import { defineCommand, EXIT, type ExitCode, UsageError } from '../command.js';
import {
  CATALOG_HELP,
  type ContractSource,
  existingSource,
  FOLDER_OPTIONS,
  findInCatalog,
  findOptions,
} from '../load-contract.js';
import type { Output } from '../output.js';
import { count } from '../output.js';
import { muteContractWarnings } from '../warnings.js';
import { type ContractChange, explain, judgeAmong, prove } from './changes.js';
import { ignoredByGit } from './checkout.js';
import { FORMATS } from './formats.js';
import { type Pair, pairUp } from './pairs.js';
import { ADVICE, ALLOWANCES, createReport, describeFinding, passes } from './report.js';
import { findSourcesAt, readAt, readSide, refsFor } from './sides.js';

const HEADINGS: Record<Finding['breaks'], string> = {
  'old-consumers': 'What deployed consumers would refuse from new producers:',
  'new-consumers': 'What new consumers would refuse from deployed producers:',
  both: 'What no deploy order makes safe:',
};
const ALLOWABLE = [
  ...['consumers-first', 'producers-first', 'removed', 'mended'],
  ...Object.values(ALLOWANCES),
];

interface Comparison {
  /** With `against`, `deployed` and `proposed` are the same path. */
  deployed: string;
  proposed: string;
  against: string | undefined;
  allow: string[];
  format: keyof typeof FORMATS;
  options: FindOptions;
  output: Output;
}

export const compat = defineCommand({
  name: 'compat',
  summary: 'Find the order in which a changed contract, or a folder of them, can be deployed',
  operands: ['CONTRACT', '[PROPOSED]'],
  options: {
    against: {
      type: 'string',
      placeholder: 'REF',
      help: 'Take the deployed contract from this git branch, tag or commit',
    },
    allow: {
      type: 'string',
      multiple: true,
      placeholder: 'WHAT',
      help: `Also exit with 0 for ${ALLOWABLE.join(', ')}`,
    },
    format: { type: 'string', placeholder: 'NAME', help: 'text, github, markdown or json' },
    ...FOLDER_OPTIONS,
  },
  details: [
    ...CATALOG_HELP,
    'Given a folder, it judges every contract in it.',
    'It exits with 1 unless any order is safe, or --allow names the order or accepts each finding.',
    '',
    'Examples: queue-contract compat deployed.json proposed.json',
    '          queue-contract compat schemas --against origin/main --allow consumers-first',
  ],
  async run({ operands: [first, second], options: given, output }) {
    const { against, allow = [] } = given;
    const format = given.format === 'json' ? 'text' : (given.format ?? 'text');
    if ((second === undefined) === (against === undefined)) {
      throw new UsageError('Name the deployed and the proposed contract, or one and --against REF');
    }
    if (!allow.every((order) => ALLOWABLE.includes(order))) {
      throw new UsageError(`--allow takes ${ALLOWABLE.join(' or ')}`);
    }
    if (!Object.hasOwn(FORMATS, format)) {
      throw new UsageError('--format takes text, github, markdown or json');
    }
    if (output.json && format !== 'text') throw new UsageError('Give --json or --format, not both');
    const [deployed, proposed] = [first, second ?? first];
    const options = findOptions(given, [deployed, proposed]);
    await checkOptions({ refs: options.refs });
    const call = { deployed, proposed, against, allow, format, options, output } as Comparison;
    const [wasFolder, isFolder] = await Promise.all([deployed, proposed].map(namesAFolder));
    if (wasFolder !== isFolder) throw new UsageError('Name two contracts, or two folders');
    return isFolder ? compareFolders(call) : compareContracts(call);
  },
});

async function namesAFolder(operand: string): Promise<boolean> {
  const named = await existingSource(operand);
  return named.kind !== 'built-in' && statSync(named.path).isDirectory();
}

async function compareFolders(call: Comparison): Promise<ExitCode> {
  const { deployed, proposed, against, output } = call;
  muteContractWarnings();
  const optionsFor = async (own: string, other: string, label: string): Promise<FindOptions> => ({
    ...call.options,
    refs: await refsFor(own, other, call.options),
    onFile: (done, all) => output.progress(`Reading ${label}: ${count(done)} of ${count(all)}`),
  });
  const ignored = against === undefined ? new Set() : ignoredByGit(proposed);
  const deployedOptions = await optionsFor(deployed, proposed, against ?? deployed);
  const { contracts: before, formerFolders } =
    against === undefined
      ? { contracts: await findSources(deployed, deployedOptions), formerFolders: undefined }
      : await findSourcesAt(against, deployed, deployedOptions);
  if (formerFolders) {
    const instead =
      formerFolders.length > 0 ? `it is compared with ${formerFolders.join(', ')}` : 'all is new';
    output.warn(`warning: ${deployed} does not exist at ${against}, so ${instead}`);
  }
  const deployedFiles = new Set(before.flatMap((one) => (one.error ? [] : one.name)));
  const after = await findSources(proposed, {
    ...(await optionsFor(proposed, deployed, proposed)),
    isExpected: (name) => deployedFiles.has(name),
    isExcluded: (location) => ignored.has(location) || call.options.isExcluded?.(location) === true,
  });
  // A broken file that has been fixed, and turns out not to be a contract, does not count as
  // removed.
  const proposedFiles = new Set(after.map(({ name }) => name));
  const wasNoContract = ({ error, name, location }: FoundContract) =>
    error &&
    location === name &&
    !proposedFiles.has(name) &&
    statSync(join(proposed, name), { throwIfNoEntry: false })?.isFile();
  const pairs = pairUp(
    before.filter((one) => !wasNoContract(one)),
    after,
  );
  // Without this error, a mistyped folder name would always pass.
  if (pairs.length === 0) throw new Error(`${proposed} holds no contract, schema or AsyncAPI file`);
  return judgePairs(pairs, proposed, call);
}

async function judgePairs(pairs: Pair[], folder: string, call: Comparison) {
  const { against, output } = call;
  const changes: ContractChange[] = [];
  const judge = judgeAmong(pairs, against === undefined ? 'as deployed' : `at ${against}`);
  for (const pair of pairs) {
    output.progress(`Judging: ${count(changes.length)} of ${count(pairs.length)}`);
    changes.push(await judge(pair));
    if (pair[1] && !pair[1].error) warnOfHiddenCode(pair[1].source.definition, output);
  }
  const report = createReport(changes, call.allow);
  await output.results(
    report.changes.map((c) => ({ data: { type: 'contract', ...c }, lines: [] })),
  );
  await output.result({ type: 'summary', ...report.totals }, FORMATS[call.format](report, folder));
  return report.totals.failed > 0 ? EXIT.findings : EXIT.fine;
}

function warnOfHiddenCode(
  { name, schema, versions = {} }: Pick<ContractDefinition, 'name' | 'schema' | 'versions'>,
  output: Comparison['output'],
): void {
  const paths = new Set([schema, ...Object.values(versions)].flatMap(hiddenCodeIn));
  if (paths.size === 0) return;
  const places = [...paths].map((path) => path || 'the message').join(', ');
  output.warn(
    `warning: ${name}: its library hides code for ${places}, so a change there may not show`,
  );
}

async function compareContracts(call: Comparison): Promise<ExitCode> {
  const { deployed, proposed, against, options, output } = call;
  const [from, to] = await Promise.all([deployed, proposed].map(existingSource));
  const [fromPath, toPath] = [from, to].map((named) => ('path' in named ? named.path : '.'));
  const deployedOptions = { ...options, refs: await refsFor(fromPath, toPath, options) };
  const proposedOptions = { ...options, refs: await refsFor(toPath, fromPath, options) };
  const readDeployed = <Read>(
    read: (named: ContractSource, options: FindOptions) => Promise<Read>,
  ) => (against === undefined ? read(from, deployedOptions) : readAt(against, from, options, read));
  const types = await findInCatalog(to, proposed, proposedOptions);
  if (types) {
    muteContractWarnings();
    const deployedTypes = await readDeployed((named, given) =>
      findInCatalog(named, deployed, given),
    );
    if (!deployedTypes) throw new UsageError('Name two contracts, or two catalogs');
    const name = basename(toPath);
    const named = (all: FoundContract[]) =>
      all.map((one) => ({ ...one, name, location: name + one.location }));
    return judgePairs(pairUp(named(deployedTypes), named(types)), dirname(toPath), call);
  }
  const after = await readSide(to, proposed, proposedOptions);
  const before = await readDeployed((named, given) => readSide(named, deployed, given));
  const { name } = after.contract;
  output.progress(`Judging ${name}`);
  const { deployOrder, findings } = await prove(before, after);
  warnOfHiddenCode(after.contract, output);
  const own = after.source ? await positionOf(after.source.place) : { file: displayName(toPath) };
  const change: ContractChange = { status: 'changed', location: proposed, ...own, deployOrder };

  if (call.format === 'text') {
    await output.result({ contract: name, deployOrder, findings }, [
      ...Object.entries(HEADINGS).flatMap(([breaks, heading]) => {
        const lines = findings.filter((one) => one.breaks === breaks).flatMap(describeFinding);
        return lines.length > 0 ? [heading, ...lines.map((line) => `  ${line}`), ''] : [];
      }),
      `Deploy order for ${name}: ${deployOrder}`,
      ADVICE[deployOrder],
    ]);
  } else {
    const explained =
      before.source && after.source
        ? await explain(findings, [before.source, after.source], own)
        : { findings: findings.map((finding) => ({ ...finding, ...own })) };
    const isSame = JSON.stringify(before.contract) === JSON.stringify(after.contract);
    const status = isSame && findings.length === 0 ? 'unchanged' : 'changed';
    const report = createReport([{ ...change, ...explained, status }], call.allow);
    await output.text(FORMATS[call.format](report, dirname(toPath)));
  }
  return passes({ ...change, findings }, call.allow) ? EXIT.fine : EXIT.findings;
}
