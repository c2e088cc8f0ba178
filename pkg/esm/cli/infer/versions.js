// Sorts messages by the version that they state, and says which schemas a contract for them needs.
import { tryDecodeForConsume } from '../../boundary/codec/calls.js';
import { anyJson } from '../../boundary/contract/built-in.js';
import { defineContract } from '../../boundary/contract/contract.js';
import { readField } from '../../boundary/contract/fields.js';
import { isMembers } from '../../files/document.js';
import { cached } from '../../files/repository.js';
import { Budget, Sketch } from './sketch.js';
/** Not `version`, which as often counts the changes of a record, and is then a payload value. */
const USUAL_FIELDS = ['schema_version', 'schemaVersion'];
export const MOST_VERSIONS = 50;
const HIGHEST_VERSION = 2 ** 31 - 1;
export class VersionSorter {
    #sketches;
    /** For each version, a contract that asks for nothing else. */
    #probes;
    constructor(field) {
        this.budget = new Budget();
        this.#sketches = new Map();
        /** For each version, a contract that asks for nothing else. */
        this.#probes = new Map();
        this.field = field;
    }
    add(message, body) {
        const group = this.#groupOf(message, body);
        cached(this.#sketches, group, () => new Sketch()).add(message, this.budget);
        return group;
    }
    #groupOf(message, body) {
        if (!isMembers(message))
            return 'unfit';
        this.field ??= USUAL_FIELDS.find((name) => Object.hasOwn(message, name));
        const versionField = this.field;
        const stated = versionField === undefined ? undefined : readField(message, versionField);
        if (stated === undefined)
            return 'unstated';
        const version = stated;
        if (!Number.isInteger(version) || version < 0 || version > HIGHEST_VERSION)
            return 'unfit';
        if (!this.#probes.has(version) && this.#probes.size === MOST_VERSIONS)
            return 'unfit';
        const { maxBytes } = anyJson;
        const probe = cached(this.#probes, version, () => defineContract({
            name: 'probe',
            versions: { [version]: true },
            versionField,
            maxBytes,
        }));
        // Only the core sees how the number was written: `1.0` is no version.
        return tryDecodeForConsume(body, probe).ok ? version : 'unfit';
    }
    /** With versions, the unfit messages are left out. So there are none unless those are the fewer. */
    finish() {
        const groups = [...this.#sketches];
        const stated = groups.filter((entry) => typeof entry[0] === 'number');
        const versioned = stated.reduce((sum, [, sketch]) => sum + sketch.total, 0);
        if (versioned <= (this.#sketches.get('unfit')?.total ?? 0)) {
            return { schema: groups.map(([, sketch]) => sketch).reduce((all, one) => all.merge(one)) };
        }
        const versions = new Map(stated);
        const unstated = this.#sketches.get('unstated');
        // Messages without the field were written before there was one.
        const defaultVersion = unstated && Math.min(1, ...versions.keys());
        if (unstated && defaultVersion !== undefined) {
            versions.set(defaultVersion, versions.get(defaultVersion)?.merge(unstated) ?? unstated);
        }
        return { versionField: this.field, defaultVersion, versions };
    }
}
