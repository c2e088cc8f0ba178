import type { Output } from './output.js';
export declare const OUT_OPTION: {
    readonly out: {
        readonly type: 'string';
        readonly short: 'o';
        readonly placeholder: 'FILE';
        readonly help: 'Write to this file';
    };
};
interface Destination {
    out: string | undefined;
    facts: object;
    output: Output;
    mustBeNew?: boolean;
}
/** Prints generated text, or writes the same bytes to `out`. `--json` prints `facts` with either. */
export declare function writeText(text: string, { out, facts, output }: Destination): Promise<void>;
/** Prints a contract file, or writes it to `out`. `--json` prints the file, or else `facts`. */
export declare function writeContract(file: object, { out, ...rest }: Destination): Promise<void>;
export {};
