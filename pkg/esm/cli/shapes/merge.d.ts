import { type Definition } from './shape.js';
/**
 * Each contract and version has its own copy of what they share. This points every reference at the
 * first of the definitions that have equal names and shapes, and that refer to equal ones.
 */
export declare function mergeEqualDefinitions(roots: Definition[]): void;
