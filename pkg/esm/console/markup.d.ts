import { html as escaping } from 'hono/html';
export type Html = ReturnType<typeof escaping>;
export type Content = Html | string | number | false | undefined | readonly Content[];
/** Escapes what is put into it, and spells out the characters that could hide or reorder text. */
export declare function html(strings: TemplateStringsArray, ...values: Content[]): Html;
/** For a form's value, which must come back as it went. It is escaped, and otherwise unchanged. */
export declare function verbatim(text: string): Html;
/** Text that keeps its line breaks and tabs. */
export declare function multiline(text: string): Html;
export type Parameters = Record<string, string | undefined>;
/**
 * Every page is the same path with another query, so the console need not know where it is
 * mounted, or what a proxy has made of its path.
 */
export declare function address(page: string, parameters?: Parameters): string;
export declare const figure: {
    (value: number): string;
    (value: number | bigint): string;
    (value: number | bigint | Intl.StringNumericLiteral): string;
};
export declare function counted(count: number, noun: string): string;
export declare function duration(ms: number): string;
export declare function utc(date: Date): string;
export declare function time(date: Date): Html;
export declare function age(date: Date): Html;
export declare function timeAndAge(date: Date): Html;
