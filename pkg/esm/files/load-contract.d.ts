import type { Contract } from '../boundary/contract/contract-types.js';
import { type Place } from './document.js';
import { type LoadOptions, Repository } from './repository.js';
import { type Source } from './source.js';
export interface Location {
    path: string;
    /** What follows `#`. */
    fragment: string;
}
/**
 * Reads a contract file, a JSON Schema or an AsyncAPI message, in JSON or YAML, with the files that
 * it refers to. Nothing is fetched.
 * @throws {ContractDefinitionError} naming the file and line, if one is missing or mistaken.
 */
export declare function loadContract<Message = unknown>(location: string | URL, options?: LoadOptions): Promise<Contract<Message>>;
export declare function checkOptions(options: LoadOptions): Promise<void>;
export declare function parseLocation(location: string | URL): Location;
export declare function readSource(location: Location, repository: Repository): Promise<Source>;
export declare function definitionsIn(top: Place): [string, Place][];
