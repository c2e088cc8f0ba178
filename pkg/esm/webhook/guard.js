import { anyJson } from '../boundary/contract/built-in.js';
import { tryEncodeForPublish } from '../index.js';
import { optionalFunction, refuseUnknown, warnOfType, wholeNumber } from '../options.js';
import { callAuditHook, identifiersOf, maskedPathsOf, } from '../telemetry/audit.js';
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
    optionalFunction(verify, 'verify');
    optionalFunction(toCommand, 'toCommand');
    optionalFunction(onAudit, 'onAudit');
    if (!Array.isArray(mediaTypes))
        throw new TypeError('mediaTypes must be an array.');
    for (const type of mediaTypes)
        warnOfType(type, 'string', 'Each of mediaTypes');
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
        const payload = (toCommand ? parsePayload(body) : parseCommand(body));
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
function checkCommand(command, contract) {
    const encoded = tryEncodeForPublish(command, contract);
    if (encoded.ok)
        return;
    const { error } = encoded;
    throw new Refusal(error.code === 'MESSAGE_TOO_LARGE' ? 413 : 422, error.code, error.message, error);
}
