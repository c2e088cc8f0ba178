import type { Contract, ContractDefinition, DefineContract } from './contract-types.js';
import { type Binding } from './core.js';
/** Defines a contract. A mistake in it throws here, and not with the first message. */
export declare const defineContract: DefineContract;
/** For our own contracts, which need no check, so that importing the package compiles nothing. */
export declare function builtInContract(definition: ContractDefinition): Contract;
export declare function bindingOf(contract: Contract): Binding;
