import { type Transport } from '../../../transport/transport.js';
export type HttpTransportOptions = {
    /** Sent with every request. */
    readonly headers?: Readonly<Record<string, string>> | undefined;
    /** For one request, its reply included. Default 10 s. */
    readonly timeoutMs?: number | undefined;
    /** The largest request body that the endpoint takes. */
    readonly maxBytes?: number | undefined;
    /** Requests at a time in `publishAll`. Default 10. */
    readonly concurrency?: number | undefined;
} & ({
    readonly preset?: undefined;
    readonly url: string | URL;
    /** Sent as a bearer token. */
    readonly apiKey?: string | undefined;
} | {
    readonly preset: 'infrai';
    readonly queue: string;
    readonly apiKey: string;
    /** Default: Infrai's publish call. */
    readonly url?: string | URL | undefined;
});
/**
 * Posts each message to a URL. Its errors hold neither the key, nor the URL's path, nor anything
 * that the server wrote, since a server may echo the request.
 */
export declare function httpTransport(options: HttpTransportOptions): Transport;
