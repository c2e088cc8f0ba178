import { type ParseArgsConfig, parseArgs } from 'node:util';
import { type Output } from './output.js';
/** `wrongCall` also covers a call that could not be carried out, such as on a missing file. */
export declare const EXIT: {
    readonly fine: 0;
    readonly findings: 1;
    readonly wrongCall: 2;
};
export type ExitCode = (typeof EXIT)[keyof typeof EXIT];
/** A mistake in the arguments. It is printed with a pointer to the subcommand's help. */
export declare class UsageError extends Error {
}
type Option = NonNullable<ParseArgsConfig['options']>[string] & {
    help: string;
    /** What the help shows for the option's value, such as `FILE`. */
    placeholder?: string;
};
type Options = Record<string, Option>;
export type Values<O extends Options> = ReturnType<typeof parseArgs<{
    options: O;
    allowPositionals: true;
}>>['values'];
interface CommandDefinition<O extends Options> {
    /** One word or several, as in `dead-letters list`. */
    name: string;
    summary: string;
    /** As the help shows them, and as they are counted: `CONTRACT`, `[FILE]`, `ID...`, `[FILE...]`. */
    operands: string[];
    /** `--json` and `--help` are added to these. */
    options: O;
    /** Further lines of the help: explanations and examples. */
    details?: string[];
    /** Whatever it throws is printed as one line, with exit code 2. */
    run(call: {
        operands: string[];
        options: Values<O>;
        output: Output;
    }): Promise<ExitCode>;
}
export interface Command {
    name: string;
    summary: string;
    /** Takes the arguments that follow the subcommand's name. */
    run(args: string[]): Promise<ExitCode>;
}
export declare function defineCommand<const O extends Options>(definition: CommandDefinition<O>): Command;
export {};
