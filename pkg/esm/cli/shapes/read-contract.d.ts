import type { ContractFile } from '../../boundary/contract/contract-types.js';
import { type Definition } from './shape.js';
export interface Version extends Definition {
    /** Undefined for the one schema of a contract without versions. */
    number: number | undefined;
}
/** The oldest first. */
export declare function readVersions(file: ContractFile): Version[];
