"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.createProducer = createProducer;
const node_crypto_1 = require("node:crypto");
const identity_js_1 = require("../boundary/identity.js");
const clock_js_1 = require("../clock.js");
const index_js_1 = require("../index.js");
const options_js_1 = require("../options.js");
const audit_js_1 = require("../telemetry/audit.js");
const sdk_js_1 = require("../telemetry/sdk.js");
const transaction_js_1 = require("../transaction.js");
const batcher_js_1 = require("../transport/batcher.js");
const limits_js_1 = require("../transport/limits.js");
const sender_js_1 = require("../transport/sender.js");
const transport_js_1 = require("../transport/transport.js");
const results_js_1 = require("./results.js");
const telemetry_js_1 = require("./telemetry.js");
function createProducer(options) {
    const { contract, transport, type, onAudit, deduplicationId, groupId, ...timing } = options;
    const { retry, timeoutMs, clock = clock_js_1.systemClock, ...rest } = timing;
    (0, options_js_1.refuseUnknown)(rest, 'createProducer');
    if (typeof contract?.name !== 'string' || typeof transport?.send !== 'function') {
        throw new TypeError('createProducer needs a contract and a transport.');
    }
    if (type !== undefined && (typeof type !== 'string' || type === '')) {
        throw new TypeError('type must be a string that is not empty.');
    }
    (0, options_js_1.optionalFunction)(onAudit, 'onAudit');
    (0, options_js_1.optionalFunction)(deduplicationId, 'deduplicationId');
    (0, options_js_1.optionalFunction)(groupId, 'groupId');
    const policy = policyOf(retry, timeoutMs);
    const usualSender = new sender_js_1.Sender(transport, policy, clock);
    function senderIn(transaction) {
        if (!transport.inTransaction) {
            throw new TypeError('`transaction` needs an outbox as the transport: see store.outbox.');
        }
        // A statement that failed has ended its transaction, so retrying will not help.
        return new sender_js_1.Sender(transport.inTransaction(transaction), { ...policy, maxAttempts: 1 }, clock);
    }
    /** Each broker has rules for the length and characters of an id, and a hash meets them all. */
    function brokerId(option, id, scope = [contract.name]) {
        if (typeof id !== 'string' || id === '') {
            throw new TypeError(`${option} must return a string that is not empty.`);
        }
        return (0, node_crypto_1.createHash)('sha256')
            .update(JSON.stringify([...scope, id]))
            .digest('hex');
    }
    function prepare(command) {
        const { encoded, identity } = (0, identity_js_1.encodeJob)(command, contract);
        const { identifiers } = identity;
        if (!encoded.ok)
            return { identifiers, message: encoded.error };
        const [subject] = identity.subjects;
        const message = {
            body: encoded.value,
            deduplicationId: deduplicationId
                ? brokerId('deduplicationId', deduplicationId(command))
                : clock.uuid(),
            // A group that the user names may span contracts, as `created` and `cancelled` of one order do.
            groupId: groupId
                ? brokerId('groupId', groupId(command), [])
                : brokerId('groupId', JSON.stringify([subject])),
            hasDefaultGroup: !groupId,
            type,
            ...(transport.inTransaction && subject !== undefined && { subject }),
        };
        return { identifiers, message };
    }
    function conclude({ identifiers }, event, answer, attempts = 0) {
        const failed = answer instanceof index_js_1.InvalidMessageError || answer instanceof transport_js_1.TransportError;
        const [error, messageId] = failed ? [answer] : [undefined, answer.messageId];
        if (onAudit) {
            void (0, audit_js_1.callAuditHook)(onAudit, {
                at: new Date(clock.now()),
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
    function publishPrepared(commands, { delayMs, native, transaction }, isBatch) {
        const sender = transaction ? senderIn(transaction) : usualSender;
        return (0, telemetry_js_1.inSendSpan)(transport, isBatch, clock, async (count) => {
            const extras = { delayMs: delayMs || undefined, native, traceContext: (0, sdk_js_1.currentTraceContext)() };
            const batcher = new batcher_js_1.Batcher(sender, clock);
            const results = [];
            let limits;
            async function add(command) {
                const index = results.length++;
                const settle = (event, answer, attempts = 0) => {
                    const result = conclude(command, event, answer, attempts);
                    count(result, attempts > 0);
                    results[index] = result;
                };
                if (command.message instanceof index_js_1.InvalidMessageError) {
                    return settle('refused', command.message);
                }
                limits ??= await sender.limits();
                if (limits instanceof transport_js_1.TransportError)
                    return settle('failed', limits);
                const message = { ...command.message, ...extras };
                const size = sender.sizeOf(message);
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
    function publishEach(commands, checked) {
        async function* prepared() {
            for await (const command of commands)
                yield prepare(command);
        }
        return publishPrepared(prepared(), checked, true);
    }
    return {
        async publish(command, publishOptions) {
            const checked = checkPublishOptions(publishOptions, 'publish');
            const [result] = await publishPrepared([prepare(command)], checked, false);
            if (!result.ok)
                throw result.error;
            return { messageId: result.messageId };
        },
        async publishAll(commands, publishOptions) {
            const results = await publishEach(commands, checkPublishOptions(publishOptions, 'publishAll'));
            if (results.every((result) => result.ok))
                return results;
            throw new results_js_1.PublishAllError(results);
        },
        publishAllSettled: async (commands, publishOptions) => publishEach(commands, checkPublishOptions(publishOptions, 'publishAllSettled')),
    };
}
function checkPublishOptions(options = {}, call) {
    (0, options_js_1.optionalObject)(options, `${call}'s options`, '{ delayMs: 5000 }');
    const { delayMs, native, transaction, ...rest } = options;
    (0, options_js_1.refuseUnknown)(rest, call);
    if (transaction !== undefined)
        (0, transaction_js_1.checkTransaction)(transaction, 'transaction');
    (0, options_js_1.optionalObject)(native, 'native', '{ priority: 1 }');
    (0, options_js_1.refuseFunctions)(native, 'native');
    return { delayMs: (0, limits_js_1.checkDelay)(delayMs), native: native && { ...native }, transaction };
}
function policyOf(retry = {}, timeoutMs = sender_js_1.DEFAULT_SEND_POLICY.timeoutMs) {
    (0, options_js_1.optionalObject)(retry, 'retry', '{ maxAttempts: 1 }');
    const usual = sender_js_1.DEFAULT_SEND_POLICY;
    const { maxAttempts = usual.maxAttempts, baseMs = usual.baseMs, maxMs = usual.maxMs, ...rest } = retry;
    (0, options_js_1.refuseUnknown)(rest, 'retry');
    return {
        maxAttempts: (0, options_js_1.wholeNumber)(maxAttempts, 'retry.maxAttempts', 1),
        baseMs: (0, options_js_1.wholeNumber)(baseMs, 'retry.baseMs', 0),
        maxMs: (0, options_js_1.wholeNumber)(maxMs, 'retry.maxMs', 0),
        timeoutMs: (0, options_js_1.wholeNumber)(timeoutMs, 'timeoutMs', 1),
    };
}
