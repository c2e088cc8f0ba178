import type { PruneCommand, Pruned } from '../../store/removal.js';
import type { Database } from './database.js';
export declare function prune(database: Database, command: PruneCommand): Promise<Pruned>;
