import type { EraseCommand, Erased } from '../../store/removal.js';
import type { Database } from './database.js';
/** Orders an erasure against a correction that would give a letter its subject. */
export declare const LOCK_TOMBSTONE = "\n  select pg_advisory_xact_lock(('x' || left(encode($tombstone::bytea, 'hex'), 16))::bit(64)::bigint)";
export declare function erase(database: Database, command: EraseCommand): Promise<Erased>;
