import type { EraseCommand, Erased, PruneCommand, Pruned } from '../../store/removal.js';
import { type Tables } from './tables.js';
export declare function erase(tables: Tables, command: EraseCommand): Erased;
export declare function prune(tables: Tables, { jobsMs, deadLettersMs }: PruneCommand): Pruned;
