// From the import to the first decoded message, each time in a fresh process.
import { execFileSync } from 'node:child_process';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { root } from '../scripts/shell.mjs';
import { digest } from './messages.mjs';
import { median } from './race.mjs';
import { api, entry, packageFolder } from './subject.mjs';
import { printTable } from './table.mjs';

const RUNS = Number(process.env.BENCH_ROUNDS ?? 21);
const [body, schema] = [JSON.stringify(digest()), api.weeklyDigest.versions[1]].map((value) =>
  JSON.stringify(value),
);

const PROGRAMS = {
  ours: `const { decodeForConsume } = await import('${entry}');
    const decode = () => decodeForConsume(body);`,
  ajv: `const { default: Ajv } = await import('ajv/dist/2020.js');
    const validate = new Ajv().compile(${schema});
    const decode = () => validate(JSON.parse(body));`,
};

function start(program) {
  const code = `const body = Buffer.from(${body});
    const [began, before] = [performance.now(), process.memoryUsage.rss()];
    const added = () => (process.memoryUsage.rss() - before) / 1e6;
    ${program}
    decode();
    const [ms, firstMb] = [performance.now() - began, added()];
    for (let count = 0; count < 100_000; count++) decode();
    console.log(JSON.stringify({ ms, firstMb, warmMb: added() }));`;
  const args = ['--input-type=module', '--eval', code];
  return JSON.parse(execFileSync(process.execPath, args, { cwd: root }));
}

const runs = Array.from({ length: RUNS }, () => ({
  ours: start(PROGRAMS.ours),
  ajv: start(PROGRAMS.ajv),
}));
const row = (measure, field) => {
  const [ours, ajv] = ['ours', 'ajv'].map((who) => median(runs.map((run) => run[who][field])));
  return { Measure: measure, Ours: ours, Ajv: ajv, Ratio: ours / ajv };
};
printTable('Cold start', [
  row('Import to first decode, ms', 'ms'),
  row('Added resident memory by then, MB', 'firstMb'),
  row('And after 100,000 messages, MB', 'warmMb'),
]);

const require = createRequire(join(packageFolder, 'pkg/wasm/'));
printTable(
  'WebAssembly modules',
  ['core', 'compat'].map((name) => ({
    Module: name,
    MB: Buffer.byteLength(require(`./${name}-bytes.json`), 'base64') / 1e6,
  })),
);
