import type { IncomingMessage } from 'node:http';
import type { Http2ServerRequest } from 'node:http2';
import { MIMEType } from 'node:util';
import { readAtMost } from '../transport/limits.js';
import { WebhookRefusal } from './refusal.js';

export type WebhookRequest = IncomingMessage | Http2ServerRequest | Request;

/** What Node's requests and Fetch's have in common. */
interface OpenRequest {
  readonly headers: Headers;
  /**
   * The body. Leaving a loop over it early keeps the connection open, so a refusal can still be
   * sent.
   */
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

/**
 * Anyone can set these headers, and the id is logged, so only a short id of safe characters is
 * used.
 */
export function requestIdOf(headers: Headers): string {
  const given = headers.get('x-request-id') ?? headers.get('webhook-id') ?? '';
  return /^[\w.:=+/-]{1,128}$/.test(given) ? given : crypto.randomUUID();
}

function parseMediaType(text: string): MIMEType | undefined {
  try {
    return new MIMEType(text);
  } catch {
    return undefined;
  }
}

export function checkMediaType(headers: Headers, alsoJson: readonly string[]): void {
  const unsupported = (detail: string) => new WebhookRefusal(415, 'UNSUPPORTED_MEDIA_TYPE', detail);
  const type = parseMediaType(headers.get('content-type') ?? '');
  // An empty member of `alsoJson` stands for a request that names no type.
  const essence = type?.essence ?? '';
  const isJson = essence === 'application/json' || essence.endsWith('+json');
  const matches = (other: string) => (parseMediaType(other)?.essence ?? other) === essence;
  if (!isJson && !alsoJson.some(matches)) {
    throw unsupported('Content-Type must be application/json.');
  }
  const charset = type?.params.get('charset')?.trim() ?? 'utf-8';
  if (!/^(utf-?8|us-ascii)$/i.test(charset)) throw unsupported('The charset must be UTF-8.');
  if (!/^(identity)?$/i.test(headers.get('content-encoding') ?? '')) {
    throw unsupported('The body must not be compressed.');
  }
}

export async function readBody(request: OpenRequest, limit: number): Promise<Buffer> {
  const tooLarge = () =>
    new WebhookRefusal(413, 'BODY_TOO_LARGE', `The body is over ${limit} bytes.`);
  if (Number(request.headers.get('content-length')) > limit) throw tooLarge();
  const body = await readAtMost(limit, request.chunks()).catch((cause) => {
    throw new WebhookRefusal(
      400,
      'BODY_INCOMPLETE',
      'The request ended before its body did.',
      cause,
    );
  });
  if (!body) throw tooLarge();
  return body;
}
