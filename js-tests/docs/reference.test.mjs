import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/shell.mjs';
import { pages } from './pages.mjs';

const { name, exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const sections = pages.get('docs/reference/api.md').split(/^#+ /m);

for (const subpath of Object.keys(exports).filter((path) => path !== './package.json')) {
  const entryPoint = posix.join(name, subpath);
  test(`the API reference names every value that ${entryPoint} exports`, async () => {
    const section = sections.find((text) => text.startsWith(`\`${entryPoint}\`\n`));
    assert.ok(section, `docs/reference/api.md has no heading for ${entryPoint}`);
    const exported = Object.keys(await import(entryPoint));
    const missing = exported.filter((value) => !section.includes(`\`${value}\``));
    assert.deepEqual(missing, []);
  });
}
