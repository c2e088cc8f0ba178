import { randomUUID } from 'node:crypto';
import { anyJson } from '../boundary/built-in.js';
import { tryDecodeForConsume, tryEncodeForPublish } from '../index.js';
import { optionalFunction, refuseUnknown, wholeNumber } from '../options/checks.js';
import { callAuditHook, identifiersOf, maskedPathsOf } from '../telemetry/audit.js';
import { readAtMost } from './limited-read.js';
import { Refusal } from './webhook-refusal.js';
import { openRequest } from './webhook-request.js';
/**
 * Reads a webhook's request, and returns either a command that the contract will publish or the
 * response that refuses it. It rejects only for a fault on the server's side.
 */
export async function guardWebhook(request, options) {
    const { contract, verify, toCommand, onAudit, maxBodyBytes, mediaTypes = [], ...rest } = options;
    refuseUnknown(rest, 'guardWebhook');
    if (typeof contract?.name !== 'string')
        throw new TypeError('guardWebhook needs a contract.');
    optionalFunction(verify, 'verify');
    optionalFunction(toCommand, 'toCommand');
    optionalFunction(onAudit, 'onAudit');
    if (!Array.isArray(mediaTypes))
        throw new TypeError('mediaTypes must be an array.');
    const limit = wholeNumber(maxBodyBytes ?? contract.maxBytes, 'maxBodyBytes', 1, anyJson.maxBytes);
    const opened = openRequest(request);
    const { headers } = opened;
    const requestId = requestIdOf(headers);
    let body;
    let command;
    function audit(refusal) {
        if (!onAudit)
            return;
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
        if (verify)
            await checkSignature(verify, body, headers);
        const payload = parse(body);
        command = toCommand ? await mapPayload(() => toCommand(payload, headers)) : payload;
        checkCommand(command, contract);
        audit();
        return { ok: true, requestId, command: command };
    }
    catch (refusal) {
        if (!(refusal instanceof Refusal))
            throw refusal;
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
function requestIdOf(headers) {
    const given = headers.get('x-request-id') ?? headers.get('webhook-id') ?? '';
    return /^[\w.:=+/-]{1,128}$/.test(given) ? given : randomUUID();
}
function checkMediaType(headers, alsoJson) {
    const unsupported = (detail) => new Refusal(415, 'UNSUPPORTED_MEDIA_TYPE', detail);
    const contentType = headers.get('content-type')?.toLowerCase() ?? '';
    const type = contentType.split(';')[0].trim();
    const isJson = type === 'application/json' || type.endsWith('+json');
    if (!isJson && !alsoJson.some((other) => other.toLowerCase() === type)) {
        throw unsupported('Content-Type must be application/json.');
    }
    const charset = /;\s*charset="?([^";\s]*)/.exec(contentType)?.[1] ?? 'utf-8';
    if (!/^(utf-?8|us-ascii)$/.test(charset))
        throw unsupported('The charset must be UTF-8.');
    if (!/^(identity)?$/i.test(headers.get('content-encoding') ?? '')) {
        throw unsupported('The body must not be compressed.');
    }
}
async function readBody(request, limit) {
    const tooLarge = () => new Refusal(413, 'BODY_TOO_LARGE', `The body is over ${limit} bytes.`);
    if (Number(request.headers.get('content-length')) > limit)
        throw tooLarge();
    const body = await readAtMost(limit, request.chunks()).catch((cause) => {
        throw new Refusal(400, 'BODY_INCOMPLETE', 'The request ended before its body did.', cause);
    });
    if (!body)
        throw tooLarge();
    return body;
}
async function checkSignature(verify, body, headers) {
    let cause;
    try {
        if ((await verify(body, headers)) === true)
            return;
    }
    catch (error) {
        // Signature libraries refuse by throwing, as timingSafeEqual does for a wrong length.
        cause = error;
    }
    throw new Refusal(401, 'BAD_SIGNATURE', "The request's signature is missing or wrong.", cause);
}
function parse(body) {
    const parsed = tryDecodeForConsume(body, anyJson);
    if (parsed.ok)
        return parsed.value;
    throw new Refusal(400, parsed.error.code, parsed.error.message, parsed.error);
}
/** Not awaited here: a promise that rejects is an outage, after which the sender should retry. */
function mapPayload(toCommand) {
    try {
        return toCommand();
    }
    catch (cause) {
        const detail = 'The JSON is not an event that this endpoint takes.';
        throw new Refusal(422, 'UNEXPECTED_PAYLOAD', detail, cause);
    }
}
function checkCommand(command, contract) {
    const encoded = tryEncodeForPublish(command, contract);
    if (encoded.ok)
        return;
    const { error } = encoded;
    throw new Refusal(error.code === 'MESSAGE_TOO_LARGE' ? 413 : 422, error.code, error.message, error);
}
