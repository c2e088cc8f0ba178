import type { Wanted } from '../../../store/adapter.js';
import type { Query } from './database.js';
export declare function read(query: Query, wanted: readonly Wanted[], isEmbedded: boolean): Promise<any>;
