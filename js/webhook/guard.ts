import { asBytes } from '../boundary/codec/checks.js';
import { anyJson } from '../boundary/contract/built-in.js';
import { bindingOf } from '../boundary/contract/contract.js';
import { encodeJob } from '../boundary/identity.js';
import type { Contract, InvalidMessageError } from '../index.js';
import { optionalFunction, optionalType, refuseUnknown, wholeNumber } from '../options.js';
import { callAuditHook, type Identifiers, maskedPathsOf } from '../telemetry/audit.js';
import { withNativeValues } from './native-values.js';
import { parseCommand, parsePayload } from './payload.js';
import { type RefusalStatus, WebhookRefusal } from './refusal.js';
import {
  checkMediaType,
  openRequest,
  readBody,
  requestIdOf,
  type WebhookRequest,
} from './request.js';

/** The options of `guardWebhook`. */
export interface WebhookOptions<Command, Payload = unknown> {
  /**
   * The contract that the command must meet. A command that breaks it gives 422, or 413 if too
   * large.
   */
  readonly contract: Contract<unknown, string, Command>;
  /**
   * Checks the sender's signature over the raw bytes, before they are parsed. Any result but
   * `true`, including a throw, gives 401. Pass `false` in place of a function to let anyone post.
   */
  readonly verify: ((body: Buffer, headers: Headers) => boolean | Promise<boolean>) | false;
  /**
   * Turns the sender's JSON, which may have any shape, into a command. An integer that a number
   * cannot hold arrives as a bigint. A synchronous throw gives 422. A rejected promise counts as a
   * fault on your side, and `guardWebhook` rejects with it. Default: the JSON is the command, with
   * a Date or a bigint wherever the contract declares one.
   */
  readonly toCommand?:
    | ((payload: Payload, headers: Headers) => NoInfer<Command> | Promise<NoInfer<Command>>)
    | undefined;
  /** Called once for each accepted or refused request. If it fails, the request does not. */
  readonly onAudit?: ((record: WebhookAuditRecord) => unknown) | undefined;
  /**
   * The largest body to read. A larger one gives 413. Default: the contract's `maxBytes`. At most
   * 16 MiB.
   */
  readonly maxBodyBytes?: number | undefined;
  /**
   * More media types to accept as JSON. Default: only `application/json` and types that end in
   * `+json` are accepted, and any other gives 415. Parameters such as `charset` are ignored here.
   */
  readonly mediaTypes?: readonly string[] | undefined;
}

/** The result of `guardWebhook`: a valid command, or the HTTP response that refuses the request. */
export type WebhookResult<Command> =
  | { readonly ok: true; readonly requestId: string; readonly command: Command }
  | {
      readonly ok: false;
      readonly requestId: string;
      readonly status: RefusalStatus;
      readonly headers: Readonly<Record<string, string>>;
      /** An RFC 9457 problem, as JSON text. */
      readonly body: string;
      /** The problem's `code`. */
      readonly reason: string;
      /** The InvalidMessageError, or what `verify` or `toCommand` threw. It is not in `body`. */
      readonly cause: unknown;
    };

/** What became of one request. The only payload values in it are the `identifiers`. */
export interface WebhookAuditRecord {
  readonly at: Date;
  readonly event: 'accepted' | 'refused';
  readonly contract: string;
  readonly requestId: string;
  /** Empty if the request was refused before there was a command. */
  readonly identifiers: Identifiers;
  readonly status?: RefusalStatus | undefined;
  readonly reason?: string | undefined;
  /** The paths at which a refused command is invalid. An undeclared key is shown as `*`. */
  readonly paths?: readonly string[] | undefined;
}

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
  // This throws for a catalog, or for anything else that only looks like a contract.
  bindingOf(contract);
  if (verify !== false && typeof verify !== 'function') {
    throw new TypeError(
      "verify must be a function that checks the sender's signature, or false if anyone may post.",
    );
  }
  optionalFunction(toCommand, 'toCommand');
  optionalFunction(onAudit, 'onAudit');
  if (!Array.isArray(mediaTypes)) throw new TypeError('mediaTypes must be an array.');
  for (const type of mediaTypes) optionalType(type, 'string', 'Each of mediaTypes');
  const limit = wholeNumber(maxBodyBytes ?? contract.maxBytes, 'maxBodyBytes', 1, anyJson.maxBytes);
  const opened = openRequest(request);
  const { headers } = opened;
  const requestId = requestIdOf(headers);
  let body: Buffer | undefined;
  let identifiers: Identifiers = {};

  function audit(refusal?: WebhookRefusal): void {
    if (!onAudit) return;
    void callAuditHook(onAudit, {
      at: new Date(),
      event: refusal ? 'refused' : 'accepted',
      contract: contract.name,
      requestId,
      identifiers,
      status: refusal?.status,
      reason: refusal?.code,
      paths: maskedPathsOf(refusal?.cause),
    });
  }

  try {
    checkMediaType(headers, mediaTypes);
    body = await readBody(opened, limit);
    if (verify) await checkSignature(verify, body, headers);
    const payload = (toCommand ? parsePayload(body) : parseCommand(body, contract)) as Payload;
    const given = toCommand ? await mapPayload(() => toCommand(payload, headers)) : payload;
    const { encoded, identity } = encodeJob(given, contract, asBytes);
    ({ identifiers } = identity);
    if (!encoded.ok) throw refusalOf(encoded.error);
    const command = toCommand ? given : withNativeValues(given, encoded.value, contract);
    audit();
    return { ok: true, requestId, command: command as Command };
  } catch (refusal) {
    if (!(refusal instanceof WebhookRefusal)) throw refusal;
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
  throw new WebhookRefusal(
    401,
    'BAD_SIGNATURE',
    "The request's signature is missing or wrong.",
    cause,
  );
}

/**
 * The result is not awaited here, so only a synchronous throw gives 422. A rejected promise means
 * an outage, after which the sender should retry.
 */
function mapPayload(toCommand: () => unknown): unknown {
  try {
    return toCommand();
  } catch (cause) {
    const detail = 'The JSON is not an event that this endpoint takes.';
    throw new WebhookRefusal(422, 'UNEXPECTED_PAYLOAD', detail, cause);
  }
}

function refusalOf(error: InvalidMessageError): WebhookRefusal {
  const status = error.code === 'MESSAGE_TOO_LARGE' ? 413 : 422;
  return new WebhookRefusal(status, error.code, error.message, error);
}
