import type { Contract } from '../boundary/contract/contract-types.js';
/** Loads a contract as it was at a git ref. It leaves the repository and its index untouched. */
export declare function loadContractAt(operand: string, ref: string): Promise<Contract>;
