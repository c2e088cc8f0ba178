import type { IncomingMessage } from 'node:http';
import type { Http2ServerRequest } from 'node:http2';
export type WebhookRequest = IncomingMessage | Http2ServerRequest | Request;
/** What Node's requests and Fetch's have in common. */
interface OpenRequest {
    readonly headers: Headers;
    /** Leaving the loop early keeps the connection, so that the refusal can still be sent. */
    chunks(): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
    /** Headers that stop the server from reading the rest of a refused body. */
    readonly hangUp: Readonly<Record<string, string>>;
}
/** Throws a TypeError where the server is set up wrongly: that is not the sender's fault. */
export declare function openRequest(request: WebhookRequest): OpenRequest;
/** Anyone can set these headers and the id is logged, so only a plain one is taken. */
export declare function requestIdOf(headers: Headers): string;
export declare function checkMediaType(headers: Headers, alsoJson: readonly string[]): void;
export declare function readBody(request: OpenRequest, limit: number): Promise<Buffer>;
export {};
