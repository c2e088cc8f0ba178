// Sorts messages by the version that they state, and says which schemas a contract for them needs.
import { tryDecodeForConsume } from '../../boundary/codec/calls.js';
import { anyJson } from '../../boundary/contract/built-in.js';
import { defineContract } from '../../boundary/contract/contract.js';
import type { Contract } from '../../boundary/contract/contract-types.js';
import { readField } from '../../boundary/contract/fields.js';
import { isMembers } from '../../files/document.js';
import { cached } from '../../files/repository.js';
import { Budget, Sketch } from './sketch.js';

/** `version` is not listed, since it just as often holds a record's revision number. */
const USUAL_FIELDS = ['schema_version', 'schemaVersion'];
export const MOST_VERSIONS = 50;
const HIGHEST_VERSION = 2 ** 31 - 1;

/** A message's version. `unfit` is for a message that no versioned contract could accept. */
export type Group = number | 'unstated' | 'unfit';

export type Sketches =
  | { schema: Sketch }
  | { versionField: string; defaultVersion: number | undefined; versions: Map<number, Sketch> };

export class VersionSorter {
  readonly budget = new Budget();
  field: string | undefined;
  readonly #sketches = new Map<Group, Sketch>();
  /** For each version, a contract that checks only the version field. */
  readonly #probes = new Map<number, Contract>();

  constructor(field: string | undefined) {
    this.field = field;
  }

  add(message: unknown, body: Buffer): Group {
    const group = this.#groupOf(message, body);
    cached(this.#sketches, group, () => new Sketch()).add(message, this.budget);
    return group;
  }

  #groupOf(message: unknown, body: Buffer): Group {
    if (!isMembers(message)) return 'unfit';
    this.field ??= USUAL_FIELDS.find((name) => Object.hasOwn(message, name));
    const versionField = this.field;
    const stated = versionField === undefined ? undefined : readField(message, versionField);
    if (stated === undefined) return 'unstated';
    const version = stated as number;
    if (!Number.isInteger(version) || version < 0 || version > HIGHEST_VERSION) return 'unfit';
    if (!this.#probes.has(version) && this.#probes.size === MOST_VERSIONS) return 'unfit';
    const { maxBytes } = anyJson;
    const probe = cached(
      this.#probes,
      version,
      () =>
        defineContract({
          name: 'probe',
          versions: { [version]: true },
          versionField,
          maxBytes,
        }) as Contract,
    );
    // Only the core sees how the number was written: `1.0` is no version.
    return tryDecodeForConsume(body, probe).ok ? version : 'unfit';
  }

  /**
   * A versioned contract leaves out the unfit messages. So the result has versions only if the
   * messages that state a version outnumber the unfit ones.
   */
  finish(): Sketches {
    const groups = [...this.#sketches];
    const stated = groups.filter(
      (entry): entry is [number, Sketch] => typeof entry[0] === 'number',
    );
    const versioned = stated.reduce((sum, [, sketch]) => sum + sketch.total, 0);
    if (versioned <= (this.#sketches.get('unfit')?.total ?? 0)) {
      return { schema: groups.map(([, sketch]) => sketch).reduce((all, one) => all.merge(one)) };
    }
    const versions = new Map(stated);
    const unstated = this.#sketches.get('unstated');
    // Assume that messages without the version field were written before the field was introduced.
    const defaultVersion = unstated && Math.min(1, ...versions.keys());
    if (unstated && defaultVersion !== undefined) {
      versions.set(defaultVersion, versions.get(defaultVersion)?.merge(unstated) ?? unstated);
    }
    return { versionField: this.field as string, defaultVersion, versions };
  }
}
