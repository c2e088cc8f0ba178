import { type Binding } from '../wasm/core.js';
import type { Contract, ContractFile, DefineContract } from './contract-types.js';
import { Conversion } from './conversion.js';
interface ContractBinding extends Binding {
    /** The file, parsed and frozen. */
    readonly settings: ContractFile;
    conversion: Conversion | undefined;
}
/** Defines a contract. A mistake in it throws here, and not with the first message. */
export declare const defineContract: DefineContract;
/**
 * For our own contracts, which are plain JSON and need no check, so that importing the package
 * converts and compiles nothing. The options must stand in the order of a contract file.
 */
export declare function builtInContract({ name, versions, schema, ...options }: ContractFile): Contract;
export declare function bindingOf(contract: Contract): ContractBinding;
export {};
