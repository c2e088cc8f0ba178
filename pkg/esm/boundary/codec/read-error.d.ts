import { InvalidMessageError } from '../errors.js';
import type { Memory } from '../wasm/memory.js';
/** Offsets are kept only if they count in bytes that the caller has. */
export declare function readError(memory: Memory, source: 'body' | 'value', withStack?: boolean): InvalidMessageError;
