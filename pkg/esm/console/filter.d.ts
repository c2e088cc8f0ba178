import { type DeadLetterFilter } from '../store/dead-letter-filter.js';
import { type Html, type Parameters } from './markup.js';
export declare const SPANS: Map<string, {
    label: string;
    ms: number;
}>;
declare const LABELS: {
    id: string;
    consumer: string;
    type: string;
    reason: string;
    path: string;
    version: string;
    errorName: string;
    errorCode: string;
    httpStatus: string;
    without: string;
    subject: string;
    within: string;
};
type Name = keyof typeof LABELS;
export type FilterParameters = Partial<Record<Name, string | undefined>>;
export declare function filterParameters(query: Readonly<Parameters>): FilterParameters;
export declare function filterOf(parameters: FilterParameters): DeadLetterFilter;
export declare function spanOf(name: string): {
    label: string;
    ms: number;
};
/** Narrows `parameters` to one group of a summary. */
export declare function narrowedTo(group: DeadLetterFilter, parameters?: FilterParameters): {
    consumer: string | undefined;
    type: string | undefined;
    reason: string | undefined;
    path: string | undefined;
    errorName: string | undefined;
    errorCode: string | undefined;
    version: string | undefined;
    httpStatus: string | undefined;
    without: string | undefined;
    id?: string | undefined;
    subject?: string | undefined;
    within?: string | undefined;
};
/** Each member in words, by its name. */
export declare function describeFilter(parameters: FilterParameters): [Name, Html][];
export {};
