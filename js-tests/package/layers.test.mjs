// In src/ and in js/, a folder uses only the layers before its own. Types count too.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { test } from 'node:test';
import { filesUnder } from '../../scripts/files.mjs';
import { root } from '../../scripts/shell.mjs';

const RUST = {
  layers: [
    ['embedded', 'hashed'],
    ['json'],
    ['pattern'],
    ['schema'],
    ['contract'],
    ['report'],
    ['envelope'],
    ['codec', 'compat', 'host'],
    ['wasm'],
    ['lib'],
  ],
  partOf: (file) => file.split(/[/.]/)[0],
  /** A name that lib.rs re-exports counts as lib's, since it hides where it comes from. */
  partsUsed(file, code) {
    const shipped = code.split(/^#\[cfg\(test\)\]\nmod \w+ \{/m)[0].replace(/\/\/.*/g, '');
    const depth = file.replace(/(\/mod)?\.rs$/, '').split('/').length;
    const fromRoot = new RegExp(`(?:crate::|(?:super::){${depth},})(\\w+|\\{)`, 'g');
    const known = RUST.layers.flat();
    return [...shipped.matchAll(fromRoot)].map(([, name]) => (known.includes(name) ? name : 'lib'));
  },
};

const TYPESCRIPT = {
  // Parts in one layer do not use each other, and neither do two adapters.
  layers: [
    ['top-level files'],
    ['boundary'],
    ['index'],
    ['telemetry', 'files'],
    ['transport'],
    ['store'],
    ['consumer', 'producer', 'webhook'],
    ['adapters', 'conformance'],
    ['entries'],
    ['console'],
    ['cli'],
    ['internals'],
  ],
  partOf(file) {
    const [folder, ...rest] = file.split('/');
    if (rest.length === 0) return /^(index|internals)\./.exec(file)?.[1] ?? 'top-level files';
    return folder === 'adapters' ? `adapters/${rest[0]}/${rest[1]}` : folder;
  },
  partsUsed: (file, code) =>
    [...code.matchAll(/(?:from |import ?\(?|require\()'(\.[^']*)'/g)]
      .map(([, path]) => posix.join(posix.dirname(file), path))
      .filter((path) => !path.startsWith('..'))
      .map(TYPESCRIPT.partOf),
  /**
   * Adapters meet the consumer only through the interfaces in transport/ and store/. BullMQ's
   * processor takes a catalog's handlers, and so builds a router itself.
   */
  forbids: (user, used) => /^adapters\/(?!brokers\/bullmq)/.test(user) && used === 'consumer',
};

function violations({ layers, partOf, partsUsed, forbids }, sources) {
  const layerOf = (part) => layers.findIndex((layer) => layer.includes(part.split('/')[0]));
  return Object.entries(sources).flatMap(([file, code]) => {
    const user = partOf(file);
    if (layerOf(user) < 0) return `${file} is in no layer`;
    return [...new Set(partsUsed(file, code))]
      .filter((used) => used !== user && (layerOf(used) >= layerOf(user) || forbids?.(user, used)))
      .map((used) => `${file} uses ${used}`);
  });
}

function sourcesIn(folder, pattern) {
  const files = filesUnder(join(root, folder)).filter((file) => pattern.test(file));
  assert.ok(files.length > 0);
  return Object.fromEntries(
    files.map((file) => [file, readFileSync(join(root, folder, file), 'utf8')]),
  );
}

test('src/ depends one way', () => {
  assert.deepEqual(violations(RUST, sourcesIn('src', /(?<!tests)\.rs$/)), []);
});

test('js/ depends one way', () => {
  assert.deepEqual(violations(TYPESCRIPT, sourcesIn('js', /\.c?ts$/)), []);
});

/** The files that lead back to themselves. */
function inCircles(sources) {
  const importsOf = (file) =>
    [...(sources[file] ?? '').matchAll(/from '(\.[^']*)\.js'/g)].map(([, path]) =>
      posix.join(posix.dirname(file), `${path}.ts`),
    );
  const imports = new Map(Object.keys(sources).map((file) => [file, importsOf(file)]));
  return [...imports.keys()].filter((file) => {
    const reached = new Set(imports.get(file));
    for (const other of reached) for (const next of imports.get(other) ?? []) reached.add(next);
    return reached.has(file);
  });
}

test('no files in js/ import each other in a circle', () => {
  assert.deepEqual(inCircles(sourcesIn('js', /\.ts$/)), []);
  const [a, b] = ["import type { B } from './b.js';", "export { a } from './a.js';"];
  assert.deepEqual(inCircles({ 'a.ts': a, 'b.ts': b, 'c.ts': a }), ['a.ts', 'b.ts']);
});

test("a type's name means one thing in js/", () => {
  const declaration = /^(?:export )?(?:abstract )?(?:interface|class|type) (\w+)/gm;
  const names = Object.values(sourcesIn('js', /\.ts$/)).flatMap((code) => [
    ...new Set(Array.from(code.matchAll(declaration), ([, name]) => name)),
  ]);
  assert.ok(names.includes('Contract'));
  assert.deepEqual(
    names.filter((name, at) => names.indexOf(name) !== at),
    [],
  );
});

test('js/entries and js/index.ts only gather exports', () => {
  for (const [file, code] of Object.entries(sourcesIn('js', /^(entries\/|index\.ts$)/))) {
    const exportsAndComments = /^export (type )?\{[^}]*\} from '.*';$|^\/\/.*|^\/\*[\s\S]*?\*\//gm;
    assert.equal(code.replace(exportsAndComments, '').trim(), '', file);
  }
});

for (const [language, file, code, expected] of [
  [RUST, 'json/tape.rs', 'use crate::report::Budget;', 'uses report'],
  [RUST, 'json/scan/mod.rs', 'use super::super::schema::Draft;', 'uses schema'],
  [RUST, 'schema/mod.rs', 'use crate::{Contract, Tape};', 'uses lib'],
  [RUST, 'other/mod.rs', '', 'is in no layer'],
  [TYPESCRIPT, 'clock.ts', "import './boundary/errors.js';", 'uses boundary'],
  [TYPESCRIPT, 'store/a.ts', "import type { A } from '../consumer/a.js';", 'uses consumer'],
  [TYPESCRIPT, 'webhook/a.ts', "await import('../producer/a.js');", 'uses producer'],
  [
    TYPESCRIPT,
    'adapters/stores/a/a.ts',
    "export { a } from '../../../consumer/a.js';",
    'uses consumer',
  ],
  [
    TYPESCRIPT,
    'adapters/stores/a/a.ts',
    "import { b } from '../b/b.js';",
    'uses adapters/stores/b',
  ],
  [TYPESCRIPT, 'boundary/a.ts', "import { a } from '../index.js';", 'uses index'],
]) {
  test(`it would notice that ${file} ${expected}`, () => {
    assert.deepEqual(violations(language, { [file]: code }), [`${file} ${expected}`]);
  });
}
