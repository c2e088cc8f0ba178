import type { Contract } from '../boundary/contract/contract-types.js';
import { type Kind } from './kinds.js';
import { type LoadOptions } from './repository.js';
import { type Source } from './source.js';
export interface FindOptions extends LoadOptions {
    /** Is asked about each folder, file and contract, by its location. */
    isExcluded?: ((location: string) => boolean) | undefined;
    /** Whether a file is known to have held contracts, and so must not be passed over. */
    isExpected?: ((name: string) => boolean) | undefined;
    nameOf?: ((path: string) => string) | undefined;
    onFile?: ((done: number, total: number) => void) | undefined;
}
interface Located {
    /** From the folder, with any fragment: `orders/asyncapi.yaml#OrderPlaced`. */
    location: string;
    /** The location without its fragment. A file's name may have # in it too. */
    name: string;
    /** As people are told it. */
    file: string;
}
export interface Readable extends Located {
    kind: Kind;
    source: Source;
    /** Whether another contract refers to it. */
    isShared: boolean;
    error?: undefined;
}
export interface Unreadable extends Located {
    error: Error;
}
export type Found = Readable | Unreadable;
/** In the order of their locations. Definitions that only serve other contracts are left out. */
export declare function findContracts(folder: string, options?: FindOptions): Promise<((Readable & {
    contract: Contract;
}) | Unreadable)[]>;
export declare const isOnlyAPart: ({ kind, isShared }: Readable) => boolean;
/** The same, but nothing is compiled or left out. */
export declare function findSources(folder: string, options: FindOptions): Promise<Found[]>;
export {};
