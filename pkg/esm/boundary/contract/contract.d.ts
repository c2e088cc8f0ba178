import { type Binding } from '../wasm/core.js';
import type { Contract, ContractFile, DefineContract } from './contract-types.js';
import { Conversion } from './conversion.js';
export interface ContractBinding extends Binding {
    /** The file, parsed and frozen. */
    readonly settings: ContractFile;
    conversion: Conversion | undefined;
}
/** Defines a contract. A mistake in it throws here, and not with the first message. */
export declare const defineContract: DefineContract;
/**
 * Converts and compiles nothing: for our own contracts, so that importing the package is quick, and
 * for the prover, which compiles its own. `toJSON()` keeps the order in which options are given.
 */
export declare function uncheckedContract({ name, versions, schema, ...options }: ContractFile): Contract;
export declare function bindingOf(contract: Contract): ContractBinding;
