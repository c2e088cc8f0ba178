import type { Found, Wanted } from '../../../store/adapter.js';
import type { Connection } from './connection.js';
export declare function read(redis: Connection, wanted: readonly Wanted[]): Promise<Found[]>;
/** Of a hash's fields and values, or a sorted set's members and scores. */
export declare function pairsOf(list: string[]): [string, string][];
/** A command, its key without the store's prefix, and its other arguments. */
export type Call = readonly [command: string, key: string, ...rest: (string | number)[]];
/** Redis serves nobody else during a script, so none is given more than this to do. */
export declare const MOST_AT_ONCE = 200;
export declare function inTurns<Item, Result>(items: readonly Item[], work: (some: Item[]) => Promise<Result[]>, size?: number): Promise<Result[]>;
/** Runs commands that only read, and returns their replies by position. */
export declare function call<Reply = string[]>(redis: Connection, calls: readonly Call[], size?: number): Promise<Reply[]>;
