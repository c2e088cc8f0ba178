// npm run fuzz -- [TARGET...] [--minutes 1] [--seed 7] [--first 0] [--cases 1000] [--against DIR]
// The seed and the targets fix every case, so `--first N --cases 1` replays a finding.
import { randomInt } from 'node:crypto';
import { parseArgs } from 'node:util';
import { installDependencies } from '../../scripts/dependencies.mjs';
import { fuzz, TARGET_NAMES } from './fuzz.mjs';

const DEFAULTS = { minutes: 1, seed: randomInt(1_000_000), first: 0, cases: 1e12 };

const { values, positionals } = parseArgs({
  options: Object.fromEntries(
    [...Object.keys(DEFAULTS), 'against'].map((name) => [name, { type: 'string' }]),
  ),
  allowPositionals: true,
});
const { against, ...numbers } = values;
const { minutes, seed, first, cases } = Object.fromEntries(
  Object.entries({ ...DEFAULTS, ...numbers }).map(([name, text]) => {
    if (!/^\d+$/.test(text)) throw new Error(`--${name} must be a whole number.`);
    return [name, Number(text)];
  }),
);
const unknown = positionals.find((name) => !TARGET_NAMES.includes(name));
if (unknown) throw new Error(`"${unknown}" is not one of ${TARGET_NAMES.join(', ')}.`);
const targets = positionals.length > 0 ? positionals : TARGET_NAMES;

installDependencies();
console.log(`Seed ${seed}: ${targets.join(' ')}`);
const started = Date.now();
let findings = 0;
function onFinding(finding) {
  findings++;
  process.exitCode = 1;
  console.log(`FINDING ${finding}`);
}

const range = { first, end: first + cases, until: started + minutes * 60_000 };
for await (const totals of fuzz({ seed, targets, against, ...range, onFinding })) {
  const { user, system } = process.cpuUsage();
  const [seconds, cpu] = [(Date.now() - started) / 1e3, (user + system) / 1e6].map(Math.round);
  const messages = Object.entries(totals.tally).map(
    ([name, { accepted, refused }]) => `${name} ${accepted}/${refused}`,
  );
  console.log(
    `${seconds} s (${cpu} s of CPU): ${totals.cases} cases, ${findings} findings. Accepted/refused: ${messages.join(', ')}`,
  );
}
