import type { ContractFile } from '../../boundary/contract/contract-types.js';
export interface Listed {
    location: string;
    file: ContractFile;
    /** Other contracts refer to it, so it is a part of messages rather than one. */
    isShared: boolean;
}
export declare function renderPage(title: string, listed: Listed[], unreadable: string[]): string;
