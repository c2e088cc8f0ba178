import { type Values } from '../command.js';
/** A bare number is refused: 30 days, read as 30 seconds, would prune everything. */
export declare function durationMs(text: string, flag: string): number;
export declare function integer(text: string, flag: string): number;
export declare function json(text: string, flag: string): unknown;
export declare const FILTER_OPTIONS: {
    readonly consumer: {
        readonly type: 'string';
        readonly placeholder: 'NAME';
        readonly help: 'Only those of this consumer';
    };
    readonly reason: {
        readonly type: 'string';
        readonly placeholder: 'CODE';
        readonly help: 'Only those with this reason';
    };
    readonly path: {
        readonly type: 'string';
        readonly placeholder: 'POINTER';
        readonly help: 'Only those whose first fault is here';
    };
    readonly 'schema-version': {
        readonly type: 'string';
        readonly placeholder: 'N';
        readonly help: 'Only those of this version';
    };
    readonly subject: {
        readonly type: 'string';
        readonly placeholder: 'ID';
        readonly help: "Only this subject's";
    };
    readonly since: {
        readonly type: 'string';
        readonly placeholder: 'TIME';
        readonly help: 'From then: 2026-03-01T09:30Z, or 2h (ago)';
    };
    readonly until: {
        readonly type: 'string';
        readonly placeholder: 'TIME';
        readonly help: 'Before then';
    };
};
export declare function filterOf(options: Values<typeof FILTER_OPTIONS>, ids?: string[]): {
    ids: string[] | undefined;
    consumer: string | undefined;
    reason: string | undefined;
    path: string | undefined;
    subject: string | undefined;
    version: number | undefined;
    since: Date | undefined;
    until: Date | undefined;
};
export declare const SELECTION_OPTIONS: {
    readonly consumer: {
        readonly type: 'string';
        readonly placeholder: 'NAME';
        readonly help: 'Only those of this consumer';
    };
    readonly reason: {
        readonly type: 'string';
        readonly placeholder: 'CODE';
        readonly help: 'Only those with this reason';
    };
    readonly path: {
        readonly type: 'string';
        readonly placeholder: 'POINTER';
        readonly help: 'Only those whose first fault is here';
    };
    readonly 'schema-version': {
        readonly type: 'string';
        readonly placeholder: 'N';
        readonly help: 'Only those of this version';
    };
    readonly subject: {
        readonly type: 'string';
        readonly placeholder: 'ID';
        readonly help: "Only this subject's";
    };
    readonly since: {
        readonly type: 'string';
        readonly placeholder: 'TIME';
        readonly help: 'From then: 2026-03-01T09:30Z, or 2h (ago)';
    };
    readonly until: {
        readonly type: 'string';
        readonly placeholder: 'TIME';
        readonly help: 'Before then';
    };
    readonly all: {
        readonly type: 'boolean';
        readonly help: 'Every open dead letter';
    };
    readonly 'dry-run': {
        readonly type: 'boolean';
        readonly help: 'Say what would happen, and change nothing';
    };
};
/** For commands that change dead letters: a forgotten filter must not mean all of them. */
export declare function selectionOf(options: Values<typeof SELECTION_OPTIONS>, ids: string[]): {
    ids: string[] | undefined;
    consumer: string | undefined;
    reason: string | undefined;
    path: string | undefined;
    subject: string | undefined;
    version: number | undefined;
    since: Date | undefined;
    until: Date | undefined;
} | {
    since: Date;
};
