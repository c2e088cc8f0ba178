// Programs are written against what api/ records, and must run on every later release.
// After a change that only adds, record it again: npm run api
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { CompilerState, Extractor, ExtractorConfig } from '@microsoft/api-extractor';
import { root } from '../../scripts/shell.mjs';

const packageJsonFullPath = join(root, 'package.json');
const { exports, bin } = JSON.parse(readFileSync(packageJsonFullPath, 'utf8'));
const scratch = mkdtempSync(join(tmpdir(), 'queue-contract-api-'));
after(() => rmSync(scratch, { recursive: true }));

function assertRecorded(file, today) {
  const record = new URL(`api/${file}`, import.meta.url);
  if (process.argv.includes('--record')) writeFileSync(record, today);
  assert.equal(today, readFileSync(record, 'utf8'));
}

const entries = Object.entries(exports)
  .filter(([, target]) => target.import)
  .map(([subpath, target]) => [subpath.slice(2) || 'index', join(root, target.import.types)]);
const files = entries.map(([, types]) => types);

function extractorConfig(name, types) {
  const compilerOptions = { module: 'nodenext', target: 'es2022', types: ['node'], strict: true };
  const configObject = {
    projectFolder: root,
    mainEntryPointFilePath: types,
    newlineKind: 'lf',
    compiler: { overrideTsconfig: { compilerOptions, files } },
    apiReport: {
      enabled: true,
      reportFileName: name,
      reportFolder: scratch,
      reportTempFolder: scratch,
      // A type that an export mentions is part of the promise, whether or not it has a public name.
      includeForgottenExports: true,
    },
  };
  return ExtractorConfig.prepare({ configObject, packageJsonFullPath });
}

const compilerState = CompilerState.create(extractorConfig(...entries[0]), {
  additionalEntryPoints: files,
});

for (const [name, types] of entries) {
  test(`the exports of ${name} and their types are as recorded`, () => {
    const messageCallback = (message) => Object.assign(message, { handled: true });
    const options = { compilerState, localBuild: true, messageCallback };
    assert.equal(Extractor.invoke(extractorConfig(name, types), options).errorCount, 0);
    const report = readFileSync(join(scratch, `${name}.api.md`), 'utf8');
    // Its comments say what has a doc comment, which is no part of the promise.
    assertRecorded(`${name}.api.md`, report.replace(/^ *\/\/.*\n/gm, ''));
  });
}

test('the commands and their flags are as recorded', () => {
  const help = (...words) =>
    execFileSync(process.execPath, [join(root, bin['queue-contract']), ...words, '--help'], {
      encoding: 'utf8',
    });
  const sections = [...help().matchAll(/^ {2}(\S+(?: \S+)?) {2}/gm)].map(([, name]) => {
    const text = help(...name.split(' '));
    const flags = [...text.matchAll(/^ +((?:-\w, )?--\S+(?: \S+)?) {2}/gm)];
    return [text.match(/^Usage: (.*)/m)[1], ...flags.map(([, flag]) => `  ${flag}`)].join('\n');
  });
  assertRecorded('commands.txt', `${sections.join('\n\n')}\n`);
});
