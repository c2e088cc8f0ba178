import { abortAtDeadline } from '../../../deadline.js';
import { optionalType, refuseFunctions, refuseUnknown, wholeNumber } from '../../../options.js';
import { retryAfterMs } from '../../../retry-after.js';
import { readAtMost } from '../../../transport/limits.js';
import {
  PUBLISH_ID_HEADER,
  serverOf,
  type Transport,
  TransportError,
  type TransportErrorCode,
  warnOfUnsupported,
} from '../../../transport/transport.js';
import { bareFormat, type HttpFormat, infraiFormat } from './formats.js';
import { messageIdIn } from './message-id.js';

/**
 * The options of `httpTransport`. Give either a `url`, or a `preset` with the settings that it
 * needs.
 */
export type HttpTransportOptions = {
  /** Extra headers, sent with every request. Default: only `content-type: application/json`. */
  readonly headers?: Readonly<Record<string, string>> | undefined;
  /**
   * How long one request may take, including its reply. If no status has arrived by then, the send
   * fails with `BROKER_UNAVAILABLE` and may be retried. Default 10 s.
   */
  readonly timeoutMs?: number | undefined;
  /**
   * The largest request body that the endpoint takes. A larger message is not posted. Default: no
   * limit, or 256 KB with the `infrai` preset.
   */
  readonly maxBytes?: number | undefined;
  /** How many requests `publishAll` has in flight at once. Default 10. */
  readonly concurrency?: number | undefined;
} & (
  | {
      /** Without a preset, which is the default, the request's body is the message itself. */
      readonly preset?: undefined;
      /** The `http://` or `https://` URL to post to. It must not hold credentials. */
      readonly url: string | URL;
      /** Sent as a bearer token in the `authorization` header. Default: no token is sent. */
      readonly apiKey?: string | undefined;
    }
  | {
      /** Wraps each message in Infrai's publish request, which allows delays of up to 7 days. */
      readonly preset: 'infrai';
      /** The name of the Infrai queue. */
      readonly queue: string;
      /** The Infrai API key, which is sent as a bearer token. */
      readonly apiKey: string;
      /** Where to post the messages. Default: Infrai's publish endpoint. */
      readonly url?: string | URL | undefined;
    }
);

const MAX_REPLY_BYTES = 65_536;

/**
 * Makes a transport that posts each message to a URL. Its errors never include the API key or the
 * URL's path. Nor do they include the server's reply, since a server may echo the request.
 */
export function httpTransport(options: HttpTransportOptions): Transport {
  const { url: givenUrl, apiKey, headers: givenHeaders, ...settings } = options;
  const {
    timeoutMs = 10_000,
    concurrency = 10,
    maxBytes: givenMaxBytes,
    ...formatOptions
  } = settings;
  const format = formatFor(formatOptions, apiKey);
  const url = endpoint(givenUrl ?? format.url);
  const fixedHeaders = headersFor(apiKey, givenHeaders);
  const maxBytes = givenMaxBytes ?? format.maxBytes;
  if (maxBytes !== undefined) wholeNumber(maxBytes, 'maxBytes', 1);
  wholeNumber(timeoutMs, 'timeoutMs', 1);
  wholeNumber(concurrency, 'concurrency', 1);
  const warnOfLoss = warnOfUnsupported(url.origin, ['groupId', 'type', 'native']);

  const unavailable = (what: string) =>
    new TransportError('BROKER_UNAVAILABLE', `${url.origin} ${what}.`);
  const missed = () => unavailable(`did not answer within ${timeoutMs} ms`);

  /**
   * Once a status has arrived, the server has decided. A body that then fails or stalls is treated
   * as absent, because a retry would post a message that the server may have confirmed.
   */
  async function post(body: Buffer, headers: Headers) {
    let reply: Response | undefined;
    async function exchange(signal: AbortSignal) {
      // Following a redirect would turn the POST into a GET, whose 200 confirms nothing.
      const request = { method: 'POST', body, headers, signal, redirect: 'manual' } as const;
      reply = await fetch(url, request).catch((error) => {
        throw unavailable(`could not be reached (${networkCode(error)})`);
      });
      return { reply, replyBody: await readAtMost(MAX_REPLY_BYTES, reply.body ?? []) };
    }
    return abortAtDeadline(exchange, timeoutMs, missed).catch((error) => {
      if (!reply) throw error;
      return { reply, replyBody: undefined };
    });
  }

  return {
    system: format.system,
    destination: options.preset ? options.queue : url.host,
    server: serverOf(url),
    limits: () => ({ maxBytes, maxDelayMs: format.maxDelayMs, maxBatchCount: concurrency }),
    sizeOf: format.sizeOf,
    async send(message) {
      if (message.jobKey) {
        const text =
          "HTTP cannot carry this job's key, and without it the job's steps would run again.";
        const advice = "Redrive it to its consumer's own queue.";
        throw new TransportError('BROKER_REJECTED', `${text} ${advice}`, { blamesMessage: true });
      }
      warnOfLoss(message);
      const headers = new Headers({ ...message.traceContext, ...fixedHeaders });
      if (message.publishId) headers.set(PUBLISH_ID_HEADER, message.publishId);
      // The header's value is a structured-field string, so it is quoted.
      headers.set('idempotency-key', JSON.stringify(message.deduplicationId));
      const { reply, replyBody } = await post(format.requestBody(message), headers);
      const { status } = reply;
      if (!reply.ok) {
        const text = `${url.origin} answered ${status}${adviceFor(status)}.`;
        const wait = retryAfterMs(reply.headers.get('retry-after'));
        throw new TransportError(codeFor(status), text, {
          status,
          retryAfterMs: wait,
          blamesMessage: BLAMES_MESSAGE[status],
        });
      }
      const messageId = messageIdIn(replyBody);
      if (messageId === undefined && format.needsMessageId) {
        const text = `${url.origin} answered ${status}, but with no message_id.`;
        throw new TransportError('BROKER_UNAVAILABLE', text, { status });
      }
      return { messageId };
    },
  };
}

