// Copies the parts of a document that a contract needs, with new values for some keywords.
import { keysOf, type Members } from './document.js';
import { draftOf } from './drafts.js';
import { DEFINITIONS } from './kinds.js';
import { cached } from './repository.js';

/** The parts of a value that are needed: all of it, or only some members. */
export interface NeededParts {
  isWhole: boolean;
  members: Map<string, NeededParts>;
}

export const selectNothing = (): NeededParts => ({ isWhole: false, members: new Map() });

/** Selects the part at `pointer`. Returns false if that part was already selected. */
export function select(top: NeededParts, pointer: string): boolean {
  const part = keysOf(pointer).reduce(
    (outer, key) => cached(outer.members, key, selectNothing),
    top,
  );
  if (part.isWhole) return false;
  part.isWhole = true;
  return true;
}

export interface Edits {
  /** The new keyword values for each subschema. A value of undefined removes the keyword. */
  keywords: Map<unknown, Members>;
  /**
   * Whether a value may need edits. Other values are not copied, since many contracts share them.
   */
  mayChange(value: object): boolean;
  /** If false, a subschema in `keywords` keeps only those of its definitions that are selected. */
  keepsDefinitions: boolean;
}

export function copySelected(top: unknown, selection: NeededParts, edits: Edits): unknown {
  function copy(value: unknown, needed: NeededParts | undefined, isInWhole: boolean): unknown {
    if (typeof value !== 'object' || value === null) return value;
    const isWhole = isInWhole || needed?.isWhole === true;
    if (isWhole && !edits.mayChange(value)) return value;
    if (Array.isArray(value)) {
      return value.map((item, index) => {
        const part = needed?.members.get(String(index));
        return isWhole || part ? copy(item, part, isWhole) : {};
      });
    }
    const changes = edits.keywords.get(value);
    const dropsDefinitions = changes && !edits.keepsDefinitions;
    const members: [string, unknown][] = [];
    for (const [key, member] of Object.entries(changes ? { ...value, ...changes } : value)) {
      const part = needed?.members.get(key);
      const isKept = isWhole && !(dropsDefinitions && DEFINITIONS.includes(key));
      if (member !== undefined && (isKept || part || (key === '$schema' && draftOf(value)))) {
        members.push([key, copy(member, part, isKept)]);
      }
    }
    return Object.fromEntries(members);
  }

  return copy(top, selection, false);
}
