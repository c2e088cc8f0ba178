import type { Output } from './output.js';
/** Node would print a contract's warnings raw, and again for each contract derived from it. */
export declare function printWarnings(output: Output): void;
/** For a whole folder, whose hundreds of warnings would bury the result. */
export declare function muteContractWarnings(): void;
