// Joins the files that the main entry point loads into one, in both builds. Loading some thirty
// files takes half of the time to the first decode. Each file stays, and re-exports its part.
import { writeFileSync } from 'node:fs';
import { join, posix, relative } from 'node:path';
// Not esbuild, which turns each `const` into a `var` that V8 cannot treat as a constant.
import { rollup } from 'rollup';

const BUNDLE = 'boundary/bundle.js';

const FORMATS = {
  esm: {
    // package.json resolves this name, and gives workerd a loader of its own.
    core: '#core',
    reexport: (names, from) =>
      names.map(({ name, alias }) => `export { ${alias} as ${name} } from '${from}';\n`).join(''),
  },
  cjs: {
    // Jest before 29.4 cannot resolve such a name.
    core: '../../wasm/core.cjs',
    reexport: (names, from) => `'use strict';
Object.defineProperty(exports, '__esModule', { value: true });
const bundle = require('${from}');
${names.map(({ name, alias }) => `Object.defineProperty(exports, '${name}', { enumerable: true, get: function () { return bundle.${alias}; } });\n`).join('')}`,
  },
};

/** `staging` holds what tsc wrote, in esm/ and cjs/. */
export async function bundleBoundary(staging) {
  const source = join(staging, 'esm');
  const external = (id) => id.endsWith('/wasm/core.cjs');

  // Two files may export the same name, so the bundle exports each under its file's path.
  const exportsByFile = new Map();
  function moduleParsed({ id, exports }) {
    const file = relative(source, id).replaceAll('\\', '/');
    const aliasOf = (name) => `${file.slice(0, -'.js'.length).replace(/\W/g, '_')}$${name}`;
    exportsByFile.set(
      file,
      exports.map((name) => ({ name, alias: aliasOf(name) })),
    );
  }
  await rollup({
    input: join(source, 'index.js'),
    external,
    plugins: [{ name: 'exports', moduleParsed }],
  });

  const files = [...exportsByFile.keys()].sort();
  const gathered = files.flatMap((file) =>
    exportsByFile
      .get(file)
      .map(({ name, alias }) => `export { ${name} as ${alias} } from '../${file}';`),
  );
  // The first import keeps the order in which the files run.
  writeFileSync(join(source, BUNDLE), ["import '../index.js';", ...gathered].join('\n'));
  const build = await rollup({
    input: join(source, BUNDLE),
    external,
    makeAbsoluteExternalsRelative: false,
    treeshake: false,
  });

  for (const [format, { core, reexport }] of Object.entries(FORMATS)) {
    await build.write({ file: join(staging, format, BUNDLE), format, paths: () => core });
    for (const file of files) {
      const from = `./${posix.relative(posix.dirname(file), BUNDLE)}`;
      writeFileSync(join(staging, format, file), reexport(exportsByFile.get(file), from));
    }
  }
}
