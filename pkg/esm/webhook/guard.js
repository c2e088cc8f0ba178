import { anyJson } from '../boundary/contract/built-in.js';
import { encodeJob } from '../boundary/identity.js';
import { optionalFunction, optionalType, refuseUnknown, wholeNumber } from '../options.js';
import { callAuditHook, maskedPathsOf } from '../telemetry/audit.js';
import { parseCommand, parsePayload } from './payload.js';
import { Refusal } from './refusal.js';
import { checkMediaType, openRequest, readBody, requestIdOf, } from './request.js';
/**
 * Reads a webhook's request, and returns either a command that the contract will publish or the
 * response that refuses it. It rejects only for a fault on the server's side.
 */
export async function guardWebhook(request, options) {
    const { contract, verify, toCommand, onAudit, maxBodyBytes, mediaTypes = [], ...rest } = options;
    refuseUnknown(rest, 'guardWebhook');
    if (typeof contract?.name !== 'string')
        throw new TypeError('guardWebhook needs a contract.');
    if (verify !== false && typeof verify !== 'function') {
        throw new TypeError("verify must be a function that checks the sender's signature, or false if anyone may post.");
    }
    optionalFunction(toCommand, 'toCommand');
    optionalFunction(onAudit, 'onAudit');
    if (!Array.isArray(mediaTypes))
        throw new TypeError('mediaTypes must be an array.');
    for (const type of mediaTypes)
        optionalType(type, 'string', 'Each of mediaTypes');
    const limit = wholeNumber(maxBodyBytes ?? contract.maxBytes, 'maxBodyBytes', 1, anyJson.maxBytes);
    const opened = openRequest(request);
    const { headers } = opened;
    const requestId = requestIdOf(headers);
    let body;
    let identifiers = {};
    function audit(refusal) {
        if (!onAudit)
            return;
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
        if (verify)
            await checkSignature(verify, body, headers);
        const payload = (toCommand ? parsePayload(body) : parseCommand(body));
        const command = toCommand ? await mapPayload(() => toCommand(payload, headers)) : payload;
        const { encoded, identity } = encodeJob(command, contract);
        ({ identifiers } = identity);
        if (!encoded.ok)
            throw refusalOf(encoded.error);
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
function refusalOf(error) {
    const status = error.code === 'MESSAGE_TOO_LARGE' ? 413 : 422;
    return new Refusal(status, error.code, error.message, error);
}
