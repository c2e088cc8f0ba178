// Makes one contract of the headers that an AsyncAPI message and its traits declare.
import { isDeepStrictEqual } from 'node:util';
import type { ContractFile } from '../boundary/contract/contract-types.js';
import { schemaIn } from './asyncapi.js';
import { Bundle } from './bundle.js';
import { inside, isMembers, keysOf, type Members, type Place, valueAt } from './document.js';
import type { Repository } from './repository.js';

export interface MessageHeaders {
  /** A contract for the headers. It accepts anything in the parts that are `unread`. */
  definition: ContractFile;
  unread: UnreadPart[];
}

/** A part of the headers that cannot be judged, such as a schema at a remote URL. */
export interface UnreadPart {
  /** Names the part in a finding. */
  what: string;
  /** Any other value that must stay the same for the part to count as unchanged. */
  context?: unknown;
}

/** Under these keywords, a part that accepts anything may make the whole schema accept less. */
const NEGATING = ['not', 'oneOf', 'if'];

/**
 * `layers` are the message and its traits, and a later one overrides an earlier one. Headers are
 * not part of the payload's contract, so a fault in them never stops the message from loading.
 */
export async function headersOf(layers: Place[], repository: Repository): Promise<MessageHeaders> {
  const unread: UnreadPart[] = [];
  const unresolved: Place[] = [];
  const bundle = new Bundle(repository, { draft: 7 }, undefined, unresolved);

  /** Returns the end of a chain of references. If it breaks, the last reference is `unread`. */
  async function follow(start: Place): Promise<Place | undefined> {
    let last: unknown;
    function note(reference: object): boolean {
      last = (reference as Members).$ref;
      return true;
    }
    return repository.follow(start, note).catch(() => {
      unread.push({ what: `$ref ${JSON.stringify(last)}` });
      return undefined;
    });
  }

  let schema: unknown = { type: 'object' };
  for (const listed of layers) {
    const layer = await follow(listed);
    const written = layer && (await follow(inside(layer, 'headers')));
    if (!written || !valueAt(written)) continue;
    try {
      const place = await follow(await schemaIn(written));
      // An `$id` would change what the references of the other layers mean.
      const { $id: _, ...own }: Members = Object(place && (await bundle.add(place)));
      schema = merged(schema, own);
    } catch {
      unread.push({ what: 'a schema that is not JSON Schema', context: valueAt(written) });
    }
  }
  const definition = { name: 'headers', schema, refs: bundle.refs() } as ContractFile;
  for (const place of unresolved) {
    const keys = keysOf(place.pointer);
    const header = keys.at(-3) === 'properties' ? ` for ${JSON.stringify(keys.at(-2))}` : '';
    const context = keys.some((key) => NEGATING.includes(key)) ? definition : undefined;
    unread.push({ what: `$ref ${JSON.stringify(valueAt(place))}${header}`, context });
  }
  return { definition, unread };
}

/**
 * Merges two schemas as AsyncAPI merges traits, by JSON Merge Patch. But a header that either
 * requires stays required, where the patch would replace the list and hide a new requirement.
 */
function merged(earlier: unknown, later: unknown): unknown {
  if (!isMembers(earlier) || !isMembers(later) || isDeepStrictEqual(earlier, later)) return later;
  // Draft 7 ignores whatever stands beside a `$ref`.
  if ([earlier, later].some(({ $ref }) => typeof $ref === 'string')) {
    return { allOf: [earlier, later] };
  }
  const members = new Map(Object.entries(earlier));
  for (const [key, value] of Object.entries(later)) {
    const known = members.get(key);
    const addsUp = /^(required|allOf)$/.test(key) && Array.isArray(known) && Array.isArray(value);
    members.set(key, addsUp ? [...new Set([...known, ...value])] : merged(known, value));
  }
  return Object.fromEntries(members);
}
