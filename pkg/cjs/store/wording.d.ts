import type { Identifiers } from '../boundary/identity.js';
import type { ErrorSummary } from './commands.js';
export declare function time(date: Date): string;
export declare function counted(count: number, noun: string): string;
export declare function identifiersText(identifiers: Identifiers): string;
export declare function errorText(error: ErrorSummary | undefined): string | undefined;
/** The empty JSON Pointer is the message as a whole. */
export declare function pathText(path: string | undefined): string;
/** Rows of a label and a value, without those that have no value. */
export declare function labelled(facts: Record<string, string | number | undefined>): string[][];
/** The keys that typed words may stand for: they cannot tell 42 from "42", and a key can. */
export declare function keyReadings([word, ...rest]: string[]): unknown[][];
export declare function skippedText({ id, reason, detail, }: {
    id: string;
    reason: string;
    detail?: string;
}): string;
export declare function notSearchedText(count: number): string;
