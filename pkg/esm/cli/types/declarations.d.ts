import type { compile as Compile } from 'json-schema-to-typescript';
import type { ContractFile } from '../../boundary/contract/contract-types.js';
export declare function declarationsOf(file: ContractFile, compile: typeof Compile): Promise<string>;
