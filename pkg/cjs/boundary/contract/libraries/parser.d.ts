import type { Path } from '../../codec/checks.js';
interface Issue {
    path?: readonly (PropertyKey | {
        key: PropertyKey;
    })[] | undefined;
}
export interface StandardSchema {
    '~standard': {
        vendor: string;
        validate(value: unknown): {
            value?: unknown;
            issues?: readonly Issue[];
        };
        jsonSchema?: {
            input(options: {
                target: string;
                libraryOptions?: object;
            }): unknown;
        };
    };
}
type Parsed = {
    value: unknown;
    paths?: undefined;
} | {
    paths: Path[];
    cause: unknown;
};
/** Throws only if the schema is asynchronous. */
export type Parser = (value: unknown) => Parsed;
export declare function parserOf(source: unknown, vendor: string): Parser;
export {};
