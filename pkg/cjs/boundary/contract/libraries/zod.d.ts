import { type Node } from '../plain-schema.js';
import { type Export, type Parser, type Path } from './library.js';
export declare function exportZod(run: Export): Node;
export interface ZodSchema {
    safeParse(value: unknown): {
        data?: unknown;
        error?: {
            issues: {
                path: Path;
            }[];
        };
    };
}
/** For zod 3 and 4, whose `~standard.validate` answers a throw with a promise, as if it were asynchronous. */
export declare function zodParser(schema: ZodSchema): Parser;
