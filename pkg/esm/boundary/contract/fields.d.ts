import type { ByVersion, ContractFile } from './contract-types.js';
/** `name` is a top-level field or, if there is none of that name, a JSON Pointer. */
export declare function readField(message: unknown, name: string): unknown;
/** The version that a message says it has, whether or not the contract knows it. */
export declare function statedVersion(message: unknown, file: ContractFile): number | undefined;
/** An option's value in each version, the oldest first. */
export declare function inEachVersion<Value>(option: ByVersion<Value> | undefined): Value[];
/** For a version that the contract does not have, this and the next answer as for its last. */
export declare function keyFields(file: ContractFile, version?: number): readonly string[] | undefined;
export declare function subjectField(file: ContractFile, version?: number): string | undefined;
