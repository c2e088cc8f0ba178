import type { EraseCommand, Erased } from '../../store/removal.js';
import type { Database } from './database.js';
export declare function erase(database: Database, command: EraseCommand): Promise<Erased>;
