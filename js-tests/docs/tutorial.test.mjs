// Follows the tutorial in an empty folder: saves each file, runs each command, and compares what it prints.
import assert from 'node:assert/strict';
import { execSync } from 'node:child_process';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/shell.mjs';
import { npm } from '../support/tarball.mjs';
import { pages } from './pages.mjs';

const BLOCK = /(?:as `([\w.]+)`:\n\n)?^```(\w+)\n([\s\S]*?)^```/gm;
const TIME = /\d{4}-\d\d-\d\d[T ][\d:.]+Z?/g;
const comparable = (text) => text.replace(TIME, 'TIME').trim();

test('the tutorial works as written', (t) => {
  const cwd = mkdtempSync(join(tmpdir(), 'tutorial-'));
  t.after(() => rmSync(cwd, { recursive: true }));
  npm(['pack', '--silent', '--pack-destination', cwd], root);
  const run = (command) => execSync(command, { cwd, encoding: 'utf8', stdio: 'pipe' });
  let compared = 0;
  for (const [, file, language, text] of pages.get('docs/tutorial.md').matchAll(BLOCK)) {
    if (language === 'js') writeFileSync(join(cwd, file), text);
    else if (language === 'sh') run(text);
    else {
      for (const [, command, printed] of text.matchAll(/^\$ (.*)\n((?:(?!\$ ).*\n)*)/gm)) {
        assert.equal(comparable(run(command)), comparable(printed), command);
        compared++;
      }
    }
  }
  assert.ok(compared >= 6);
});
