import { type Found } from '../../files/find-contracts.js';
export type Pair = [deployed: Found | undefined, proposed: Found | undefined];
/** Contracts pair by location, and those left over by what shows that one has only moved. */
export declare function pairUp(deployed: Found[], proposed: Found[]): Pair[];
