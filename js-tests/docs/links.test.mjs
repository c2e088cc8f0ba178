import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join, posix } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/shell.mjs';
import { pages } from './pages.mjs';

const prose = (text) => text.replace(/^```[\s\S]*?^```/gm, '');
const anchorsOf = (text = '') =>
  [...prose(text).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\w -]/g, '')
      .replaceAll(' ', '-'),
  );

const links = [...pages].flatMap(([page, text]) =>
  [...prose(text).matchAll(/\]\((?!https?:)([^)#]*)(?:#([^)]*))?\)/g)].map(([, path, anchor]) => ({
    page,
    target: path ? posix.join(posix.dirname(page), path) : page,
    anchor,
  })),
);

test('every link leads to a file, and to a heading if it names one', () => {
  const leadsNowhere = ({ target, anchor }) =>
    !existsSync(join(root, target)) || (anchor && !anchorsOf(pages.get(target)).includes(anchor));
  assert.deepEqual(links.filter(leadsNowhere), []);
});

test('the README links to every page', () => {
  const linked = links.filter(({ page }) => page === 'README.md').map(({ target }) => target);
  const unlisted = [...pages.keys()].filter(
    (page) => page.startsWith('docs/') && !linked.includes(page),
  );
  assert.deepEqual(unlisted, []);
});
