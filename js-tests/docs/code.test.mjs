import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/shell.mjs';
import { blocksOf, pages } from './pages.mjs';

test("every TypeScript block compiles, given the reader's variables", (t) => {
  // Inside the package, so that its own name resolves, and where git does not look.
  mkdirSync(join(root, 'target'), { recursive: true });
  const folder = mkdtempSync(join(root, 'target/docs-'));
  t.after(() => rmSync(folder, { recursive: true }));
  const files = [...pages].flatMap(([path, text]) =>
    blocksOf(text, 'ts').map((code, at) => {
      const file = `${path.replace(/\W/g, '-')}-${at + 1}.ts`;
      writeFileSync(join(folder, file), code);
      return file;
    }),
  );
  assert.ok(files.length > 0);
  const config = {
    extends: join(root, 'js-tests/types/tsconfig.json'),
    files: [join(root, 'js-tests/docs/reader-variables.d.ts'), ...files],
  };
  writeFileSync(join(folder, 'tsconfig.json'), JSON.stringify(config));
  const tsc = join(root, 'node_modules/typescript/bin/tsc');
  const { status, stdout } = spawnSync(process.execPath, [tsc], { cwd: folder, encoding: 'utf8' });
  assert.equal(stdout, '');
  assert.equal(status, 0);
});

test("the README's JavaScript prints what its comments say", () => {
  const blocks = blocksOf(pages.get('README.md'), 'js');
  assert.ok(blocks.length > 0);
  for (const code of blocks) {
    const args = ['--input-type=module', '--eval', code];
    const printed = execFileSync(process.execPath, args, { cwd: root, encoding: 'utf8' });
    assert.equal(printed, [...code.matchAll(/\/\/ → (.*\n)/g)].map(([, line]) => line).join(''));
  }
});
