import type { DeployOrder, Finding } from '../../boundary/compat.js';
import type { Position } from '../../files/file-errors.js';
import { type Change, type Status } from './changes.js';
export type Judged = Change & {
    passes: boolean;
};
/** One cause, which a shared file may bring to many contracts. */
export interface Problem extends Position {
    title: string;
    /** The first contract that has it. */
    location: string;
    details: string[];
    /** The other contracts and fields that have it. */
    others: string[];
    passes: boolean;
}
export interface Report {
    /** Without the unchanged, unless they have moved. */
    changes: Judged[];
    /** Those that fail come first. */
    problems: Problem[];
    totals: Record<'contracts' | Status | 'failed', number>;
}
export declare const ADVICE: Record<DeployOrder, string>;
/** What `--allow` calls the findings that a person may judge to be harmless. */
export declare const ALLOWANCES: Partial<Record<Finding['code'], string>>;
type Verdict = Pick<Change, 'status' | 'wasShared'> & {
    findings?: Finding[];
};
export declare function passes({ status, findings, wasShared }: Verdict, allowed: string[]): boolean;
export declare function createReport(all: Change[], allowed: string[]): Report;
export declare function describeFinding({ version, message, example, hint }: Finding): string[];
/** Marks users' text, in a format that needs it. */
type Quote = (text: string) => string;
export declare function describeOthers({ others }: Problem, quote?: Quote): string[];
/** What follows a contract's status and location. */
export declare function remarksOn(change: Judged, quote?: Quote): string;
/** It holds no text of the user's. */
export declare function summaryOf({ totals }: Report): string;
export declare function adviceOf({ changes }: Report): string[];
export {};