function formatFor(
  { preset, queue, ...rest }: { preset?: string | undefined; queue?: string },
  apiKey: string | undefined,
): HttpFormat {
  refuseUnknown(rest, 'httpTransport');
  if (preset === undefined && queue === undefined) return bareFormat;
  if (preset !== 'infrai') {
    throw new TypeError("The only preset is 'infrai', and only it takes a queue.");
  }
  if (!queue || !apiKey) throw new TypeError("The 'infrai' preset needs a queue and an apiKey.");
  optionalType(queue, 'string', 'queue');
  return infraiFormat(queue);
}

// The URL and headers are checked here because the built-in errors would quote the bad value,
// including any secret in it.

function endpoint(given: string | URL | undefined): URL {
  const url = URL.canParse(String(given)) ? new URL(String(given)) : undefined;
  if (!url || !/^https?:$/.test(url.protocol)) {
    throw new TypeError('url must be a whole http:// or https:// URL.');
  }
  if (url.username || url.password) {
    throw new TypeError('url must not hold credentials. Pass them as apiKey or in headers.');
  }
  return url;
}

function headersFor(apiKey?: string, headers?: Record<string, string>): Record<string, string> {
  if (typeof (apiKey ?? '') !== 'string') throw new TypeError('apiKey must be a string.');
  refuseFunctions(headers, 'headers');
  // A key that was read from a file ends in a line break.
  const key = apiKey?.trim();
  if (key === '') throw new TypeError('apiKey is empty.');
  try {
    const all = new Headers(headers);
    if (!all.has('content-type')) all.set('content-type', 'application/json');
    if (key) all.set('authorization', `Bearer ${key}`);
    return Object.fromEntries(all);
  } catch {
    throw new TypeError('apiKey or headers has a character that an HTTP header cannot hold.');
  }
}

/**
 * Whether an HTTP status is the message's own fault. 400 is left out because it may be about the
 * message, or about a header that every request has.
 */
const BLAMES_MESSAGE: Readonly<Record<number, boolean>> = {
  401: false,
  402: false,
  403: false,
  404: false,
  422: true,
};

const ADVICE: Readonly<Record<number, string>> = {
  401: ': check the API key',
  402: ': the account may be out of credit',
  403: ': check what the API key may do',
  404: ": check the URL and the queue's name",
  409: ': an earlier attempt with this idempotency key may have arrived',
  413: ': set maxBytes to its limit',
};

function adviceFor(status: number): string {
  return status < 400
    ? ': a redirect is not followed, so give the final URL'
    : (ADVICE[status] ?? '');
}

/**
 * Client errors that are worth a retry: a slow request (408), an idempotency key that is still in
 * use (409), and TLS data sent too early (425).
 */
const TEMPORARY = [408, 409, 425];

function codeFor(status: number): TransportErrorCode {
  if (status === 429) return 'BROKER_RATE_LIMITED';
  if (status === 413) return 'TOO_LARGE_FOR_BROKER';
  return status >= 500 || TEMPORARY.includes(status) ? 'BROKER_UNAVAILABLE' : 'BROKER_REJECTED';
}

function networkCode(error: unknown): string {
  return (error as { cause?: { code?: string } }).cause?.code ?? 'network error';
}
