"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.createProducer = createProducer;
const node_crypto_1 = require("node:crypto");
const index_js_1 = require("../index.js");
const checks_js_1 = require("../options/checks.js");
const audit_js_1 = require("../telemetry/audit.js");
const trace_context_js_1 = require("../telemetry/trace-context.js");
const batcher_js_1 = require("./batcher.js");
const limits_js_1 = require("./limits.js");
const send_span_js_1 = require("./send-span.js");
const sender_js_1 = require("./sender.js");
const transport_js_1 = require("./transport.js");
function createProducer(options) {
    const { contract, transport, onAudit, deduplicationId, groupId, retry, timeoutMs, ...rest } = options;
    (0, checks_js_1.refuseUnknown)(rest, 'createProducer');
    if (typeof contract?.name !== 'string' || typeof transport?.send !== 'function') {
        throw new TypeError('createProducer needs a contract and a transport.');
    }
    (0, checks_js_1.optionalFunction)(onAudit, 'onAudit');
    (0, checks_js_1.optionalFunction)(deduplicationId, 'deduplicationId');
    (0, checks_js_1.optionalFunction)(groupId, 'groupId');
    const sender = new sender_js_1.Sender(transport, policyOf(retry, timeoutMs));
    /** Each broker has rules for the length and characters of an id, and a hash meets them all. */
    function brokerId(option, id) {
        if (typeof id !== 'string' || id === '') {
            throw new TypeError(`${option} must return a string that is not empty.`);
        }
        return (0, node_crypto_1.createHash)('sha256')
            .update(JSON.stringify([contract.name, id]))
            .digest('hex');
    }
    function prepare(command) {
        const encoded = (0, index_js_1.tryEncodeForPublish)(command, contract);
        const identifiers = onAudit ? (0, audit_js_1.identifiersOf)(contract, command) : {};
        if (!encoded.ok)
            return { identifiers, message: encoded.error };
        const subject = contract.subject && Object(command)[contract.subject];
        const message = {
            body: encoded.value,
            deduplicationId: deduplicationId
                ? brokerId('deduplicationId', deduplicationId(command))
                : (0, node_crypto_1.randomUUID)(),
            groupId: brokerId('groupId', groupId ? groupId(command) : JSON.stringify([subject])),
        };
        return { identifiers, message };
    }
    function conclude({ identifiers }, event, answer, attempts = 0) {
        const failed = answer instanceof index_js_1.InvalidMessageError || answer instanceof transport_js_1.TransportError;
        const [error, messageId] = failed ? [answer] : [undefined, answer.messageId];
        if (onAudit) {
            void (0, audit_js_1.callAuditHook)(onAudit, {
                at: new Date(),
                event,
                contract: contract.name,
                destination: transport.destination,
                identifiers,
                attempts,
                messageId,
                reason: error?.code,
                paths: (0, audit_js_1.maskedPathsOf)(error),
            });
        }
        return error ? { ok: false, error } : { ok: true, messageId };
    }
    function publishPrepared(commands, delayMs) {
        return (0, send_span_js_1.inSendSpan)(transport, async (count) => {
            const extras = { delayMs: delayMs || undefined, traceContext: (0, trace_context_js_1.currentTraceContext)() };
            const batcher = new batcher_js_1.Batcher(sender);
            const results = [];
            let limits;
            async function add(command) {
                const index = results.length++;
                const settle = (event, answer, attempts = 0) => {
                    const result = conclude(command, event, answer, attempts);
                    count(result.ok ? undefined : result.error.code);
                    results[index] = result;
                };
                if (command.message instanceof index_js_1.InvalidMessageError) {
                    return settle('refused', command.message);
                }
                limits ??= await sender.limits();
                if (limits instanceof transport_js_1.TransportError)
                    return settle('failed', limits);
                const message = { ...command.message, ...extras };
                const size = transport.sizeOf?.(message) ?? message.body.length;
                const refusal = (0, limits_js_1.beyondLimits)(size, delayMs, limits);
                if (refusal)
                    return settle('refused', refusal);
                await batcher.add({
                    message,
                    size,
                    onAnswer: ({ value, attempts }) => settle(value instanceof transport_js_1.TransportError ? 'failed' : 'published', value, attempts),
                }, limits);
            }
            try {
                for await (const command of commands)
                    await add(command);
            }
            finally {
                // Even if the source fails, every command taken from it is sent and audited.
                await batcher.flush();
            }
            return results;
        });
    }
    return {
        async publish(command, publishOptions) {
            const delayMs = (0, limits_js_1.delayOf)(publishOptions, 'publish');
            const [result] = await publishPrepared([prepare(command)], delayMs);
            if (!result.ok)
                throw result.error;
            return { messageId: result.messageId };
        },
        async publishAll(commands, publishOptions) {
            async function* prepared() {
                for await (const command of commands)
                    yield prepare(command);
            }
            return publishPrepared(prepared(), (0, limits_js_1.delayOf)(publishOptions, 'publishAll'));
        },
    };
}
function policyOf(retry = {}, timeoutMs = 30_000) {
    (0, checks_js_1.optionalObject)(retry, 'retry', '{ maxAttempts: 1 }');
    const { maxAttempts = 4, baseMs = 500, maxMs = 60_000, ...rest } = retry;
    (0, checks_js_1.refuseUnknown)(rest, 'retry');
    return {
        maxAttempts: (0, checks_js_1.wholeNumber)(maxAttempts, 'retry.maxAttempts', 1),
        baseMs: (0, checks_js_1.wholeNumber)(baseMs, 'retry.baseMs', 0),
        maxMs: (0, checks_js_1.wholeNumber)(maxMs, 'retry.maxMs', 0),
        timeoutMs: (0, checks_js_1.wholeNumber)(timeoutMs, 'timeoutMs', 1),
    };
}
