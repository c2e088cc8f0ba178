import { Budget, Sketch } from './sketch.js';
export declare const MOST_VERSIONS = 50;
/** An `unfit` message is one that no contract with versions could take. */
export type Group = number | 'unstated' | 'unfit';
export type Sketches = {
    schema: Sketch;
} | {
    versionField: string;
    defaultVersion: number | undefined;
    versions: Map<number, Sketch>;
};
export declare class VersionSorter {
    #private;
    readonly budget: Budget;
    field: string | undefined;
    constructor(field: string | undefined);
    add(message: unknown, body: Buffer): Group;
    /** With versions, the unfit messages are left out. So there are none unless those are the fewer. */
    finish(): Sketches;
}
