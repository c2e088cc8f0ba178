// Packs and installs the package, then runs each part of the benchmark in a process of its own.
// Arguments choose parts: `npm run bench -- throughput startup`. `--node PATH` runs them on another
// Node as well, and `--write` puts the results into docs/reference/performance.md.
import { execFileSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { projectWithTarball } from '../js-tests/support/tarball.mjs';
import { installDependencies } from '../scripts/dependencies.mjs';
import { root, run } from '../scripts/shell.mjs';
import { rewriteTables } from './table.mjs';

const USUAL_PARTS = [
  'throughput',
  'growth',
  'calls',
  'refusals',
  'libraries',
  'startup',
  'bounds',
  'memory',
  'compat',
];
/** The parts that start servers each take minutes, and run only when they are named. */
const PARTS = [
  ...USUAL_PARTS,
  'brokers',
  'kafka',
  'bindings',
  'store',
  'redis',
  'console',
  'folder',
];
/** They are long, and depend little on the version of Node. */
const FIRST_NODE_ONLY = [
  'growth',
  'calls',
  'brokers',
  'kafka',
  'bindings',
  'bounds',
  'memory',
  'compat',
  'folder',
  'store',
  'redis',
  'console',
];

const { values, positionals } = parseArgs({
  options: { write: { type: 'boolean' }, node: { type: 'string', multiple: true, default: [] } },
  allowPositionals: true,
});
const unknown = positionals.find((part) => !PARTS.includes(part));
if (unknown) throw new Error(`There is no part "${unknown}". The parts are ${PARTS.join(', ')}.`);

function measure(node, env) {
  const isFirst = node === process.execPath;
  const version = execFileSync(node, ['--version'], { encoding: 'utf8' }).trim();
  console.log(`\nNode ${version}, ${cpus().length} × ${cpus()[0].model}`);
  for (const part of positionals.length > 0 ? positionals : USUAL_PARTS) {
    if (!isFirst && FIRST_NODE_ONLY.includes(part)) continue;
    const draws = part === 'throughput' && values.write && isFirst;
    const chart = draws ? ['--chart', 'docs/reference/throughput.svg'] : [];
    run(node, ['--expose-gc', `bench/${part}.mjs`, ...chart], { env });
  }
}

function writePage(results) {
  const page = join(root, 'docs/reference/performance.md');
  const tables = readFileSync(results, 'utf8').trim().split('\n');
  const { text, lacking } = rewriteTables(
    readFileSync(page, 'utf8'),
    tables.map((line) => JSON.parse(line)),
  );
  writeFileSync(page, text);
  if (lacking.length > 0) console.log(`\nThe page has no table for: ${lacking.join('; ')}.`);
}

installDependencies();
const { folder } = projectWithTarball();
const env = {
  ...process.env,
  QUEUE_CONTRACT_PACKAGE: join(folder, 'node_modules/queue-contract'),
  BENCH_TABLES: join(folder, 'tables.jsonl'),
};
try {
  for (const node of [process.execPath, ...values.node]) measure(node, env);
  if (values.write) writePage(env.BENCH_TABLES);
} finally {
  rmSync(folder, { recursive: true });
}
