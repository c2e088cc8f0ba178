export interface Result {
    data: object;
    lines: string[];
}
/** All that a subcommand prints goes through here, so that no text can act on the terminal. */
export interface Output {
    /** Whether `--json` was given. */
    readonly json: boolean;
    /** Prints `data` as one line of JSON under `--json`, and `lines` otherwise. */
    result(data: object, lines: string[]): Promise<void>;
    /** Prints many results in one write. */
    results(all: Result[]): Promise<void>;
    /** Prints lines for people only, such as a heading. Under `--json` it prints nothing. */
    text(lines: string[]): Promise<void>;
    /** Prints a line on standard error. */
    warn(line: string): void;
    /**
     * Shows a line until the next thing is printed, if standard error is a terminal. It may be
     * called often: the line is redrawn ten times a second at most.
     */
    progress(line: string): void;
}
export declare const count: {
    (value: number): string;
    (value: number | bigint): string;
    (value: number | bigint | Intl.StringNumericLiteral): string;
};
/** Lines up the cells of `rows` in columns. */
export declare function table(rows: string[][]): string[];
export declare function eraseProgress(): void;
export declare function createOutput(json: boolean): Output;
