import { retryAfterMs, abortAtDeadline, checkTransaction, sdk, SCOPE, DURATION_BUCKETS, PRODUCER_SPAN, withActiveSpan, FAILED, awaitedBy, subjectHash, callAuditHook, maskedPathsOf, sha256, currentTraceContext } from '../shared/basics.js';
import { MAX_MESSAGE_BYTES, tryDecodeForConsume, anyJson, encodeForPublish, unwrapEnvelope, wholeNumber, refuseUnknown, optionalType, refuseFunctions, optionalObject, shareAcrossCopies, systemClock, optionalFunction, asText, asBytes, hasSubject, encodeJob, tryEncodeAs, NO_IDENTITY, InvalidMessageError, checkCatalog, bindingOf, consumeBody, withSentText, anyPayload } from '../shared/boundary.js';
import { TransportError, warnOfUnsupported, PUBLISH_ID_HEADER, serverOf, readAtMost, DEFAULT_SEND_POLICY, checkDelay, Sender, ownDeduplicationId, withBody, refusedWith, Batcher, beyondLimits } from '../shared/transport.js';
import { offloaderOf, offloading } from '../shared/store.js';
import { MIMEType } from 'node:util';

const bareFormat = {
    system: 'http',
    maxDelayMs: 0,
    sizeOf: ({ body }) => body.length,
    requestBody: ({ body }) => body,
    needsMessageId: false,
};
const SEVEN_DAYS_MS = 7 * 24 * 60 * 60 * 1000;
function infraiFormat(queue) {
    const opening = ({ deduplicationId, delayMs }) => {
        const fields = JSON.stringify({
            queue,
            idempotency_key: deduplicationId,
            delay_seconds: delayMs ? Math.ceil(delayMs / 1000) : undefined,
        });
        return `${fields.slice(0, -1)},"payload":`;
    };
    return {
        system: 'infrai',
        url: 'https://api.infrai.cc/v1/queue/publish',
        // Infrai does not say what counts toward its limit of 256 KB, so the whole request is counted.
        maxBytes: MAX_MESSAGE_BYTES,
        maxDelayMs: SEVEN_DAYS_MS,
        sizeOf: (message) => Buffer.byteLength(opening(message)) + message.body.length + 1,
        requestBody: (message) => Buffer.concat([Buffer.from(opening(message)), embeddable(message.body), Buffer.from('}')]),
        needsMessageId: true,
    };
}
/**
 * Checks that a body is JSON before it is put inside the request's JSON. A redriven dead letter may
 * hold any bytes, which could otherwise add fields to the request.
 */
function embeddable(body) {
    const parsed = tryDecodeForConsume(body, anyJson);
    if (parsed.ok)
        return encodeForPublish(parsed.value, anyJson);
    throw new TransportError('BROKER_REJECTED', 'Infrai takes only JSON as a payload.', {
        cause: parsed.error,
        blamesMessage: true,
    });
}

/** Returns the `message_id` of a JSON reply, or of its `data`. */
function messageIdIn(replyBody) {
    try {
        const reply = JSON.parse(new TextDecoder().decode(replyBody));
        const isAtTop = (reply.message_id ?? null) !== null;
        const id = isAtTop ? reply.message_id : reply.data?.message_id;
        if (typeof id === 'string' || Number.isSafeInteger(id))
            return String(id);
        if (typeof id !== 'number')
            return undefined;
        // JSON.parse has rounded a 64-bit id. An envelope's id keeps its spelling.
        const pointer = isAtTop ? '/message_id' : '/data/message_id';
        return unwrapEnvelope(replyBody, { payload: '', id: pointer }).id;
    }
    catch {
        return undefined;
    }
}

const MAX_REPLY_BYTES = 65_536;
/**
 * Makes a transport that posts each message to a URL. Its errors never include the API key or the
 * URL's path. Nor do they include the server's reply, since a server may echo the request.
 */
