// Joins what tsc has written into a file for each entry point, and a few that they share. Loading a
// file for each source would take half of the time to the first decode.
import { cpSync, readFileSync } from 'node:fs';
import { basename, join, relative, sep } from 'node:path';
// Not esbuild, which turns each `const` into a `var` that V8 cannot treat as a constant.
import { rollup } from 'rollup';
import { dts } from 'rollup-plugin-dts';
import { root } from './shell.mjs';

const { exports } = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
const PUBLIC = Object.values(exports).flatMap(
  (target) => target.import?.default.match(/esm\/(.*)\.js$/)[1] ?? [],
);
/** It requires the suite when it is called, and so must stay CommonJS in both builds. */
const LOADER = 'conformance/load.cjs';

const FORMATS = {
  // package.json resolves this name, and gives workerd a loader of its own.
  esm: { entries: [...PUBLIC, 'cli/main', 'internals'], core: '#core' },
  // Jest before 29.4 cannot resolve such a name.
  cjs: { entries: [...PUBLIC, 'conformance/suite'], core: '../../wasm/core.cjs' },
};

const isPackage = (id) => !/^\.|^\/|^\w:/.test(id);
const inputs = (folder, names, extension) =>
  Object.fromEntries(names.map((name) => [name, join(folder, name + extension)]));

/** Any other file goes with the entry points that use it. */
function sharedPartOf(file) {
  const [folder, kind, name] = file.split(sep);
  if (kind === 'stores') return name;
  // A producer needs these hashes, and runs where the rest of Node's modules are missing.
  if (kind === 'keys.js' && folder === 'store') return 'basics';
  if (['internals.js', 'user-name.js'].includes(folder)) return undefined;
  if (['store', 'consumer', 'files', 'transport'].includes(folder)) return folder;
  const isBasic = folder === 'telemetry' || kind === undefined;
  return isBasic ? 'basics' : undefined;
}

/** `compiled` holds tsc's ES modules and declarations. This writes esm/ and cjs/ into `to`. */
export async function bundleJs(compiled, to) {
  const input = inputs(compiled, PUBLIC, '.d.ts');
  const types = await rollup({
    input,
    external: (id) => isPackage(id) || id.includes('/wasm/core.cjs'),
    treeshake: { moduleSideEffects: false },
    plugins: [dts()],
    onwarn,
  });
  const main = { input: join(compiled, 'index.js'), external: (id) => id.endsWith('.cjs'), onwarn };
  const { watchFiles: boundary } = await rollup(main);
  for (const [format, { entries, core }] of Object.entries(FORMATS)) {
    const dir = join(to, format);
    // Each file that uses one of these lies one folder down.
    const kept = {
      'core.cjs': core,
      'compat.cjs': '../../wasm/compat.cjs',
      'load.cjs': `../${LOADER}`,
    };
    const code = await rollup({
      input: inputs(compiled, entries, '.js'),
      external: (id) => isPackage(id) || basename(id) in kept,
      makeAbsoluteExternalsRelative: false,
      treeshake: { moduleSideEffects: 'no-external' },
      onwarn,
    });
    await code.write({
      dir,
      format,
      paths: (id) => kept[basename(id)] ?? id,
      chunkFileNames: 'shared/[name].js',
      manualChunks: (id) =>
        boundary.includes(id) ? 'boundary' : sharedPartOf(relative(compiled, id)),
      minifyInternalExports: false,
      hoistTransitiveImports: false,
      interop: 'auto',
      // Jest refuses `import()` by default.
      dynamicImportInCjs: false,
    });
    const names = { entryFileNames: '[name].d.ts', chunkFileNames: 'shared/[name].ts' };
    await types.write({ dir, format: 'es', ...names, minifyInternalExports: false });
    cpSync(join(compiled, LOADER), join(dir, LOADER));
  }
}

/** The plugin warns of each type that an export mentions, but that has no public name. */
function onwarn({ code, message }) {
  const isExpected = ['CIRCULAR_DEPENDENCY', 'UNUSED_EXTERNAL_IMPORT', 'PLUGIN_WARNING'].includes(
    code,
  );
  if (!isExpected) throw new Error(message);
}
