import type { InvalidMessageError } from '../index.js';
import type { TransportError } from '../transport/transport.js';
export type PublishResult = {
    readonly ok: true;
    readonly messageId: string | undefined;
} | {
    readonly ok: false;
    readonly error: InvalidMessageError | TransportError;
};
/** Some of `publishAll`'s commands were not published. Its `cause` is the first one's error. */
export declare class PublishAllError extends Error {
    readonly name = "PublishAllError";
    /** One for each command, in their order. Those that are `ok` have been published. */
    readonly results: readonly PublishResult[];
    constructor(results: readonly PublishResult[]);
}
