import type { Selection } from './dead-letter-filter.js';
import type { LetterRecord } from './stored.js';
/** Dead letters with equal causes are one group. A member that a letter lacks is null. */
export interface Cause {
    readonly consumer: string;
    readonly reason: string;
    readonly path: string | null;
    readonly version: number | null;
    readonly type: string | null;
    readonly errorName: string | null;
    readonly errorCode: string | null;
    readonly httpStatus: number | null;
}
export declare const OPTIONAL_MEMBERS: readonly ['path', 'version', 'type', 'errorName', 'errorCode', 'httpStatus'];
export declare const CAUSE_MEMBERS: readonly ["consumer", "reason", "path", "version", "type", "errorName", "errorCode", "httpStatus"];
export interface StoredGroup extends Cause {
    readonly count: number;
    /** The earliest and the latest `createdAt`. */
    readonly oldestAt: Date;
    readonly newestAt: Date;
    /** The highest id. */
    readonly lastId: string;
}
type Diagnosed = Pick<LetterRecord, 'consumer' | 'reason' | 'issues' | 'version' | 'type' | 'error'>;
export declare function causeOf({ consumer, reason, issues, version, type, error }: Diagnosed): Cause;
export declare function hasCause(cause: Cause, wanted: Selection): boolean;
/** For a store that filters in JavaScript. */
export declare function isSelected(letter: LetterRecord, selection: Selection): boolean;
/** For a store that groups in JavaScript. The letters come in the order of their ids. */
export declare function groupsOf(letters: Iterable<LetterRecord>): StoredGroup[];
export {};
