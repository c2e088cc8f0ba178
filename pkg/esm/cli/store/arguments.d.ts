import type { Envelope } from '../../boundary/envelope.js';
import type { DeadLetterFilter } from '../../entries/postgres.js';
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
    readonly type: {
        readonly type: 'string';
        readonly placeholder: 'TYPE';
        readonly help: 'Only jobs of this type';
    };
    readonly error: {
        readonly type: 'string';
        readonly placeholder: 'CLASS';
        readonly help: 'Only errors of this class';
    };
    readonly 'error-code': {
        readonly type: 'string';
        readonly placeholder: 'CODE';
        readonly help: 'Only errors with this code';
    };
    readonly 'http-status': {
        readonly type: 'string';
        readonly placeholder: 'N';
        readonly help: 'Only errors with this HTTP status';
    };
    readonly without: {
        readonly type: 'string';
        readonly multiple: true;
        readonly placeholder: 'FLAG,...';
        readonly help: 'Only those that lack these, such as error-code,http-status';
    };
    readonly uncertain: {
        readonly type: 'boolean';
        readonly help: 'Only those with a step to resolve';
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
export declare function filterOf(options: Values<typeof FILTER_OPTIONS>, ids?: string[]): DeadLetterFilter;
export declare const ACTION_OPTIONS: {
    readonly 'dry-run': {
        readonly type: 'boolean';
        readonly help: 'Say what would happen, and change nothing';
    };
    readonly actor: {
        readonly type: 'string';
        readonly placeholder: 'NAME';
        readonly help: 'Who does this, for the history (default: your user name)';
    };
};
export declare function actionOf({ actor, 'dry-run': dryRun, }: Values<typeof ACTION_OPTIONS>): {
    actor: string;
    dryRun: boolean;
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
    readonly type: {
        readonly type: 'string';
        readonly placeholder: 'TYPE';
        readonly help: 'Only jobs of this type';
    };
    readonly error: {
        readonly type: 'string';
        readonly placeholder: 'CLASS';
        readonly help: 'Only errors of this class';
    };
    readonly 'error-code': {
        readonly type: 'string';
        readonly placeholder: 'CODE';
        readonly help: 'Only errors with this code';
    };
    readonly 'http-status': {
        readonly type: 'string';
        readonly placeholder: 'N';
        readonly help: 'Only errors with this HTTP status';
    };
    readonly without: {
        readonly type: 'string';
        readonly multiple: true;
        readonly placeholder: 'FLAG,...';
        readonly help: 'Only those that lack these, such as error-code,http-status';
    };
    readonly uncertain: {
        readonly type: 'boolean';
        readonly help: 'Only those with a step to resolve';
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
    readonly 'dry-run': {
        readonly type: 'boolean';
        readonly help: 'Say what would happen, and change nothing';
    };
    readonly actor: {
        readonly type: 'string';
        readonly placeholder: 'NAME';
        readonly help: 'Who does this, for the history (default: your user name)';
    };
    readonly all: {
        readonly type: 'boolean';
        readonly help: 'Every open dead letter';
    };
};
/** For commands that change dead letters: a forgotten filter must not mean all of them. */
export declare function selectionOf(options: Values<typeof SELECTION_OPTIONS>, ids: string[]): DeadLetterFilter;
export declare function envelopeOf(text: string | undefined): Envelope | undefined;
