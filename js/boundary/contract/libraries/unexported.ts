// Records in an exported schema where its library checks more, and with which code.

import { fingerprint } from '../../wasm/core.js';
import { readField } from '../fields.js';
import type { SchemaNode } from '../plain-schema.js';
import { allGaps, codeText, type Gap } from './gaps.js';

/** A keyword at the root. It lists the paths in a message at which the library checks more. */
export const UNEXPORTED = 'x-queue-contract-unexported';
/** Holds a fingerprint of the code at each such path. It ends in `?` if some code is hidden. */
const CODE = 'x-queue-contract-code';

/** Returns the keywords to add to the root. */
export function unexportedIn(root: SchemaNode): SchemaNode {
  const byPath = new Map<string, [place: string, code: Gap['code']][]>();
  for (const [pointer, { code, effect }] of allGaps(root)) {
    if (effect === 'output') continue;
    const path = pathInMessage(pointer);
    byPath.set(path, [...(byPath.get(path) ?? []), [placeOf(pointer, root), code]]);
  }
  if (byPath.size === 0) return {};
  const sorted = [...byPath].sort(([one], [other]) => (one < other ? -1 : 1));
  const fingerprints = sorted.flatMap(([path, here]) => {
    if (here.some(([, code]) => code === undefined)) return [];
    const { text, isWhole } = codeText(here);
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

/**
 * Says where code runs, so that moving it to another field changes the fingerprint. A union's branch
 * is known by its constant fields and a definition by nothing, since their numbers may shift.
 */
function placeOf(pointer: string, root: SchemaNode): string {
  const steps = /\/properties\/[^/]*|(\/\$defs\/[^/]*)|(\/(?:any|one|all)Of\/\d+)/g;
  return pointer.replace(steps, (step, definition, branch, at) => {
    if (!branch) return definition ? '' : step;
    const { properties = {} } = readField(root, pointer.slice(0, at) + step) as SchemaNode;
    const fields = Object.values(properties as Record<string, SchemaNode>);
    return fields.flatMap((field) => field.const ?? []).join();
  });
}
