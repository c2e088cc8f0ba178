// How long the command takes to judge a whole repository: octokit's 291 schemas.
import { spawnSync } from 'node:child_process';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { missing, suitePath } from '../js-tests/support/suites.mjs';
import { packageFolder } from './subject.mjs';
import { printTable } from './table.mjs';

const OCTOKIT = 'octokit-webhooks';
const addField = ({ properties }) => Object.assign(properties, { note: { type: 'string' } });
const EDITS = [
  ['Nothing'],
  ['One event gains a field', 'star/created', addField],
  [
    '`user` gains a description',
    'common/user',
    (user) => Object.assign(user, { description: 'A' }),
  ],
  ['`user` gains a field', 'common/user', addField],
  ['`user` requires nothing', 'common/user', (user) => Object.assign(user, { required: [] })],
];

function measure([name, file, edit]) {
  const deployed = suitePath(OCTOKIT, 'schemas');
  const proposed = mkdtempSync(join(tmpdir(), 'queue-contract-bench-'));
  try {
    cpSync(deployed, proposed, { recursive: true });
    if (edit) {
      const path = join(proposed, `${file}.schema.json`);
      const schema = JSON.parse(readFileSync(path, 'utf8'));
      edit(schema);
      rmSync(path);
      writeFileSync(path, JSON.stringify(schema, null, 2));
    }
    const args = [join(packageFolder, 'pkg/esm/cli/main.js'), 'compat', deployed, proposed];
    const start = performance.now();
    const { stdout } = spawnSync(process.execPath, args, { encoding: 'utf8', maxBuffer: Infinity });
    const seconds = (performance.now() - start) / 1000;
    console.log(`${name}: ${stdout.trimEnd().split('\n').at(-1)}`);
    return { 'What changed': name, Seconds: seconds };
  } finally {
    rmSync(proposed, { recursive: true });
  }
}

if (missing(OCTOKIT)) console.log(missing(OCTOKIT));
else printTable('A folder', EDITS.map(measure));
