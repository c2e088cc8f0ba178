import type { ContractFile } from './contract-types.js';
/** `name` is a top-level field or, if there is none of that name, a JSON Pointer. */
export declare function readField(value: unknown, name: string): unknown;
export declare function readPath(value: unknown, path: readonly (string | number)[]): unknown;
/** The value with one more field. What is no object, such as a transform's text, stays as it is. */
export declare function withField(value: unknown, name: string, added: unknown): unknown;
/** For a version that the contract does not have, this and the next answer as for its last. */
export declare function keyFields(file: ContractFile, version?: number): readonly string[] | undefined;
export declare function subjectField(file: ContractFile, version?: number): string | undefined;
