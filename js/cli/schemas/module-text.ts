import { dirname, relative, sep } from 'node:path';
import { fingerprint } from '../../boundary/wasm/core.js';

interface TypeOrigin {
  path: string;
  typeName: string;
  isUnion: boolean;
  out: string | undefined;
}

/** A module that exports the catalog, typed by the type that it was made from. */
export function moduleText(
  definition: object,
  { path, typeName, isUnion, out }: TypeOrigin,
): string {
  const from = relative(dirname(out ?? 'here'), path)
    .replaceAll(sep, '/')
    .replace(/^(?!\.\.\/)/, './')
    .replace(/(?:\.d)?\.([cm]?)tsx?$/, '.$1js');
  const literal = JSON.stringify(definition, null, 2)
    // In an object literal, this one name would set the prototype unless it is computed.
    .replace(/^( *)"__proto__":/gm, '$1["__proto__"]:')
    // A list or an object of plain values gets one line. No string holds a line break of its own.
    .replace(/[[{]\n(?: *(?![ \]}]).*[^\n[{]\n)+? *[\]}]/g, (flat) => flat.replace(/\n */g, ' '));
  return [
    `// Written by \`queue-contract schemas\`. Change ${typeName}, and not this file.`,
    `// Fingerprint: ${fingerprint(literal)}`,
    `import { defineCatalog${isUnion ? ', type PayloadsByName' : ''} } from "queue-contract";`,
    `import type { ${typeName} as Source } from ${JSON.stringify(from)};`,
    '',
    `export const catalog = defineCatalog<${isUnion ? 'PayloadsByName<Source>' : 'Source'}>(${literal});`,
  ].join('\n');
}

/** A formatter may have been over the saved file. A module's fingerprint covers what this ignores. */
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
