import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesUnder } from '../../scripts/files.mjs';
import { root } from '../../scripts/shell.mjs';

const manual = filesUnder(join(root, 'docs')).filter((file) => file.endsWith('.md'));
const paths = [
  'README.md',
  'CHANGELOG.md',
  'CONTRIBUTING.md',
  'SECURITY.md',
  'examples/README.md',
  'fixtures/README.md',
  'bindings/go/README.md',
  'bindings/python/README.md',
  ...manual.map((file) => `docs/${file}`),
];

/** The text of each page, by its path from the project's root. */
export const pages = new Map(paths.map((path) => [path, readFileSync(join(root, path), 'utf8')]));

export const blocksOf = (text, language) =>
  [...text.matchAll(new RegExp(`^\`\`\`${language}\\n([\\s\\S]*?)^\`\`\``, 'gm'))].map(
    ([, code]) => code,
  );
