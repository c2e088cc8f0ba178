import type { Contract } from '../../boundary/contract/contract-types.js';
import { type FindOptions, type Found } from '../../files/find-contracts.js';
import { type LoadOptions } from '../../files/repository.js';
import { type Source } from '../../files/source.js';
import { type ContractSource } from '../load-contract.js';
export interface Side {
    contract: Contract;
    /** Absent for a module or a built-in contract. */
    source?: Source;
}
export declare function readSide(named: ContractSource, label: string, options: FindOptions): Promise<Side>;
export declare function readSideAt(ref: string, named: ContractSource, label: string, options: LoadOptions): Promise<Side>;
/** Undefined if the folder was not there. */
export declare function findSourcesAt(ref: string, folder: string, options: FindOptions): Promise<Found[] | undefined>;
/**
 * The folders of `--refs` as `own` should see them. With `old/events` and `new/events`,
 * `--refs new/common` means `old/common` for the first, or a change in it would compare as none.
 */
export declare function refsFor(own: string, other: string, { refs }: LoadOptions): string[];
