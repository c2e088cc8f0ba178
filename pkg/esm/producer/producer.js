import { createHash } from 'node:crypto';
import { encodeJob } from '../boundary/identity.js';
import { systemClock } from '../clock.js';
import { InvalidMessageError } from '../index.js';
import { optionalFunction, optionalObject, refuseFunctions, refuseUnknown, wholeNumber, } from '../options.js';
import { callAuditHook, maskedPathsOf } from '../telemetry/audit.js';
import { currentTraceContext } from '../telemetry/sdk.js';
import { checkTransaction } from '../transaction.js';
import { Batcher } from '../transport/batcher.js';
import { beyondLimits, checkDelay } from '../transport/limits.js';
import { DEFAULT_SEND_POLICY, Sender } from '../transport/sender.js';
import { TransportError, } from '../transport/transport.js';
import { PublishAllError } from './results.js';
import { inSendSpan } from './telemetry.js';
export function createProducer(options) {
    const { contract, transport, type, onAudit, deduplicationId, groupId, ...timing } = options;
    const { retry, timeoutMs, clock = systemClock, ...rest } = timing;
    refuseUnknown(rest, 'createProducer');
    if (typeof contract?.name !== 'string' || typeof transport?.send !== 'function') {
        throw new TypeError('createProducer needs a contract and a transport.');
    }
    if (type !== undefined && (typeof type !== 'string' || type === '')) {
        throw new TypeError('type must be a string that is not empty.');
    }
    optionalFunction(onAudit, 'onAudit');
    optionalFunction(deduplicationId, 'deduplicationId');
    optionalFunction(groupId, 'groupId');
    const policy = policyOf(retry, timeoutMs);
    const usualSender = new Sender(transport, policy, clock);
    function senderIn(transaction) {
        if (!transport.inTransaction) {
            throw new TypeError('`transaction` needs an outbox as the transport: see store.outbox.');
        }
        // A statement that failed has ended its transaction, so retrying will not help.
        return new Sender(transport.inTransaction(transaction), { ...policy, maxAttempts: 1 }, clock);
    }
    /** Each broker has rules for the length and characters of an id, and a hash meets them all. */
    function brokerId(option, id, scope = [contract.name]) {
        if (typeof id !== 'string' || id === '') {
            throw new TypeError(`${option} must return a string that is not empty.`);
        }
        return createHash('sha256')
            .update(JSON.stringify([...scope, id]))
            .digest('hex');
    }
    function prepare(command) {
        const { encoded, identity } = encodeJob(command, contract);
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
        const failed = answer instanceof InvalidMessageError || answer instanceof TransportError;
        const [error, messageId] = failed ? [answer] : [undefined, answer.messageId];
        if (onAudit) {
            void callAuditHook(onAudit, {
                at: new Date(clock.now()),
                event,
                contract: contract.name,
                destination: transport.destination,
                identifiers,
                attempts,
                messageId,
                reason: error?.code,
                paths: maskedPathsOf(error),
            });
        }
        return error ? { ok: false, error } : { ok: true, messageId };
    }
    function publishPrepared(commands, { delayMs, native, transaction }, isBatch) {
        const sender = transaction ? senderIn(transaction) : usualSender;
        return inSendSpan(transport, isBatch, clock, async (count) => {
            const extras = { delayMs: delayMs || undefined, native, traceContext: currentTraceContext() };
            const batcher = new Batcher(sender, clock);
            const results = [];
            let limits;
            async function add(command) {
                const index = results.length++;
                const settle = (event, answer, attempts = 0) => {
                    const result = conclude(command, event, answer, attempts);
                    count(result, attempts > 0);
                    results[index] = result;
                };
                if (command.message instanceof InvalidMessageError) {
                    return settle('refused', command.message);
                }
                limits ??= await sender.limits();
                if (limits instanceof TransportError)
                    return settle('failed', limits);
                const message = { ...command.message, ...extras };
                const size = sender.sizeOf(message);
                const refusal = beyondLimits(size, delayMs, limits);
                if (refusal)
                    return settle('refused', refusal);
                await batcher.add({
                    message,
                    size,
                    onAnswer: ({ value, attempts }) => settle(value instanceof TransportError ? 'failed' : 'published', value, attempts),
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
            throw new PublishAllError(results);
        },
        publishAllSettled: async (commands, publishOptions) => publishEach(commands, checkPublishOptions(publishOptions, 'publishAllSettled')),
    };
}
function checkPublishOptions(options = {}, call) {
    optionalObject(options, `${call}'s options`, '{ delayMs: 5000 }');
    const { delayMs, native, transaction, ...rest } = options;
    refuseUnknown(rest, call);
    if (transaction !== undefined)
        checkTransaction(transaction, 'transaction');
    optionalObject(native, 'native', '{ priority: 1 }');
    refuseFunctions(native, 'native');
    return { delayMs: checkDelay(delayMs), native: native && { ...native }, transaction };
}
function policyOf(retry = {}, timeoutMs = DEFAULT_SEND_POLICY.timeoutMs) {
    optionalObject(retry, 'retry', '{ maxAttempts: 1 }');
    const usual = DEFAULT_SEND_POLICY;
    const { maxAttempts = usual.maxAttempts, baseMs = usual.baseMs, maxMs = usual.maxMs, ...rest } = retry;
    refuseUnknown(rest, 'retry');
    return {
        maxAttempts: wholeNumber(maxAttempts, 'retry.maxAttempts', 1),
        baseMs: wholeNumber(baseMs, 'retry.baseMs', 0),
        maxMs: wholeNumber(maxMs, 'retry.maxMs', 0),
        timeoutMs: wholeNumber(timeoutMs, 'timeoutMs', 1),
    };
}
