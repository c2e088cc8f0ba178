import type { IncomingMessage, ServerResponse } from 'node:http';
/** What a server hands over beside the Fetch request. */
export interface Arrival {
    /** The framework's own request, for `authorize`. */
    readonly native: unknown;
    /** The form, if a body parser has read it already. */
    readonly parsedForm?: unknown;
}
export type Handle = (request: Request, arrival: Arrival) => Promise<Response>;
export declare function nodeHandler(handle: Handle): (incoming: IncomingMessage, outgoing: ServerResponse, native?: object) => Promise<void>;
export declare function fastifyPlugin(handle: Handle): (instance: unknown) => Promise<void>;
