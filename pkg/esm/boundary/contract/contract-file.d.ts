import type { ContractDefinition, ContractFile } from './contract-types.js';
import type { Code } from './conversion.js';
/** The default size limit: 256 KiB, inclusive. */
export declare const MAX_MESSAGE_BYTES: 262144;
interface Draft {
    file: ContractFile;
    code: Code;
    warnings: string[];
}
/** `baseFormats` is the setting of the contract that this one is derived from. */
export declare function toContractFile(definition: ContractDefinition, baseFormats?: string): Draft;
export {};
