// Programs are written against what public-api.txt records, and must run on every later release.
// After a change that only adds, record it again: RECORD=1 npm test -- public-api
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/shell.mjs';
import { exposedBy } from './declarations.mjs';

const { exports, bin } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const record = new URL('public-api.txt', import.meta.url);

function describeImports() {
  const listed = new Set();
  const entries = Object.entries(exports).filter(([, target]) => target.import);
  return entries.flatMap(([subpath, target]) => {
    const { names, declarations } = exposedBy(join(root, target.import.types));
    const fresh = declarations.filter((text) => !listed.has(text) && listed.add(text)).sort();
    const list = names.map((name) => `export ${name}\n`);
    return [`\n# queue-contract${subpath.slice(1)}\n\n`, ...list, '\n', ...fresh];
  });
}

function describeCommand() {
  const help = (...words) =>
    execFileSync(process.execPath, [join(root, bin['queue-contract']), ...words, '--help'], {
      encoding: 'utf8',
    });
  return [...help().matchAll(/^ {2}(\S+(?: \S+)?) {2}/gm)].flatMap(([, name]) => {
    const text = help(...name.split(' '));
    const flags = [...text.matchAll(/^ +((?:-\w, )?--\S+(?: \S+)?) {2}/gm)];
    return [`\n# ${text.match(/^Usage: (.*)/m)[1]}\n\n`, ...flags.map(([, flag]) => `${flag}\n`)];
  });
}

test('the exports, their types and the flags are as recorded', () => {
  const today = [...describeImports(), ...describeCommand()].join('').trimStart();
  if (process.env.RECORD) writeFileSync(record, today);
  assert.equal(today, readFileSync(record, 'utf8'));
});
