// The Python and Go packages on the throughput benchmark's kinds of message, each beside the peers of
// its own language. Arguments: `python` or `go` for one of them, and words of the workloads to keep.
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { goEnvironment, python } from '../scripts/bindings.mjs';
import { root } from '../scripts/shell.mjs';
import { api } from './subject.mjs';
import { printTable } from './table.mjs';
import { workloadsNamed } from './workloads.mjs';

const MOST_BODIES = 256;
const LANGUAGES = {
  python: (file) => [python('bench/python/requirements.txt'), ['bench/python/race.py', file], {}],
  go: (file) => ['go', ['run', '.', file], { cwd: join(root, 'bench/go'), env: goEnvironment() }],
};
const args = process.argv.slice(2);
const named = args.filter((arg) => arg in LANGUAGES);
const words = args.filter((arg) => !named.includes(arg));
process.removeAllListeners('warning');

/** A workload of many schemas is left out, and so is one that differs only in how Node is called. */
const kinds = workloadsNamed(words).flatMap(({ name, load }) => {
  const [{ contract, values, write, asText, envelope, refs }, ...others] = load();
  if (asText || envelope || refs || others.length > 0) return [];
  const file = contract.toJSON();
  const encode = write ?? ((value) => api.encodeForPublish(value, contract));
  const bodies = values.slice(0, MOST_BODIES).map((value) => String(encode(value)));
  return { name, file, schema: file.schema ?? file.versions[1], bodies };
});

const geometricMean = (ratios) =>
  Math.exp(ratios.reduce((sum, it) => sum + Math.log(it), 0) / ratios.length);

const summary = [];

/** Each line is `{ table, name, ratios }`. A peer that cannot take a schema is missing from its ratios. */
function print(lines) {
  for (const table of new Set(lines.map((line) => line.table))) {
    const own = lines.filter((line) => line.table === table);
    const peers = [...new Set(own.flatMap(({ ratios }) => Object.keys(ratios)))];
    const meanOf = (peer) => geometricMean(own.flatMap(({ ratios }) => ratios[peer] ?? []));
    for (const peer of peers) {
      const ranked = own.filter(({ ratios }) => ratios[peer]);
      const [worst] = ranked.sort((a, b) => a.ratios[peer] - b.ratios[peer]);
      summary.push({
        'Language and call': table,
        Peer: peer,
        'Geometric mean': meanOf(peer),
        Best: ranked.at(-1).ratios[peer],
        Worst: worst.ratios[peer],
        'The worst kind': worst.name,
      });
    }
    printTable(`${table}: our speed as a multiple of the peer's`, [
      ...own.map(({ name, ratios }) => ({ [table]: name, ...ratios })),
      { [table]: '**Geometric mean**', ...Object.fromEntries(peers.map((it) => [it, meanOf(it)])) },
    ]);
  }
}

const folder = mkdtempSync(join(tmpdir(), 'queue-contract-bench-'));
try {
  const file = join(folder, 'kinds.json');
  writeFileSync(file, JSON.stringify(kinds));
  for (const language of named.length > 0 ? named : Object.keys(LANGUAGES)) {
    const [program, given, options] = LANGUAGES[language](file);
    const stdio = ['ignore', 'pipe', 'inherit'];
    const output = execFileSync(program, given, { cwd: root, encoding: 'utf8', stdio, ...options });
    print(output.trim().split('\n').map(JSON.parse));
  }
  printTable('Over all kinds', summary);
} finally {
  rmSync(folder, { recursive: true });
}
