import type { EraseCommand, Erased } from '../../store/removal.js';
import type { Connection } from './connection.js';
export declare function erase(redis: Connection, command: EraseCommand): Promise<Erased>;