function httpTransport(options) {
    const { url: givenUrl, apiKey, headers: givenHeaders, ...settings } = options;
    const { timeoutMs = 10_000, concurrency = 10, maxBytes: givenMaxBytes, ...formatOptions } = settings;
    const format = formatFor(formatOptions, apiKey);
    const url = endpoint(givenUrl ?? format.url);
    const fixedHeaders = headersFor(apiKey, givenHeaders);
    const maxBytes = givenMaxBytes ?? format.maxBytes;
    if (maxBytes !== undefined)
        wholeNumber(maxBytes, 'maxBytes', 1);
    wholeNumber(timeoutMs, 'timeoutMs', 1);
    wholeNumber(concurrency, 'concurrency', 1);
    const warnOfLoss = warnOfUnsupported(url.origin, ['groupId', 'type', 'native']);
    const unavailable = (what) => new TransportError('BROKER_UNAVAILABLE', `${url.origin} ${what}.`);
    const missed = () => unavailable(`did not answer within ${timeoutMs} ms`);
    /**
     * Once a status has arrived, the server has decided. A body that then fails or stalls is treated
     * as absent, because a retry would post a message that the server may have confirmed.
     */
    async function post(body, headers) {
        let reply;
        async function exchange(signal) {
            // Following a redirect would turn the POST into a GET, whose 200 confirms nothing.
            const request = { method: 'POST', body, headers, signal, redirect: 'manual' };
            reply = await fetch(url, request).catch((error) => {
                throw unavailable(`could not be reached (${networkCode(error)})`);
            });
            return { reply, replyBody: await readAtMost(MAX_REPLY_BYTES, reply.body ?? []) };
        }
        return abortAtDeadline(exchange, timeoutMs, missed).catch((error) => {
            if (!reply)
                throw error;
            return { reply, replyBody: undefined };
        });
    }
    return {
        system: format.system,
        destination: options.preset ? options.queue : url.host,
        server: serverOf(url),
        limits: () => ({ maxBytes, maxDelayMs: format.maxDelayMs, maxBatchCount: concurrency }),
        sizeOf: format.sizeOf,
        async send(message) {
            if (message.jobKey) {
                const text = "HTTP cannot carry this job's key, and without it the job's steps would run again.";
                const advice = "Redrive it to its consumer's own queue.";
                throw new TransportError('BROKER_REJECTED', `${text} ${advice}`, { blamesMessage: true });
            }
            warnOfLoss(message);
            const headers = new Headers({ ...message.traceContext, ...fixedHeaders });
            if (message.publishId)
                headers.set(PUBLISH_ID_HEADER, message.publishId);
            // The header's value is a structured-field string, so it is quoted.
            headers.set('idempotency-key', JSON.stringify(message.deduplicationId));
            const { reply, replyBody } = await post(format.requestBody(message), headers);
            const { status } = reply;
            if (!reply.ok) {
                const text = `${url.origin} answered ${status}${adviceFor(status)}.`;
                const wait = retryAfterMs(reply.headers.get('retry-after'));
                throw new TransportError(codeFor(status), text, {
                    status,
                    retryAfterMs: wait,
                    blamesMessage: BLAMES_MESSAGE[status],
                });
            }
            const messageId = messageIdIn(replyBody);
            if (messageId === undefined && format.needsMessageId) {
                const text = `${url.origin} answered ${status}, but with no message_id.`;
                throw new TransportError('BROKER_UNAVAILABLE', text, { status });
            }
            return { messageId };
        },
    };
}
function formatFor({ preset, queue, ...rest }, apiKey) {
    refuseUnknown(rest, 'httpTransport');
    if (preset === undefined && queue === undefined)
        return bareFormat;
    if (preset !== 'infrai') {
        throw new TypeError("The only preset is 'infrai', and only it takes a queue.");
    }
    if (!queue || !apiKey)
        throw new TypeError("The 'infrai' preset needs a queue and an apiKey.");
    optionalType(queue, 'string', 'queue');
    return infraiFormat(queue);
}
// The URL and headers are checked here because the built-in errors would quote the bad value,
// including any secret in it.
function endpoint(given) {
    const url = URL.canParse(String(given)) ? new URL(String(given)) : undefined;
    if (!url || !/^https?:$/.test(url.protocol)) {
        throw new TypeError('url must be a whole http:// or https:// URL.');
    }
    if (url.username || url.password) {
        throw new TypeError('url must not hold credentials. Pass them as apiKey or in headers.');
    }
    return url;
}
function headersFor(apiKey, headers) {
    if (typeof (apiKey ?? '') !== 'string')
        throw new TypeError('apiKey must be a string.');
    refuseFunctions(headers, 'headers');
    // A key that was read from a file ends in a line break.
    const key = apiKey?.trim();
    if (key === '')
        throw new TypeError('apiKey is empty.');
    try {
        const all = new Headers(headers);
        if (!all.has('content-type'))
            all.set('content-type', 'application/json');
        if (key)
            all.set('authorization', `Bearer ${key}`);
        return Object.fromEntries(all);
    }
    catch {
        throw new TypeError('apiKey or headers has a character that an HTTP header cannot hold.');
    }
}
/**
 * Whether an HTTP status is the message's own fault. 400 is left out because it may be about the
 * message, or about a header that every request has.
 */
