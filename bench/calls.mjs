// The other public calls and the commands, each beside what a team would write with zod or Ajv.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { root } from '../scripts/shell.mjs';
import { alternate, jobsPerSecond, median, ratio } from './lanes.mjs';
import * as messages from './messages.mjs';
import { ajvDecoder } from './peers.mjs';
import * as schemas from './schemas.mjs';
import { api, load } from './subject.mjs';
import { printTable } from './table.mjs';

const { guardWebhook } = await load('./producer');
const { decodeForConsume, defineCatalog, defineContract, observeContract } = api;
const ROUNDS = 5;
const LINES = 200_000;

const rows = [];
async function compare(Call, Peer, sides) {
  await alternate(sides, 1);
  rows.push({ Call, Peer, 'To the peer': ratio(...(await alternate(sides, ROUNDS))) });
}
const repeatedly = (call) => () => jobsPerSecond(1, call);

for (const [name, schema, make] of [
  ['payment', schemas.payment, messages.payment],
  ['order', schemas.order, messages.order],
]) {
  const contract = defineContract({ name, schema });
  const bodies = Array.from({ length: 256 }, () => Buffer.from(JSON.stringify(make())));
  let count = 0;
  const nextBody = () => bodies[count++ % bodies.length];
  const headers = { 'content-type': 'application/json' };
  const request = () =>
    new Request('http://localhost/', { method: 'POST', headers, body: nextBody() });
  await compare(`\`guardWebhook\`, ${name}`, '`request.json()` + zod', [
    repeatedly(async () => {
      const { ok } = await guardWebhook(request(), { contract, verify: false });
      if (!ok) throw new Error('The request was refused.');
    }),
    repeatedly(async () => schema.parse(await request().json())),
  ]);
  const observer = observeContract(contract);
  await compare(`\`observe\`, ${name}`, '`JSON.parse` + zod', [
    repeatedly(() => observer.observe(nextBody())),
    repeatedly(() => schema.safeParse(JSON.parse(nextBody()))),
  ]);
}

const body = JSON.stringify(messages.signUp());
const twoHundred = () =>
  Array.from({ length: 200 }, (_, at) => schemas.signUp.extend({ [`f${at}`]: z.int().optional() }));
await compare('A catalog of 200 types, and the first decode', 'Its zod schemas alone', [
  repeatedly(() => {
    const { contracts } = defineCatalog({ name: 'all', contracts: { ...twoHundred() } });
    decodeForConsume(body, contracts[0]);
  }),
  repeatedly(() => twoHundred()[0].parse(JSON.parse(body))),
]);
const signUp = defineContract({ name: 'signUp', schema: schemas.signUp });
/** One instance of Ajv serves all schemas that share their `refs`. */
const refs = {};
await compare('`defineContract` of a JSON Schema', "Ajv's `compile`", [
  repeatedly(() => defineContract({ name: 'own', schema: signUp.schema })),
  repeatedly(() => ajvDecoder({ contract: signUp, refs })),
]);

const folder = mkdtempSync(join(tmpdir(), 'queue-contract-bench-'));
const [lines, file, types] = ['all.jsonl', 'signUp.json', 'jobs.ts'].map((it) => join(folder, it));
const SCRIPT = `
  import { createReadStream, readFileSync } from 'node:fs';
  import { createInterface } from 'node:readline';
  import Ajv from 'ajv/dist/2020.js';
  import addFormats from 'ajv-formats';
  const [file, lines] = process.argv.slice(1);
  const isValid = addFormats(new Ajv({ strict: false })).compile(JSON.parse(readFileSync(file)).schema);
  for await (const line of createInterface(createReadStream(lines))) if (!isValid(JSON.parse(line))) process.exit(1);`;

function seconds(...args) {
  const start = performance.now();
  execFileSync(process.execPath, args, { cwd: root, stdio: ['ignore', 'ignore', 'pipe'] });
  return (performance.now() - start) / 1000;
}
/** From the checkout, where the optional peers of `types` and `schemas` are installed. */
const command = (...args) => seconds(join(root, 'pkg/esm/cli/main.js'), ...args);

try {
  const line = () => `${JSON.stringify(messages.signUp())}\n`;
  writeFileSync(lines, Array.from({ length: LINES }, line).join(''));
  writeFileSync(file, JSON.stringify(signUp));
  const jobs = Array.from({ length: 200 }, (_, at) => `job${at}: { id: string; at?: Date }`);
  writeFileSync(types, `export interface Jobs { ${jobs} }`);
  await compare('`check` of 200,000 lines', 'A script with Ajv', [
    () => 1 / command('check', file, lines),
    () => 1 / seconds('--input-type=module', '--eval', SCRIPT, file, lines),
  ]);
  printTable("Our throughput as a multiple of the peer's", rows);
  const commands = {
    '`check` of 200,000 lines': ['check', file, lines],
    '`infer` from the same': ['infer', lines],
    '`size` of the same': ['size', file, lines],
    '`export`': ['export', file],
    '`types`': ['types', file],
    '`schemas` of 200 types': ['schemas', `${types}#Jobs`],
    '`docs`': ['docs', folder],
    '`compat` of one contract': ['compat', file, file],
    '`--version`, for the start-up alone': ['--version'],
  };
  const timeOf = (args) => median([1, 2, 3].map(() => command(...args)));
  printTable(
    'Commands, from start to exit',
    Object.entries(commands).map(([Command, args]) => ({ Command, Seconds: timeOf(args) })),
  );
} finally {
  rmSync(folder, { recursive: true });
}
