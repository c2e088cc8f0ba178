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

export type HttpTransportOptions = {
  /** Sent with every request. */
  readonly headers?: Readonly<Record<string, string>> | undefined;
  /** For one request, its reply included. Default 10 s. */
  readonly timeoutMs?: number | undefined;
  /** The largest request body that the endpoint takes. */
  readonly maxBytes?: number | undefined;
  /** Requests at a time in `publishAll`. Default 10. */
  readonly concurrency?: number | undefined;
} & (
  | {
      readonly preset?: undefined;
      readonly url: string | URL;
      /** Sent as a bearer token. */
      readonly apiKey?: string | undefined;
    }
  | {
      readonly preset: 'infrai';
      readonly queue: string;
      readonly apiKey: string;
      /** Default: Infrai's publish call. */
      readonly url?: string | URL | undefined;
    }
);

const MAX_REPLY_BYTES = 65_536;

/**
 * Posts each message to a URL. Its errors hold neither the key, nor the URL's path, nor anything
 * that the server wrote, since a server may echo the request.
 */
export function httpTransport(options: HttpTransportOptions): Transport {
  const { url: givenUrl, apiKey, headers: givenHeaders, ...settings } = options;
  const { timeoutMs = 10_000, concurrency = 10, maxBytes: givenMaxBytes, ...ofFormat } = settings;
  const format = formatFor(ofFormat, apiKey);
  const url = endpoint(givenUrl ?? format.url);
  const fixedHeaders = headersFor(apiKey, givenHeaders);
  const maxBytes = givenMaxBytes ?? format.maxBytes;
  if (maxBytes !== undefined) wholeNumber(maxBytes, 'maxBytes', 1);
  wholeNumber(timeoutMs, 'timeoutMs', 1);
  wholeNumber(concurrency, 'concurrency', 1);
  const warnOfLoss = warnOfUnsupported(url.origin, ['groupId', 'type', 'native']);

  async function post(body: Buffer, headers: Headers) {
    const signal = AbortSignal.timeout(timeoutMs);
    try {
      // Following a redirect would turn the POST into a GET, whose 200 confirms nothing.
      const reply = await fetch(url, { method: 'POST', body, headers, signal, redirect: 'manual' });
      return { reply, replyBody: await readAtMost(MAX_REPLY_BYTES, reply.body ?? []) };
    } catch (error) {
      const what = signal.aborted
        ? `did not answer within ${timeoutMs} ms`
        : `could not be reached (${networkCode(error)})`;
      throw new TransportError('BROKER_UNAVAILABLE', `${url.origin} ${what}.`);
    }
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

// The built-in errors for a bad URL or header quote it, secrets included: hence these checks.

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

/** A 400 may be about the message, or about a header that every request has. */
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

/** A request that was slow, an idempotency key that is still in use, and TLS data sent too early. */
const TEMPORARY = [408, 409, 425];

function codeFor(status: number): TransportErrorCode {
  if (status === 429) return 'BROKER_RATE_LIMITED';
  if (status === 413) return 'TOO_LARGE_FOR_BROKER';
  return status >= 500 || TEMPORARY.includes(status) ? 'BROKER_UNAVAILABLE' : 'BROKER_REJECTED';
}

function networkCode(error: unknown): string {
  return (error as { cause?: { code?: string } }).cause?.code ?? 'network error';
}

function messageIdIn(replyBody: Buffer | undefined): string | undefined {
  try {
    const reply = JSON.parse(String(replyBody));
    const id = reply.message_id ?? reply.data?.message_id;
    return typeof id === 'string' || typeof id === 'number' ? String(id) : undefined;
  } catch {
    return undefined;
  }
}
