import type { PruneCommand, Pruned } from '../../store/removal.js';
import type { Connection } from './connection.js';
export declare function prune(redis: Connection, command: PruneCommand): Promise<Pruned>;
