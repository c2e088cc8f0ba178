import type { Contract } from '../boundary/contract/contract-types.js';
import type { FindOptions } from '../files/find-contracts.js';
import type { LoadOptions } from '../files/repository.js';
import { type Values } from './command.js';
export declare const CONTRACT_HELP: string[];
/** For every subcommand that takes a contract. */
export declare const CONTRACT_OPTIONS: {
    readonly refs: {
        readonly type: 'string';
        readonly multiple: true;
        readonly placeholder: 'DIR';
        readonly help: 'Also look in this folder for what a $ref names, by $id or by path';
    };
    readonly draft: {
        readonly type: 'string';
        readonly placeholder: 'N';
        readonly help: "The draft of a schema that names none: 4, 6, 7, 2019-09 or 2020-12";
    };
    readonly 'no-strict': {
        readonly type: 'boolean';
        readonly help: 'Only warn of a misspelled keyword, such as "requierd"';
    };
};
export declare function loadOptions(options: Values<typeof CONTRACT_OPTIONS>): LoadOptions;
/** For every subcommand that takes a folder of contracts. */
export declare const FOLDER_OPTIONS: {
    readonly refs: {
        readonly type: 'string';
        readonly multiple: true;
        readonly placeholder: 'DIR';
        readonly help: 'Also look in this folder for what a $ref names, by $id or by path';
    };
    readonly draft: {
        readonly type: 'string';
        readonly placeholder: 'N';
        readonly help: "The draft of a schema that names none: 4, 6, 7, 2019-09 or 2020-12";
    };
    readonly 'no-strict': {
        readonly type: 'boolean';
        readonly help: 'Only warn of a misspelled keyword, such as "requierd"';
    };
    readonly exclude: {
        readonly type: 'string';
        readonly multiple: true;
        readonly placeholder: 'PATH';
        readonly help: 'Leave out this folder, file or FILE#Message';
    };
};
/** An excluded path may be given from one of `folders`, or from the working directory. */
export declare function findOptions(options: Values<typeof FOLDER_OPTIONS>, folders?: string[]): FindOptions;
export type ContractSource = {
    kind: 'built-in';
    contract: Contract;
} | {
    kind: 'file';
    path: string;
    fragment: string;
} | {
    kind: 'module';
    path: string;
    exportName: string | undefined;
};
export declare function contractSource(operand: string): ContractSource;
export declare function loadContract(operand: string, options?: Values<typeof CONTRACT_OPTIONS>): Promise<Contract>;
export declare function existingSource(operand: string): Promise<ContractSource>;
export declare function fromModule(path: string, exportName: string | undefined, label: string): Promise<Contract>;
