import type { Contract } from '../boundary/contract/contract-types.js';
export declare const CONTRACT_HELP: string[];
export type ContractSource = {
    kind: 'built-in';
    contract: Contract;
} | {
    kind: 'file';
    path: string;
} | {
    kind: 'module';
    path: string;
    exportName: string | undefined;
};
export declare function contractSource(operand: string): ContractSource;
export declare function loadContract(operand: string): Promise<Contract>;
export declare function fromContractFile(bytes: Buffer, label: string): Contract;
export declare function fromModule(path: string, exportName: string | undefined, label: string): Promise<Contract>;
