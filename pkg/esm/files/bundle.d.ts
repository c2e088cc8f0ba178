import type { JsonSchema } from '../boundary/contract/contract-types.js';
import { type Document, type Place } from './document.js';
import { type Dialect } from './drafts.js';
import { type Index, type Repository } from './repository.js';
export declare class Bundle {
    #private;
    /** The documents of `refs`, by key. */
    readonly documents: Map<string, Document>;
    /** Where the references lead. */
    readonly targets: Place[];
    /** `given` holds the `refs` of a contract file. */
    constructor(repository: Repository, dialect?: Dialect, given?: Index);
    /** Returns the schema at `start`, and notes what it refers to. */
    add(start: Place): Promise<JsonSchema>;
    /** Call it once all schemas are added. */
    refs(): Record<string, JsonSchema> | undefined;
}
