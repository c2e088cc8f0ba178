"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.guardWebhook = guardWebhook;
const node_crypto_1 = require("node:crypto");
const built_in_js_1 = require("../boundary/built-in.js");
const index_js_1 = require("../index.js");
const checks_js_1 = require("../options/checks.js");
const audit_js_1 = require("../telemetry/audit.js");
const limited_read_js_1 = require("./limited-read.js");
const webhook_refusal_js_1 = require("./webhook-refusal.js");
const webhook_request_js_1 = require("./webhook-request.js");
/**
 * Reads a webhook's request, and returns either a command that the contract will publish or the
 * response that refuses it. It rejects only for a fault on the server's side.
 */
async function guardWebhook(request, options) {
    const { contract, verify, toCommand, onAudit, maxBodyBytes, mediaTypes = [], ...rest } = options;
    (0, checks_js_1.refuseUnknown)(rest, 'guardWebhook');
    if (typeof contract?.name !== 'string')
        throw new TypeError('guardWebhook needs a contract.');
    (0, checks_js_1.optionalFunction)(verify, 'verify');
    (0, checks_js_1.optionalFunction)(toCommand, 'toCommand');
    (0, checks_js_1.optionalFunction)(onAudit, 'onAudit');
    if (!Array.isArray(mediaTypes))
        throw new TypeError('mediaTypes must be an array.');
    const limit = (0, checks_js_1.wholeNumber)(maxBodyBytes ?? contract.maxBytes, 'maxBodyBytes', 1, built_in_js_1.anyJson.maxBytes);
    const opened = (0, webhook_request_js_1.openRequest)(request);
    const { headers } = opened;
    const requestId = requestIdOf(headers);
    let body;
    let command;
    function audit(refusal) {
        if (!onAudit)
            return;
        void (0, audit_js_1.callAuditHook)(onAudit, {
            at: new Date(),
            event: refusal ? 'refused' : 'accepted',
            contract: contract.name,
            requestId,
            identifiers: (0, audit_js_1.identifiersOf)(contract, command),
            status: refusal?.status,
            reason: refusal?.code,
            paths: (0, audit_js_1.maskedPathsOf)(refusal?.cause),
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
        if (!(refusal instanceof webhook_refusal_js_1.Refusal))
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
    return /^[\w.:=+/-]{1,128}$/.test(given) ? given : (0, node_crypto_1.randomUUID)();
}
function checkMediaType(headers, alsoJson) {
    const unsupported = (detail) => new webhook_refusal_js_1.Refusal(415, 'UNSUPPORTED_MEDIA_TYPE', detail);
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
    const tooLarge = () => new webhook_refusal_js_1.Refusal(413, 'BODY_TOO_LARGE', `The body is over ${limit} bytes.`);
    if (Number(request.headers.get('content-length')) > limit)
        throw tooLarge();
    const body = await (0, limited_read_js_1.readAtMost)(limit, request.chunks()).catch((cause) => {
        throw new webhook_refusal_js_1.Refusal(400, 'BODY_INCOMPLETE', 'The request ended before its body did.', cause);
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
    throw new webhook_refusal_js_1.Refusal(401, 'BAD_SIGNATURE', "The request's signature is missing or wrong.", cause);
}
function parse(body) {
    const parsed = (0, index_js_1.tryDecodeForConsume)(body, built_in_js_1.anyJson);
    if (parsed.ok)
        return parsed.value;
    throw new webhook_refusal_js_1.Refusal(400, parsed.error.code, parsed.error.message, parsed.error);
}
/** Not awaited here: a promise that rejects is an outage, after which the sender should retry. */
function mapPayload(toCommand) {
    try {
        return toCommand();
    }
    catch (cause) {
        const detail = 'The JSON is not an event that this endpoint takes.';
        throw new webhook_refusal_js_1.Refusal(422, 'UNEXPECTED_PAYLOAD', detail, cause);
    }
}
function checkCommand(command, contract) {
    const encoded = (0, index_js_1.tryEncodeForPublish)(command, contract);
    if (encoded.ok)
        return;
    const { error } = encoded;
    throw new webhook_refusal_js_1.Refusal(error.code === 'MESSAGE_TOO_LARGE' ? 413 : 422, error.code, error.message, error);
}
