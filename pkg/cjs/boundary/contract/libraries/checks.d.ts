import { type Node } from '../plain-schema.js';
import type { Gap } from './gaps.js';
/** On a string's schema: `minLength` and `maxLength` count as JavaScript's `length` does. */
export declare const LENGTH_UNIT = "x-queue-contract-length";
/** One of the steps that a library takes after it has checked a value's type. */
export interface Check extends Omit<Gap, 'effect'> {
    /** The library's name for it. */
    readonly name: string;
    /** Its keywords, for each type on which it has any. */
    readonly string?: Node | undefined;
    readonly number?: Node | undefined;
    readonly array?: Node | undefined;
    /** Then the keywords are used only if the library is not run. */
    readonly isApproximate?: boolean | undefined;
    /** The standard format that it resembles. */
    readonly format?: string | undefined;
}
interface Range {
    readonly min?: number | undefined;
    readonly max?: number | undefined;
}
export declare function lengthCheck({ min, max }: Range, unit: 'utf16' | 'code points'): Check;
/** `bound` may also be a date, a big integer or a text, for which there is no keyword. */
export declare function boundCheck(side: 'min' | 'max', bound: unknown, isInclusive: boolean): Check;
export declare function integerCheck(minimum?: number, maximum?: number): Check;
/** Each library allows for rounding in its own way. */
export declare function multipleCheck(divisor: unknown): Check;
export declare function patternCheck(regex: RegExp, format?: string): Check;
export declare function textCheck(place: 'start' | 'end' | 'anywhere', text: string): Check;
/** For one that the library checks by code of its own, such as a URL. */
export declare function formatCheck(format: string, code: unknown[]): Check;
export declare function refinement(what: string, ...code: unknown[]): Check;
export declare function transformation(what: string, ...code: unknown[]): Check;
export {};
