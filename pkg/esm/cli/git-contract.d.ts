import type { Contract } from '../index.js';
/** Loads a contract as it was at a git ref. It leaves the repository and its index untouched. */
export declare function loadContractAt(operand: string, ref: string): Promise<Contract>;
