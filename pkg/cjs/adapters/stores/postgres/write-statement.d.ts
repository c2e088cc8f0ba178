import { type Column } from './write-columns.js';
/** Which columns come as arrays. Each costs time, and one value for all changes costs next to none. */
export type Arrays = 'none' | 'own' | 'all';
export declare const isArray: ({ isOwn }: Column, arrays: Arrays) => boolean;
/** `shape` is a sum of members of `HAS`. Nothing is written unless `guard` holds. */
export declare function writeStatement(shape: number, arrays: Arrays, guard?: string): string;