const BLAMES_MESSAGE = {
    401: false,
    402: false,
    403: false,
    404: false,
    422: true,
};
const ADVICE = {
    401: ': check the API key',
    402: ': the account may be out of credit',
    403: ': check what the API key may do',
    404: ": check the URL and the queue's name",
    409: ': an earlier attempt with this idempotency key may have arrived',
    413: ': set maxBytes to its limit',
};
function adviceFor(status) {
    return status < 400
        ? ': a redirect is not followed, so give the final URL'
        : (ADVICE[status] ?? '');
}
/**
 * Client errors that are worth a retry: a slow request (408), an idempotency key that is still in
 * use (409), and TLS data sent too early (425).
 */
const TEMPORARY = [408, 409, 425];
function codeFor(status) {
    if (status === 429)
        return 'BROKER_RATE_LIMITED';
    if (status === 413)
        return 'TOO_LARGE_FOR_BROKER';
    return status >= 500 || TEMPORARY.includes(status) ? 'BROKER_UNAVAILABLE' : 'BROKER_REJECTED';
}
function networkCode(error) {
    return error.cause?.code ?? 'network error';
}

function checkPublishOptions(options = {}, call) {
    optionalObject(options, `${call}'s options`, '{ delayMs: 5000 }');
    const { delayMs, native, transaction, id, ...rest } = options;
    refuseUnknown(call === 'publish' || id === undefined ? rest : { id }, call);
    // The id is restricted because it travels in a header.
    if (id !== undefined && !(typeof id === 'string' && /^[!-~]{1,128}$/.test(id))) {
        throw new TypeError('id must be a string of 1 to 128 visible ASCII characters.');
    }
    if (transaction !== undefined)
        checkTransaction(transaction, 'transaction');
    optionalObject(native, 'native', '{ priority: 1 }');
    refuseFunctions(native, 'native');
    return { delayMs: checkDelay(delayMs), native: native && { ...native }, transaction, id };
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

/** Sets `id` on a TransportError. If another publish shares the error, it is copied first. */
function withId(error, id) {
    if (!(error instanceof TransportError))
        return error;
    const isTaken = error.id !== undefined || !Object.isExtensible(error);
    return Object.assign(isTaken ? new TransportError(error.code, error.message, error) : error, {
        id,
    });
}
function unlessAnyFailed(results) {
    if (results.every((result) => result.ok))
        return results;
    throw new PublishAllError(results);
}
/**
 * Some of `publishAll`'s commands were not published. Its `cause` is the first failure's error, or
 * what the source of the commands threw.
 */
class PublishAllError extends Error {
    constructor(results, interruption) {
        const errors = results.flatMap((result) => (result.ok ? [] : result.error));
        const first = results.findIndex(({ ok }) => !ok);
        const text = `${errors.length} of ${results.length} commands were not published.`;
        const end = interruption ? ' Then their source failed, and the rest were not read.' : '';
        super(`${text} The first is at index ${first}: ${errors[0].code}.${end}`, interruption ?? { cause: errors[0] });
        this.name = 'PublishAllError';
        // Not enumerable, or a logger would print a line for every command.
        Object.defineProperty(this, 'results', { value: results });
    }
}
shareAcrossCopies(PublishAllError, 'PublishAllError');

/** Runs a publish call in a span and measures it, by OpenTelemetry's messaging conventions. */
function inSendSpan({ system = SCOPE, destination, server }, isBatch, clock, call) {
    const { trace, metrics } = sdk();
    if (!trace && !metrics)
        return call(() => { });
    const attributes = {
        'messaging.system': system,
        'messaging.operation.name': 'send',
        'messaging.operation.type': 'send',
        ...(destination && { 'messaging.destination.name': destination }),
        ...(server && { 'server.address': server.address, 'server.port': server.port }),
    };
    const labelled = (errorType) => errorType ? { ...attributes, 'error.type': errorType } : attributes;
    const meter = metrics?.getMeter(SCOPE);
    const sent = meter?.createCounter('messaging.client.sent.messages', { unit: '{message}' });
    const duration = meter?.createHistogram('messaging.client.operation.duration', {
        unit: 's',
        advice: { explicitBucketBoundaries: DURATION_BUCKETS },
    });
    const name = destination ? `send ${destination}` : 'send';
    const span = trace?.getTracer(SCOPE).startSpan(name, { kind: PRODUCER_SPAN, attributes });
    return withActiveSpan(span, async () => {
        const startedAt = clock.monotonic();
        let messages = 0;
        let errorType;
        try {
            return await call(({ messageId, error }, wasSent) => {
                messages++;
                errorType = error?.code ?? errorType;
                if (wasSent)
                    sent?.add(1, labelled(error?.code));
                if (messageId && !isBatch)
                    span?.setAttribute('messaging.message.id', messageId);
            });
        }
        catch (error) {
            // The caller's iterable has thrown. Even the error's name may hold user data, so it is not
            // used.
            errorType = '_OTHER';
            throw error;
        }
        finally {
            duration?.record((clock.monotonic() - startedAt) / 1000, labelled(errorType));
            if (isBatch)
                span?.setAttribute('messaging.batch.message_count', messages);
            if (errorType)
                span?.setAttribute('error.type', errorType).setStatus(FAILED);
            span?.end();
        }
    });
}

// Validates each command, checks it against the broker's limits, sends it, and audits the result.
function jobKind(contract, type, scope) {
    const mark = sha256(JSON.stringify([contract.name, type]));
    const commonGroupId = brokerId('groupId', '[null]', [contract.name]);
    return { contract, type, scope, mark, commonGroupId };
}
class Publisher {
    #transport;
    #hooks;
    /** Whether an outbox or an offload may store messages. They then need a subject, for erasure. */
    #storesMessages;
    #readBody;
    #clock;
    #policy;
    #defaultSender;
    constructor(options) {
        const { transport: given, offload, onAudit, deduplicationId, groupId, ...timing } = options;
        const transport = withOffload(given, offload);
        const { retry, timeoutMs, clock = systemClock, ...rest } = timing;
        refuseUnknown(rest, 'createProducer');
        this.#hooks = { onAudit, deduplicationId, groupId };
        for (const [name, hook] of Object.entries(this.#hooks))
            optionalFunction(hook, name);
        this.#transport = transport;
        this.#storesMessages = Boolean(offload || transport.inTransaction);
        this.#readBody = transport.takesText ? asText : asBytes;
        this.#clock = clock;
        this.#policy = policyOf(retry, timeoutMs);
        this.#defaultSender = new Sender(transport, this.#policy, clock);
    }
    publish(typed, options) {
        return awaitedBy(options?.transaction, this.#publish(typed, options));
    }
    async #publish(typed, options) {
        const checked = checkPublishOptions(options, 'publish');
        const command = this.#prepare(typed, checked.id);
        const sender = this.#senderIn(checked.transaction);
        const result = await inSendSpan(this.#transport, false, this.#clock, async (count) => {
            const { message } = command;
            const answer = message instanceof InvalidMessageError
                ? refusedWith(message)
                : await sender.sendAlone(withSendOptions(message, checked, currentTraceContext()));
            return this.#conclude(command, answer, count);
        });
        if (!result.ok)
            throw withId(result.error, result.id);
        return { messageId: result.messageId, id: result.id };
    }
    async publishEach(items, commandOf, options, call) {
        const checked = checkPublishOptions(options, call);
        // The caller may empty its buffer as soon as this call has returned.
        const source = Array.isArray(items) || items instanceof Set ? [...items] : items;
        const sender = this.#senderIn(checked.transaction);
        const sending = inSendSpan(this.#transport, true, this.#clock, async (count) => {
            const traceContext = currentTraceContext();
            const batcher = new Batcher(sender, this.#clock);
            const results = [];
            let limits;
            const add = async (command) => {
                const index = results.length++;
                const onAnswer = (answer) => {
                    results[index] = this.#conclude(command, answer, count);
                };
                if (command.message instanceof InvalidMessageError)
                    return onAnswer(refusedWith(command.message));
                limits ??= await sender.limits();
                if (limits instanceof TransportError)
                    return onAnswer({ value: limits, attempts: 0 });
                const message = withSendOptions(command.message, checked, traceContext);
                const size = sender.sizeOf(message);
                const refusal = beyondLimits(size, checked.delayMs, limits);
                if (refusal)
                    return onAnswer(refusedWith(refusal));
                await batcher.add({ message, size, onAnswer }, limits);
            };
            try {
                for await (const item of source)
                    await add(this.#prepare(commandOf(item)));
            }
            catch (cause) {
                // Every command that was taken from the source is still sent and audited.
                await batcher.flush();
                throw results.every(({ ok }) => ok) ? cause : new PublishAllError(results, { cause });
            }
            await batcher.flush();
            return results;
        });
        return awaitedBy(checked.transaction, sending);
    }
    #senderIn(transaction) {
        if (!transaction)
            return this.#defaultSender;
        if (!this.#transport.inTransaction) {
            throw new TypeError('`transaction` needs an outbox as the transport: see store.outbox.');
        }
        // A statement that failed has ended its transaction, so retrying will not help.
        const policy = { ...this.#policy, maxAttempts: 1 };
        return new Sender(this.#transport.inTransaction(transaction), policy, this.#clock);
    }
    #prepare({ command, kind }, id = this.#clock.uuid()) {
        const { onAudit, deduplicationId, groupId } = this.#hooks;
        const { contract, type } = kind;
        const { name, idempotencyKey } = contract;
        const { encoded, identity } = onAudit || hasSubject(contract)
            ? encodeJob(command, contract, this.#readBody)
            : { encoded: tryEncodeAs(command, contract, this.#readBody), identity: NO_IDENTITY };
        const { identifiers } = identity;
        if (!encoded.ok)
            return { id, contract: name, identifiers, message: encoded.error };
        const [subject] = identity.subjects;
        const message = {
            deduplicationId: deduplicationId
                ? brokerId('deduplicationId', deduplicationId(command, type), kind.scope)
                : (ownDeduplicationId(id, kind.mark, !idempotencyKey) ??
                    brokerId('id', id, [null, name, type])),
            groupId: subject === undefined ? kind.commonGroupId : groupOfSubject(subject),
            hasDefaultGroup: !groupId,
            type,
        };
        if (groupId)
            message.groupId = brokerId('groupId', groupId(command, type), []);
        else if (subject === undefined)
            message.hasCommonGroup = true;
        if (!idempotencyKey)
            message.publishId = id;
        if (this.#storesMessages && subject !== undefined) {
            message.subject = subject;
            message.subjectHashes = identity.subjects.map(subjectHash);
        }
        return { id, contract: name, identifiers, message: withBody(message, encoded.value) };
    }
    #conclude({ id, contract, identifiers }, { value: answer, attempts, isRefused }, count) {
        const { onAudit } = this.#hooks;
        const failed = answer instanceof InvalidMessageError || answer instanceof TransportError;
        const [error, messageId] = failed ? [answer] : [undefined, answer.messageId];
        if (onAudit) {
            void callAuditHook(onAudit, {
                at: new Date(this.#clock.now()),
                event: isRefused ? 'refused' : failed ? 'failed' : 'published',
                contract,
                destination: this.#transport.destination,
                identifiers,
                attempts,
                messageId,
                reason: error?.code,
                paths: maskedPathsOf(error),
            });
        }
        const result = error ? { ok: false, error, id } : { ok: true, messageId, id };
        count(result, attempts > 0);
        return result;
    }
}
/**
 * Publishing to an outbox never calls the broker, so only the relay learns what is too large. The
 * outbox must therefore do the offloading.
 */
function withOffload(transport, offload) {
    const offloader = offloaderOf(offload);
    if (!offloader || offloader === Object(transport)['~offloader'])
        return transport;
    if (!transport.inTransaction)
        return offloading(transport, offloader);
    throw new TypeError('Give offload to the outbox, as in store.outbox({ name, transport, offload }).');
}
function withSendOptions(message, { delayMs, native }, traceContext) {
    message.delayMs = delayMs || undefined;
    message.native = native;
    message.traceContext = traceContext;
    return message;
}
/**
 * Like a group of the user's, it is not scoped by contract, so that an order's `created` and
 * `cancelled` keep their order. The subjects 7 and "7" are the same, as they are to erasure.
 */
function groupOfSubject(subject) {
    return brokerId('groupId', JSON.stringify([String(subject)]), []);
}
/** Each broker has rules for the length and characters of an id, and a hash meets them all. */
function brokerId(option, id, scope) {
    if (typeof id !== 'string' || id === '') {
        throw new TypeError(`${option} must return a string that is not empty.`);
    }
    return sha256(JSON.stringify([...scope, id]));
}

function createProducer(options) {
    const hasSource = 'catalog' in options || typeof options.contract?.name === 'string';
    if (!hasSource || typeof options.transport?.send !== 'function') {
        throw new TypeError('createProducer needs a contract and a transport, or a catalog and a transport.');
    }
    if (!('catalog' in options))
        return contractProducer(options);
    const { catalog, ...rest } = options;
    checkCatalog(catalog);
    return catalogProducer(catalog, new Publisher(rest));
}
function contractProducer({ contract, type, ...rest }) {
    if ('contractFor' in contract)
        throw new TypeError('Give createProducer a catalog as `catalog`.');
    const publisher = new Publisher(rest);
    if (type !== undefined && (typeof type !== 'string' || type === '')) {
        throw new TypeError('type must be a string that is not empty.');
    }
    const kind = jobKind(contract, type, [contract.name]);
    const typed = (command) => ({ command, kind });
    return {
        publish: (command, options) => publisher.publish(typed(command), options),
        publishAll: (commands, options) => publisher.publishEach(commands, typed, options, 'publishAll').then(unlessAnyFailed),
        publishAllSettled: (commands, options) => publisher.publishEach(commands, typed, options, 'publishAllSettled'),
    };
}
function catalogProducer(catalog, publisher) {
    const kinds = new Map();
    /** A job that has no data is an empty object, as it is in BullMQ. */
    function typed(type, command = {}) {
        if (typeof type !== 'string') {
            throw new TypeError("Name each command's type: publish(type, command), or { name, data } in a list.");
        }
        return { command, kind: kinds.get(type) ?? kindOf(type) };
    }
    function kindOf(type) {
        const contract = catalog.contractFor(type);
        // Several types may share a contract. Their commands are different jobs, even if they are
        // equal.
        const kind = jobKind(contract, type, contract.name === type ? [type] : [contract.name, type]);
        if (catalog.types.includes(type))
            kinds.set(type, kind);
        return kind;
    }
    function publishEach(call, ...[first, second, third]) {
        const [items, options] = typeof first === 'string' ? [second, third] : [first, second];
        const commandOf = (item) => typeof first === 'string' ? typed(first, item) : typed(Object(item).name, Object(item).data);
        return publisher.publishEach(items, commandOf, options, call);
    }
    return {
        publish: async (type, command, options) => publisher.publish(typed(type, command), options),
        publishAll: (...given) => publishEach('publishAll', ...given).then(unlessAnyFailed),
        publishAllSettled: (...given) => publishEach('publishAllSettled', ...given),
    };
}

// Gives a webhook's JSON the Dates and bigints that its contract declares, so that it has the type
// of a command. Decode would also transform, fill in and strip fields, which a command must not be.
/** Changes `json` in place. `encoded` is the message that the contract has made of it. */
function withNativeValues(json, encoded, contract) {
    const binding = bindingOf(contract);
    const read = binding.takesNativeValues ? consumeBody(encoded, binding) : undefined;
    if (!read?.ok)
        return json;
    // With `bigIntegers`, a bigint is encoded as a number, so a string of digits must stay a string.
    const sendsDigits = !binding.settings.bigIntegers;
    function revive(sent, value) {
        if (typeof sent === 'string') {
            if (value instanceof Date)
                return withSentText(value, sent);
            return sendsDigits && typeof value === 'bigint' && String(value) === sent ? value : sent;
        }
        if (!isContainer(sent) || !isContainer(value))
            return sent;
        for (const key of Object.keys(sent)) {
            if (Object.hasOwn(value, key))
                sent[key] = revive(sent[key], value[key]);
        }
        return sent;
    }
    return revive(json, read.value);
}
function isContainer(value) {
    return typeof value === 'object' && value !== null;
}

const TITLES = {
    400: 'Bad Request',
    401: 'Unauthorized',
    413: 'Content Too Large',
    415: 'Unsupported Media Type',
    422: 'Unprocessable Content',
};
/** Why a request is turned away. The message is sent to whoever made the request. */
class WebhookRefusal extends Error {
    constructor(status, code, message, cause) {
        super(message, { cause });
        this.status = status;
        this.code = code;
    }
    /**
     * Formats an RFC 9457 problem. With the type `about:blank`, the title must be the status's
     * phrase.
     */
    toProblem(requestId) {
        const { status, code, message, cause } = this;
        const invalid = cause instanceof InvalidMessageError && cause.code === code ? cause : undefined;
        return JSON.stringify({
            type: 'about:blank',
            title: TITLES[status],
            status,
            detail: message,
            code,
            requestId,
            issues: invalid?.issues,
            hint: invalid?.hint,
        });
    }
}

// Parses a webhook's JSON. The sender chooses its form, and many senders write 64-bit ids as
// numbers.
function parse(body, contract) {
    const parsed = tryDecodeForConsume(body, contract);
    if (parsed.ok)
        return parsed.value;
    throw new WebhookRefusal(400, parsed.error.code, parsed.error.message, parsed.error);
}
/** Parses the body as strictly as a message of `contract`. */
function parseCommand(body, contract) {
    return parse(body, bindingOf(contract).settings.bigIntegers ? anyPayload : anyJson);
}
/** Like `parseCommand`, but an integer that a number cannot hold always becomes a bigint. */
const parsePayload = (body) => parse(body, anyPayload);

const ALREADY_READ = "This request's body has already been read, usually by a body parser, and guardWebhook needs " +
    'its raw bytes. In Express, put this route before express.json(). In Fastify, give the route a ' +
    'content type parser that reads nothing. With Fetch, call guardWebhook before request.json().';
/** Throws a TypeError where the server is set up wrongly: that is not the sender's fault. */
function openRequest(request) {
    if ('bodyUsed' in request) {
        if (request.bodyUsed || request.body?.locked)
            throw new TypeError(ALREADY_READ);
        return {
            headers: request.headers,
            chunks: () => request.body?.values({ preventCancel: true }) ?? [],
            hangUp: {},
        };
    }
    if (typeof request.iterator !== 'function') {
        throw new TypeError("guardWebhook takes Node's request or a Fetch Request. Frameworks keep it as request.raw " +
            '(Fastify), ctx.req (Koa) or c.req.raw (Hono).');
    }
    if (request.readableDidRead || request.readableEnded || request.readableEncoding) {
        throw new TypeError(ALREADY_READ);
    }
    const headers = new Headers();
    for (const [name, values = []] of Object.entries(request.headers)) {
        if (name.startsWith(':'))
            continue;
        for (const value of [values].flat())
            headers.append(name, value);
    }
    return {
        headers,
        chunks: () => request.iterator({ destroyOnReturn: false }),
        hangUp: request.httpVersionMajor === 1 ? { connection: 'close' } : {},
    };
}
/**
 * Anyone can set these headers, and the id is logged, so only a short id of safe characters is
 * used.
 */
function requestIdOf(headers) {
    const given = headers.get('x-request-id') ?? headers.get('webhook-id') ?? '';
    return /^[\w.:=+/-]{1,128}$/.test(given) ? given : crypto.randomUUID();
}
function parseMediaType(text) {
    try {
        return new MIMEType(text);
    }
    catch {
        return undefined;
    }
}
function checkMediaType(headers, alsoJson) {
    const unsupported = (detail) => new WebhookRefusal(415, 'UNSUPPORTED_MEDIA_TYPE', detail);
    const type = parseMediaType(headers.get('content-type') ?? '');
    // An empty member of `alsoJson` stands for a request that names no type.
    const essence = type?.essence ?? '';
    const isJson = essence === 'application/json' || essence.endsWith('+json');
    const matches = (other) => (parseMediaType(other)?.essence ?? other) === essence;
    if (!isJson && !alsoJson.some(matches)) {
        throw unsupported('Content-Type must be application/json.');
    }
    const charset = type?.params.get('charset')?.trim() ?? 'utf-8';
    if (!/^(utf-?8|us-ascii)$/i.test(charset))
        throw unsupported('The charset must be UTF-8.');
    if (!/^(identity)?$/i.test(headers.get('content-encoding') ?? '')) {
        throw unsupported('The body must not be compressed.');
    }
}
async function readBody(request, limit) {
    const tooLarge = () => new WebhookRefusal(413, 'BODY_TOO_LARGE', `The body is over ${limit} bytes.`);
    if (Number(request.headers.get('content-length')) > limit)
        throw tooLarge();
    const body = await readAtMost(limit, request.chunks()).catch((cause) => {
        throw new WebhookRefusal(400, 'BODY_INCOMPLETE', 'The request ended before its body did.', cause);
    });
    if (!body)
        throw tooLarge();
    return body;
}

/**
 * Reads a webhook's request, and returns either a command that the contract will publish or the
 * response that refuses it. It rejects only for a fault on the server's side.
 */
async function guardWebhook(request, options) {
    const { contract, verify, toCommand, onAudit, maxBodyBytes, mediaTypes = [], ...rest } = options;
    refuseUnknown(rest, 'guardWebhook');
    if (typeof contract?.name !== 'string')
        throw new TypeError('guardWebhook needs a contract.');
    // This throws for a catalog, or for anything else that only looks like a contract.
    bindingOf(contract);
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
        const payload = (toCommand ? parsePayload(body) : parseCommand(body, contract));
        const given = toCommand ? await mapPayload(() => toCommand(payload, headers)) : payload;
        const { encoded, identity } = encodeJob(given, contract, asBytes);
        ({ identifiers } = identity);
        if (!encoded.ok)
            throw refusalOf(encoded.error);
        const command = toCommand ? given : withNativeValues(given, encoded.value, contract);
        audit();
        return { ok: true, requestId, command: command };
    }
    catch (refusal) {
        if (!(refusal instanceof WebhookRefusal))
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
    throw new WebhookRefusal(401, 'BAD_SIGNATURE', "The request's signature is missing or wrong.", cause);
}
/**
 * The result is not awaited here, so only a synchronous throw gives 422. A rejected promise means
 * an outage, after which the sender should retry.
 */
function mapPayload(toCommand) {
    try {
        return toCommand();
    }
    catch (cause) {
        const detail = 'The JSON is not an event that this endpoint takes.';
        throw new WebhookRefusal(422, 'UNEXPECTED_PAYLOAD', detail, cause);
    }
}
function refusalOf(error) {
    const status = error.code === 'MESSAGE_TOO_LARGE' ? 413 : 422;
    return new WebhookRefusal(status, error.code, error.message, error);
}

export { PublishAllError, TransportError, createProducer, guardWebhook, httpTransport };
