import type { Memory } from '../wasm/memory.js';
import { type Constructor } from './generated-code.js';
/** Builds objects of the shapes that one instance of the module knows. */
export declare class Constructors {
    bySlot: (Constructor | undefined)[];
    /** Changes when the module has forgotten its shapes. */
    generation: number;
}
export declare function buildValue(memory: Memory, constructors: Constructors): unknown;
