import type { JsonSchema } from '../../boundary/contract/contract-types.js';
import type { Sketch } from './sketch.js';
export interface DraftOptions {
    /** Whether to list the strings of a field that has only a few. */
    hasEnums: boolean;
    /** Pointers to objects whose keys are data, with `*` for any item or such key. */
    maps: string[];
    /** Is told each of `maps` that is found. */
    onMap(pointer: string): void;
}
export declare function draftSchema(sketch: Sketch, options: DraftOptions, pointer?: string): JsonSchema;
