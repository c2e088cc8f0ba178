// Packs and installs the package, then runs each part of the benchmark in a process of its own.
// Arguments choose parts: `npm run bench -- throughput startup`. `--chart` redraws the docs' chart.
import { rmSync } from 'node:fs';
import { cpus } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { projectWithTarball } from '../js-tests/support/tarball.mjs';
import { installDependencies } from '../scripts/dependencies.mjs';
import { run } from '../scripts/shell.mjs';

const USUAL_PARTS = ['throughput', 'refusals', 'libraries', 'startup', 'bounds', 'memory'];
/** The store's part takes as long as all others, and runs only when it is named. */
const PARTS = [...USUAL_PARTS, 'store'];

const { values, positionals } = parseArgs({
  options: { chart: { type: 'boolean' } },
  allowPositionals: true,
});
const unknown = positionals.find((part) => !PARTS.includes(part));
if (unknown) throw new Error(`There is no part "${unknown}". The parts are ${PARTS.join(', ')}.`);

installDependencies();
const { folder } = projectWithTarball();
const env = { ...process.env, QUEUE_CONTRACT_PACKAGE: join(folder, 'node_modules/queue-contract') };
console.log(`Node ${process.versions.node}, ${cpus().length} × ${cpus()[0].model}`);
try {
  for (const part of positionals.length > 0 ? positionals : USUAL_PARTS) {
    const chart = part === 'throughput' && values.chart ? ['--chart', 'docs/throughput.svg'] : [];
    run(process.execPath, ['--expose-gc', `bench/${part}.mjs`, ...chart], { env });
  }
} finally {
  rmSync(folder, { recursive: true });
}
