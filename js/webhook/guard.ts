import { randomUUID } from 'node:crypto';
import { anyJson } from '../boundary/contract/built-in.js';
import { type Contract, tryDecodeForConsume, tryEncodeForPublish } from '../index.js';
import { optionalFunction, refuseUnknown, wholeNumber } from '../options.js';
import { callAuditHook, identifiersOf, maskedPathsOf } from '../telemetry/audit.js';
import { readAtMost } from '../transport/limited-read.js';
import type { WebhookOptions, WebhookResult } from './api.js';
import { Refusal } from './refusal.js';
import { type OpenRequest, openRequest, type WebhookRequest } from './request.js';

/**
 * Reads a webhook's request, and returns either a command that the contract will publish or the
 * response that refuses it. It rejects only for a fault on the server's side.
 */
export async function guardWebhook<Command, Payload = unknown>(
  request: WebhookRequest,
  options: WebhookOptions<Command, Payload>,
): Promise<WebhookResult<Command>> {
  const { contract, verify, toCommand, onAudit, maxBodyBytes, mediaTypes = [], ...rest } = options;
  refuseUnknown(rest, 'guardWebhook');
  if (typeof contract?.name !== 'string') throw new TypeError('guardWebhook needs a contract.');
  optionalFunction(verify, 'verify');
  optionalFunction(toCommand, 'toCommand');
  optionalFunction(onAudit, 'onAudit');
  if (!Array.isArray(mediaTypes)) throw new TypeError('mediaTypes must be an array.');
  const limit = wholeNumber(maxBodyBytes ?? contract.maxBytes, 'maxBodyBytes', 1, anyJson.maxBytes);
  const opened = openRequest(request);
  const { headers } = opened;
  const requestId = requestIdOf(headers);
  let body: Buffer | undefined;
  let command: unknown;

  function audit(refusal?: Refusal): void {
    if (!onAudit) return;
    void callAuditHook(onAudit, {
      at: new Date(),
      event: refusal ? 'refused' : 'accepted',
      contract: contract.name,
      requestId,
      identifiers: identifiersOf(contract, command),
      status: refusal?.status,
      reason: refusal?.code,
      paths: maskedPathsOf(refusal?.cause),
    });
  }

  try {
    checkMediaType(headers, mediaTypes);
    body = await readBody(opened, limit);
    if (verify) await checkSignature(verify, body, headers);
    const payload = parse(body) as Payload;
    command = toCommand ? await mapPayload(() => toCommand(payload, headers)) : payload;
    checkCommand(command, contract);
    audit();
    return { ok: true, requestId, command: command as Command };
  } catch (refusal) {
    if (!(refusal instanceof Refusal)) throw refusal;
    audit(refusal);
    return {
      ok: false,
      requestId,
      status: refusal.status,
      headers: { 'content-type': 'application/problem+json', ...(!body && opened.hangUp) },
      body: refusal.toProblem(requestId),
      reason: refusal.code,
      cause: refusal.cause,
    };
  }
}

/** Anyone can set these headers and the id is logged, so only a plain one is taken. */
function requestIdOf(headers: Headers): string {
  const given = headers.get('x-request-id') ?? headers.get('webhook-id') ?? '';
  return /^[\w.:=+/-]{1,128}$/.test(given) ? given : randomUUID();
}

function checkMediaType(headers: Headers, alsoJson: readonly string[]): void {
  const unsupported = (detail: string) => new Refusal(415, 'UNSUPPORTED_MEDIA_TYPE', detail);
  const contentType = headers.get('content-type')?.toLowerCase() ?? '';
  const type = contentType.split(';')[0].trim();
  const isJson = type === 'application/json' || type.endsWith('+json');
  if (!isJson && !alsoJson.some((other) => other.toLowerCase() === type)) {
    throw unsupported('Content-Type must be application/json.');
  }
  const charset = /;\s*charset="?([^";\s]*)/.exec(contentType)?.[1] ?? 'utf-8';
  if (!/^(utf-?8|us-ascii)$/.test(charset)) throw unsupported('The charset must be UTF-8.');
  if (!/^(identity)?$/i.test(headers.get('content-encoding') ?? '')) {
    throw unsupported('The body must not be compressed.');
  }
}

async function readBody(request: OpenRequest, limit: number): Promise<Buffer> {
  const tooLarge = () => new Refusal(413, 'BODY_TOO_LARGE', `The body is over ${limit} bytes.`);
  if (Number(request.headers.get('content-length')) > limit) throw tooLarge();
  const body = await readAtMost(limit, request.chunks()).catch((cause) => {
    throw new Refusal(400, 'BODY_INCOMPLETE', 'The request ended before its body did.', cause);
  });
  if (!body) throw tooLarge();
  return body;
}

async function checkSignature(
  verify: (body: Buffer, headers: Headers) => unknown,
  body: Buffer,
  headers: Headers,
): Promise<void> {
  let cause: unknown;
  try {
    if ((await verify(body, headers)) === true) return;
  } catch (error) {
    // Signature libraries refuse by throwing, as timingSafeEqual does for a wrong length.
    cause = error;
  }
  throw new Refusal(401, 'BAD_SIGNATURE', "The request's signature is missing or wrong.", cause);
}

function parse(body: Buffer): unknown {
  const parsed = tryDecodeForConsume(body, anyJson);
  if (parsed.ok) return parsed.value;
  throw new Refusal(400, parsed.error.code, parsed.error.message, parsed.error);
}

/** Not awaited here: a promise that rejects is an outage, after which the sender should retry. */
function mapPayload(toCommand: () => unknown): unknown {
  try {
    return toCommand();
  } catch (cause) {
    const detail = 'The JSON is not an event that this endpoint takes.';
    throw new Refusal(422, 'UNEXPECTED_PAYLOAD', detail, cause);
  }
}

function checkCommand(command: unknown, contract: Contract): void {
  const encoded = tryEncodeForPublish(command, contract);
  if (encoded.ok) return;
  const { error } = encoded;
  throw new Refusal(
    error.code === 'MESSAGE_TOO_LARGE' ? 413 : 422,
    error.code,
    error.message,
    error,
  );
}
