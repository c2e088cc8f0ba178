import { dirname, relative, sep } from 'node:path';
import { fingerprint } from '../../boundary/wasm/core.js';
import { WRITTEN_BY } from '../write-text.js';

interface TypeOrigin {
  path: string;
  typeName: string;
  isUnion: boolean;
  out: string | undefined;
}

/** Returns the source of a module that exports the catalog, typed with the user's original type. */
export function moduleText(
  definition: object,
  { path, typeName, isUnion, out }: TypeOrigin,
): string {
  const from = relative(dirname(out ?? 'here'), path)
    .replaceAll(sep, '/')
    .replace(/^(?!\.\.\/)/, './')
    .replace(/(?:\.d)?\.([cm]?)tsx?$/, '.$1js');
  const literal = JSON.stringify(definition, null, 2)
    // In an object literal, `__proto__` sets the prototype unless it is a computed key.
    .replace(/^( *)"__proto__":/gm, '$1["__proto__"]:')
    // Put each list or object of scalars on one line. This is safe, since JSON escapes line breaks.
    .replace(/[[{]\n(?: *(?![ \]}]).*[^\n[{]\n)+? *[\]}]/g, (flat) => flat.replace(/\n */g, ' '));
  return [
    `// ${WRITTEN_BY} schemas\`. Change ${typeName}, and not this file.`,
    `// Fingerprint: ${fingerprint(literal)}`,
    `import { defineCatalog${isUnion ? ', type PayloadsByName' : ''} } from "queue-contract";`,
    `import type { ${typeName} as Source } from ${JSON.stringify(from)};`,
    '',
    `export const catalog = defineCatalog<${isUnion ? 'PayloadsByName<Source>' : 'Source'}>(${literal});`,
  ].join('\n');
}

/**
 * Compares code while ignoring what a formatter may change, such as whitespace and quotes. A real
 * change in those characters still shows, because it changes the module's fingerprint.
 */
export function isSameCode(saved: string, written: string): boolean {
  if (written.startsWith('{')) {
    try {
      return JSON.stringify(JSON.parse(saved.trim())) === JSON.stringify(JSON.parse(written));
    } catch {
      return false;
    }
  }
  const essence = (code: string) => code.replace(/\\u[0-9a-f]{4}|[\s\p{C}'"\\,;]/giu, '');
  return essence(saved) === essence(written);
}
