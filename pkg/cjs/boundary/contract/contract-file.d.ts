import type { ContractDefinition, ContractFile } from './contract-types.js';
import type { Code } from './conversion.js';
/** The default size limit: 256 KiB, inclusive. */
export declare const MAX_MESSAGE_BYTES: 262144;
interface Draft {
    file: ContractFile;
    code: Code;
    warnings: string[];
}
/** Files from before 0.3.0 have no `strict`, and are known by these four, none of them 'auto'. */
export declare function isStrict({ versionField, maxBytes, formats, unknownFields }: ContractDefinition): boolean;
export declare function toContractFile(definition: ContractDefinition, isStrictByDefault: boolean): Draft;
export {};
