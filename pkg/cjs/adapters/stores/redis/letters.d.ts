import { type StoredGroup } from '../../../store/cause.js';
import type { Selection } from '../../../store/dead-letter-filter.js';
import { type Page } from '../../../store/dead-letters.js';
import type { LetterRecord } from '../../../store/stored.js';
import type { Connection } from './connection.js';
export declare function findLetters(redis: Connection, selection: Selection, page: Page): Promise<LetterRecord<number>[]>;
/** Where the causes' indexes answer the filter, it reads two letters of each, however many there are. */
export declare function groupLetters(redis: Connection, selection: Selection): Promise<StoredGroup[]>;
export declare function readContent(redis: Connection, letterId: string): Promise<any>;
