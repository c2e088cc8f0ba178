"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.guardWebhook = guardWebhook;
const built_in_js_1 = require("../boundary/contract/built-in.js");
const identity_js_1 = require("../boundary/identity.js");
const options_js_1 = require("../options.js");
const audit_js_1 = require("../telemetry/audit.js");
const payload_js_1 = require("./payload.js");
const refusal_js_1 = require("./refusal.js");
const request_js_1 = require("./request.js");
/**
 * Reads a webhook's request, and returns either a command that the contract will publish or the
 * response that refuses it. It rejects only for a fault on the server's side.
 */
async function guardWebhook(request, options) {
    const { contract, verify, toCommand, onAudit, maxBodyBytes, mediaTypes = [], ...rest } = options;
    (0, options_js_1.refuseUnknown)(rest, 'guardWebhook');
    if (typeof contract?.name !== 'string')
        throw new TypeError('guardWebhook needs a contract.');
    if (verify !== false && typeof verify !== 'function') {
        throw new TypeError("verify must be a function that checks the sender's signature, or false if anyone may post.");
    }
    (0, options_js_1.optionalFunction)(toCommand, 'toCommand');
    (0, options_js_1.optionalFunction)(onAudit, 'onAudit');
    if (!Array.isArray(mediaTypes))
        throw new TypeError('mediaTypes must be an array.');
    for (const type of mediaTypes)
        (0, options_js_1.optionalType)(type, 'string', 'Each of mediaTypes');
    const limit = (0, options_js_1.wholeNumber)(maxBodyBytes ?? contract.maxBytes, 'maxBodyBytes', 1, built_in_js_1.anyJson.maxBytes);
    const opened = (0, request_js_1.openRequest)(request);
    const { headers } = opened;
    const requestId = (0, request_js_1.requestIdOf)(headers);
    let body;
    let identifiers = {};
    function audit(refusal) {
        if (!onAudit)
            return;
        void (0, audit_js_1.callAuditHook)(onAudit, {
            at: new Date(),
            event: refusal ? 'refused' : 'accepted',
            contract: contract.name,
            requestId,
            identifiers,
            status: refusal?.status,
            reason: refusal?.code,
            paths: (0, audit_js_1.maskedPathsOf)(refusal?.cause),
        });
    }
    try {
        (0, request_js_1.checkMediaType)(headers, mediaTypes);
        body = await (0, request_js_1.readBody)(opened, limit);
        if (verify)
            await checkSignature(verify, body, headers);
        const payload = (toCommand ? (0, payload_js_1.parsePayload)(body) : (0, payload_js_1.parseCommand)(body));
        const command = toCommand ? await mapPayload(() => toCommand(payload, headers)) : payload;
        const { encoded, identity } = (0, identity_js_1.encodeJob)(command, contract);
        ({ identifiers } = identity);
        if (!encoded.ok)
            throw refusalOf(encoded.error);
        audit();
        return { ok: true, requestId, command: command };
    }
    catch (refusal) {
        if (!(refusal instanceof refusal_js_1.Refusal))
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
    throw new refusal_js_1.Refusal(401, 'BAD_SIGNATURE', "The request's signature is missing or wrong.", cause);
}
/** Not awaited here: a promise that rejects is an outage, after which the sender should retry. */
function mapPayload(toCommand) {
    try {
        return toCommand();
    }
    catch (cause) {
        const detail = 'The JSON is not an event that this endpoint takes.';
        throw new refusal_js_1.Refusal(422, 'UNEXPECTED_PAYLOAD', detail, cause);
    }
}
function refusalOf(error) {
    const status = error.code === 'MESSAGE_TOO_LARGE' ? 413 : 422;
    return new refusal_js_1.Refusal(status, error.code, error.message, error);
}
