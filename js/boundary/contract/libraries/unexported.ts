// Records in an exported schema where its library checks more, and with which code.

import { fingerprint } from '../../wasm/core.js';
import { type SchemaNode, subschemas } from '../plain-schema.js';
import { placeOf, rivalBranchesOf, valueShapeOf } from './code-inputs.js';
import { codeText, type Gap, gapsOf, resolverOf } from './gaps.js';

/** A keyword at the root. It lists the paths in a message at which the library checks more. */
export const UNEXPORTED = 'x-queue-contract-unexported';
/**
 * Holds a fingerprint of the code at each such path, and of what decides the values that the code is
 * given. It ends in `?` if some code is hidden.
 */
const CODE = 'x-queue-contract-code';

/** Returns the keywords to add to the root. */
export function unexportedIn(root: SchemaNode): SchemaNode {
  const byPath = new Map<string, [place: string, codes: Gap['code'][], inputs: unknown][]>();
  const resolve = resolverOf(root);
  for (const [pointer, schema] of subschemas(root)) {
    const gaps = gapsOf(schema).filter(({ effect }) => effect !== 'output');
    if (gaps.length === 0) continue;
    const path = pathInMessage(pointer);
    const codes = gaps.map(({ code }) => code);
    const inputs = [valueShapeOf(schema, resolve), rivalBranchesOf(pointer, root, resolve)];
    byPath.set(path, [...(byPath.get(path) ?? []), [placeOf(pointer, root), codes, inputs]]);
  }
  if (byPath.size === 0) return {};
  const sorted = [...byPath].sort(([one], [other]) => (one < other ? -1 : 1));
  const fingerprints = sorted.flatMap(([path, here]) => {
    if (here.some(([, codes]) => codes.includes(undefined))) return [];
    const { text, isWhole } = codeText(here, resolve);
    return [[path, `${fingerprint(text)}${isWhole ? '' : '?'}`]];
  });
  return { [UNEXPORTED]: sorted.map(([path]) => path), [CODE]: Object.fromEntries(fingerprints) };
}

/** The paths in a message at which a change to the library's code may leave no trace in `root`. */
export function hiddenCodeIn(root: unknown): string[] {
  const fingerprints: Record<string, string> = Object(root)[CODE] ?? {};
  return Object.keys(fingerprints).filter((path) => fingerprints[path].endsWith('?'));
}

/** Converts a pointer into a schema to a path in the message, as far as it leads through fields. */
function pathInMessage(pointer: string): string {
  const steps = pointer.match(/^(\/properties\/[^/]*|\/(any|one|all)Of\/\d+)*/)?.[0] ?? '';
  return steps.replace(/\/properties(\/[^/]*)|\/\w+\/\d+/g, '$1');
}
