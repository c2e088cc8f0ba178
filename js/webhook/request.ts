import type { IncomingMessage } from 'node:http';
import type { Http2ServerRequest } from 'node:http2';

export type WebhookRequest = IncomingMessage | Http2ServerRequest | Request;

/** What Node's requests and Fetch's have in common. */
export interface OpenRequest {
  readonly headers: Headers;
  /** Leaving the loop early keeps the connection, so that the refusal can still be sent. */
  chunks(): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
  /** Headers that stop the server from reading the rest of a refused body. */
  readonly hangUp: Readonly<Record<string, string>>;
}

const ALREADY_READ =
  "This request's body has already been read, usually by a body parser, and guardWebhook needs " +
  'its raw bytes. In Express, put this route before express.json(). In Fastify, give the route a ' +
  'content type parser that reads nothing. With Fetch, call guardWebhook before request.json().';

/** Throws a TypeError where the server is set up wrongly: that is not the sender's fault. */
export function openRequest(request: WebhookRequest): OpenRequest {
  if ('bodyUsed' in request) {
    if (request.bodyUsed || request.body?.locked) throw new TypeError(ALREADY_READ);
    return {
      headers: request.headers,
      chunks: () => request.body?.values({ preventCancel: true }) ?? [],
      hangUp: {},
    };
  }
  if (typeof request.iterator !== 'function') {
    throw new TypeError(
      "guardWebhook takes Node's request or a Fetch Request. Frameworks keep it as request.raw " +
        '(Fastify), ctx.req (Koa) or c.req.raw (Hono).',
    );
  }
  if (request.readableDidRead || request.readableEnded || request.readableEncoding) {
    throw new TypeError(ALREADY_READ);
  }
  const headers = new Headers();
  for (const [name, values = []] of Object.entries(request.headers)) {
    if (name.startsWith(':')) continue;
    for (const value of [values].flat()) headers.append(name, value);
  }
  return {
    headers,
    chunks: () => request.iterator({ destroyOnReturn: false }),
    hangUp: request.httpVersionMajor === 1 ? { connection: 'close' } : {},
  };
}
