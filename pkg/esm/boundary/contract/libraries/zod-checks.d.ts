import { type Check } from './checks.js';
export interface CheckDefinition {
    check?: string;
    checks?: {
        _zod: {
            def: CheckDefinition;
        };
    }[];
    when?: unknown;
    fn?: unknown;
    tx?: unknown;
    value?: unknown;
    inclusive?: boolean;
    minimum?: number;
    maximum?: number;
    length?: number;
    format?: string;
    pattern?: RegExp;
    prefix?: string;
    suffix?: string;
    includes?: string;
    position?: number;
    protocol?: RegExp;
    hostname?: RegExp;
    alg?: string;
}
interface Checked {
    _zod: {
        def: CheckDefinition & {
            type: string;
        };
        version: {
            minor: number;
        };
        pattern: RegExp;
    };
}
/** Whether the schema is of zod 4.`minor`, or a later release. */
export declare function isFrom({ _zod: { version } }: Pick<Checked, '_zod'>, minor: number): boolean;
export declare function checksOf(source: Checked): Check[];
export {};
