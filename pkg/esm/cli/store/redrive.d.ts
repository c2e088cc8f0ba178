import type { RedriveOptions } from '../../store/redrive.js';
import { type Values } from '../command.js';
export declare const TARGET_OPTIONS: {
    readonly to: {
        readonly type: 'string';
        readonly placeholder: 'MODULE';
        readonly help: 'A module that exports a transport';
    };
    readonly out: {
        readonly type: 'string';
        readonly short: 'o';
        readonly placeholder: 'FILE';
        readonly help: 'Append JSON Lines to this';
    };
};
export declare const redrive: import("../command.js").Command;
export declare function targetOf(options: Values<typeof TARGET_OPTIONS> & {
    'dry-run'?: boolean;
}): Promise<RedriveOptions['to']>;
export declare function namingFile({ out }: Values<typeof TARGET_OPTIONS>): (error: NodeJS.ErrnoException) => never;
