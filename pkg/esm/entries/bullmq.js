import { sleep, systemClock, optionalFunction, tryCheckValue, tryDecodeForConsume, unknownType, optionalObject, refuseUnknown, optionalType, anyJson, refuseFunctions } from '../shared/boundary.js';
import { textOfParsed, checkTimeout, withSignal, holds, DEFAULT_MAX_AGE_MS, handlersIn, checkTypes, catalogRouter } from '../shared/consumer.js';
import { untag, tag, offloaderOf } from '../shared/store.js';
import { unlessAborted, sha256, noteWorkerStart, is, TerminalError, TimeoutError, RetryableError, SnoozeError, RateLimitedError } from '../shared/basics.js';
import { Watchdog, controllerUnder, TransportError, carriedIn, publishIdIn, withoutCarried, warnOfSetting, workerSettings, Supervisor, splitTiming, warnOfUnsupported, orderingKeyOf, sendAllThatPass, onlyReceipt, headersOf } from '../shared/transport.js';
import { errorMonitor, once } from 'node:events';
import { Job, UnrecoverableError, DelayedError, WaitingChildrenError, Worker } from 'bullmq';
import { isDeepStrictEqual } from 'node:util';
import { isSet, isMap } from 'node:util/types';

// BullMQ waits forever on a Redis that is silent or that refuses the password. This file detects
// both cases and ends the wait.
function connectionsOf(queue) {
    const holder = queue;
    const { connection, blockingConnection } = holder.getBackend?.() ?? holder;
    return [connection, blockingConnection].flatMap((each) => each ?? []);
}
/**
 * The Redis clients of a Queue or Worker, the main client first. They are read from a private
 * field, because BullMQ's public `client` resolves only once Redis has answered.
 */
function clientsOf(queue) {
    return connectionsOf(queue).flatMap(({ _client }) => _client ?? []);
}
/**
 * Closes a worker that never connected. BullMQ 5 removes all listeners on close and then emits an
 * error, which would end the process if nothing listened.
 */
async function closeUnconnected(worker) {
    await worker.close(true);
    for (const connection of connectionsOf(worker))
        connection.on('error', () => { });
}
/**
 * A watchdog that destroys the sockets when Redis stops answering. ioredis then reconnects and
 * resends the commands that had no reply.
 */
function redisWatchdog(queue, timing, report) {
    const { brokerTimeoutMs, clock } = timing;
    const clients = () => clientsOf(queue).flatMap((client) => client.nodes?.() ?? client);
    async function ping() {
        await Job.fromId(queue, 'queue-contract-ping');
        // A worker's second connection runs blocking commands, so it cannot be pinged. It may still be
        // stuck in its handshake, which its status shows.
        while (clients().some(({ status }) => status === 'connect')) {
            await sleep(100, { clock, isBackground: true });
        }
    }
    function onSilence() {
        report?.(new Error(`Redis has not answered for ${brokerTimeoutMs} ms.`));
        for (const { stream } of clients())
            stream?.destroy();
    }
    return new Watchdog(() => ({ answer: ping(), onSilence }), timing);
}
const LOGIN_REFUSAL = /^(NOAUTH|WRONGPASS|ERR invalid password)\b/;
/** For each queue, a controller that aborts when Redis refuses its login. */
const logins = new WeakMap();
/**
 * Starts to watch for a refused login. The client does not reject its commands in that case. It
 * only emits an error event at each attempt to connect.
 */
function monitorLogin(queue) {
    if (logins.has(queue))
        return;
    logins.set(queue, controllerUnder());
    queue.on?.(errorMonitor, (error) => {
        const code = LOGIN_REFUSAL.exec(error?.message)?.[0];
        if (!code)
            return;
        const problem = `Redis refused the user name or the password: ${code}.`;
        logins
            .get(queue)
            ?.abort(new TransportError('BROKER_REJECTED', problem, { blamesMessage: false }));
    });
}
/**
 * Makes a call, and rejects if Redis has refused the login or refuses it during the call.
 * `monitorLogin` must be watching the queue.
 */
async function unlessLoginRefused(queue, call) {
    let login = logins.get(queue);
    if (!login || (login.signal.aborted && clientsOf(queue)[0]?.status === 'ready')) {
        login = controllerUnder();
        logins.set(queue, login);
    }
    login.signal.throwIfAborted();
    return unlessAborted(call(), login.signal);
}

// What a dead letter keeps of its BullMQ job, and how a redrive restores the job's priority and its
// place in a flow.
const FAILURE_RULES = [
    'failParentOnFailure',
    'continueParentOnFailure',
    'ignoreDependencyOnFailure',
    'removeDependencyOnFailure',
];
function originOf({ id, timestamp, priority, parent, opts }) {
    return {
        id,
        timestamp,
        priority: priority || opts.priority || undefined,
        parent: parent?.id ? { id: parent.id, queue: parent.queueKey } : undefined,
        onFailure: FAILURE_RULES.find((rule) => opts[rule]),
        savedHash: null,
    };
}
async function originalOf(queue, { id, timestamp }) {
    const job = id === undefined ? undefined : await queue.getJob?.(id);
    return job?.timestamp === timestamp ? job : undefined;
}
/** An operator who has edited a failed job means the new data to run, and not the letter's. */
function refuseIfEdited(job, { savedHash }, data) {
    if (savedHash === undefined || isDeepStrictEqual(job.data, data))
        return;
    if (savedHash === sha256(String(textOfParsed(job.data))))
        return;
    const text = `The job ${job.id} has been edited in BullMQ since it failed. Choose its data with dead-letters correct.`;
    throw new TransportError('BROKER_REJECTED', text, { blamesMessage: true });
}
/**
 * Retries the original job if it is part of a flow, and returns whether it did. A flow links its
 * jobs by id. A copy would not get the children's results, and the parent would go on waiting for
 * the original.
 */
async function retryInFlow(queue, job, origin, data) {
    if (!job.parent && !Object.values(await job.getDependenciesCount()).some(Boolean))
        return false;
    const state = await job.getState();
    if (state === 'completed' || state === 'unknown')
        return false;
    const mustRevive = state === 'failed' && origin.onFailure === 'failParentOnFailure';
    if (state === 'active' || (mustRevive && !(await reviveParents(queue, job)))) {
        throw new TransportError('BROKER_UNAVAILABLE', `A worker still holds the job ${job.id}, or its parent.`);
    }
    // If the dead letter was corrected, the data differs from the original's.
    await job.updateData(data);
    if (state === 'failed')
        await job.retry();
    return true;
}
/**
 * Makes each ancestor that failed because of a child wait for all of its failed children again.
 * BullMQ has no call for that, and a parent that is merely retried would run without their results.
 */
const REVIVE_PARENTS = `
  local key = KEYS[1]
  while true do
    local stored = redis.call('HGET', key, 'parent')
    local parent = stored and cjson.decode(stored)
    if not parent or not parent.fpof then return 1 end
    local queue, id = parent.queueKey, parent.id
    key = queue .. ':' .. id
    local reasons = redis.call('HMGET', key, 'defa', 'failedReason')
    if not (reasons[1] or reasons[2] or ''):find('^child .* failed$') then return 1 end
    local places = redis.call('ZREM', queue .. ':failed', id) + redis.call('ZREM', queue .. ':prioritized', id)
    if places == 0 then
      places = redis.call('LREM', queue .. ':wait', 0, id) + redis.call('LREM', queue .. ':paused', 0, id)
    end
    if places == 0 then return 0 end
    redis.call('HDEL', key, 'defa', 'failedReason', 'finishedOn', 'processedOn')
    for _, child in ipairs(redis.call('ZRANGE', key .. ':unsuccessful', 0, -1)) do
      redis.call('SADD', key .. ':dependencies', child)
    end
    redis.call('DEL', key .. ':unsuccessful')
    redis.call('ZADD', queue .. ':waiting-children', ARGV[1], id)
  end`;
/** Resolves to false if a worker is still in the middle of failing one of the ancestors. */
async function reviveParents(queue, job) {
    const [client] = clientsOf(queue);
    const [name, args] = [
        'queueContractReviveParents',
        [`${job.queueQualifiedName}:${job.id}`, Date.now()],
    ];
    client.defineCommand(name, { numberOfKeys: 1, lua: REVIVE_PARENTS });
    return (await (client.runCommand?.(name, args) ?? Object(client)[name](...args))) === 1;
}
/**
 * Removes the failed job. While Redis keeps it, BullMQ ignores every later `add` with the same id.
 */
async function removeIfFailed(job) {
    if (await job.isFailed())
        await job.remove();
}
/**
 * The job options for a redriven copy. The parent is left out if it has stopped waiting for its
 * children, because a new child could then fail it.
 */
async function optionsOfCopy(queue, origin) {
    const { priority, parent, onFailure } = origin;
    const [client] = clientsOf(queue);
    const isWaiting = parent && (await client?.zscore(`${parent.queue}:waiting-children`, parent.id));
    return {
        ...(priority && { priority }),
        ...(isWaiting ? { parent, ...(onFailure && { [onFailure]: true }) } : {}),
    };
}

// Turns a BullMQ job into the `Delivery` that a consumer takes.
/**
 * The header that holds the job id under which a job was added. It is sent with the headers that
 * identify the job, so that a copy added under another id can be recognized.
 */
const ADDED_AS = 'queue-contract-job-id';
/** How long a parent job may wait for its children before it is shown as overdue. */
const WAIT_FOR_CHILDREN_MS = 86_400_000;
/**
 * Lets a handler edit or postpone its own BullMQ job. It recognizes the errors that a handler
 * throws to tell BullMQ that it has put the job back.
 */
class JobControl {
    constructor(job, token) {
        // Queues under different prefixes may have one name, and each counts its ids from 1.
        this.identity = `${Object(job).prefix ?? 'bull'}:${job.queueName}:${job.id}:${job.timestamp}`;
        this.origin = originOf(job);
        this.isAwaited = Boolean(job.parent);
        this.context = { job, token };
        // `job.data` cannot show what was saved, since a handler may also change it in memory alone.
        const { updateData } = job;
        job.updateData = async (data) => {
            const saving = updateData.call(job, data);
            const text = textIfJson(data);
            await saving;
            this.savedBody = text;
            this.origin.savedHash = sha256(String(text));
        };
    }
    postponedMs(error) {
        const ms = error instanceof Error ? longestWaitAfter(error, this.context.job) : undefined;
        if (ms !== undefined)
            this.postponement = error;
        return ms;
    }
    isFinal(error) {
        return error instanceof UnrecoverableError;
    }
}
/** An older BullMQ lacks the classes of these errors, so they are known by their messages. */
const BACK_TO_WAIT = ['bullmq:rateLimitExceeded', 'bullmq:movedToWait'];
/**
 * Tests both the class and the name, as BullMQ does. An error from a sandbox has lost its class,
 * and one in a minified bundle its name.
 */
function longestWaitAfter(error, job) {
    const { name, message } = error;
    if (name === 'DelayedError' || error instanceof DelayedError)
        return Number(job.delay) || 0;
    if (name === 'WaitingChildrenError' || error instanceof WaitingChildrenError)
        return WAIT_FOR_CHILDREN_MS;
    return name === 'WaitingError' || BACK_TO_WAIT.includes(message) ? 0 : undefined;
}
function textIfJson(data) {
    try {
        return textOfParsed(data);
    }
    catch {
        return undefined;
    }
}
function deliveryOf(job, control, signal) {
    const headers = headersIn(job.opts);
    // A job that was added with another job's options, as by a dashboard's "duplicate" button, is a
    // new job. It must not take the identity that the copied headers give.
    const isCopied = headers?.[ADDED_AS] !== undefined && headers[ADDED_AS] !== (job.opts.jobId ?? '');
    const { jobKey, publishId, publishedAt } = carriedIn(isCopied ? undefined : headers);
    return {
        system: 'bullmq',
        destination: job.queueName,
        messageId: job.id,
        enqueuedAt: job.timestamp,
        traceContext: withoutCarried(headers),
        type: job.name,
        native: job,
        // The id of a scheduled job is made of its scheduler and its time, so each run has its own.
        occurrence: job.repeatJobKey ? job.id : undefined,
        jobKey,
        publishId: publishId ?? publishIdIn(job.id),
        publishedAt,
        signal,
        control,
        redriveOptions: { bullmq: control?.origin ?? originOf(job) },
        deferIfPaused: true,
    };
}
/**
 * Reads the headers from a job's `telemetry.metadata`. They are a JSON object, which is also the
 * format that BullMQ's own OpenTelemetry package keeps there.
 */
function headersIn({ telemetry }) {
    try {
        return telemetry?.metadata ? (JSON.parse(telemetry.metadata) ?? undefined) : undefined;
    }
    catch {
        return undefined;
    }
}

/**
 * Converts a handler's result to a value that BullMQ can store. BullMQ uses `JSON.stringify`, which
 * throws on a bigint or a cycle, and the job would then fail. The result is read as it is for a
 * record, so it has no credentials, and a duplicate returns what the first run did.
 */
function returnValueOf(result) {
    try {
        const text = JSON.stringify(untag(tag(result)), asJson);
        return text && JSON.parse(text);
    }
    catch {
        // It is too large for a record too, and the consumer has warned of that.
        return undefined;
    }
}
function asJson(_name, value) {
    if (typeof value === 'bigint')
        return String(value);
    if (isSet(value))
        return [...value];
    return isMap(value) ? Object.fromEntries(value) : value;
}

// Reports a consumer's outcome to BullMQ, by what the processor returns or throws.
async function settle({ context: { job, token }, postponement }, outcome, returnsResult, { clock, report }) {
    if (postponement)
        throw postponement;
    if (outcome.status === 'dead-lettered')
        throw failureOf$1(job, outcome);
    if (!('delayMs' in outcome))
        return returnsResult || job.parent ? returnValueOf(outcome.result) : outcome.status;
    // Throw DelayedError even if the move fails, because any other error would fail the job for good.
    // A job that is left active stalls, and BullMQ delivers it again.
    await job.moveToDelayed(clock.now() + outcome.delayMs, token ?? job.token).catch(report);
    throw new DelayedError();
}
function failureOf$1(job, { reason, deadLetterId }) {
    const letter = `(dead letter ${deadLetterId})`;
    const wasRetried = job.stacktrace?.some((stack) => stack?.includes(letter));
    const advice = `. This retry did not run it. While its letter is open, you can correct its data, or redrive it: queue-contract dead-letters redrive ${deadLetterId}`;
    return new UnrecoverableError(`${reason} ${letter}${wasRetried ? advice : ''}`);
}

// Processes the jobs that have a record in the store, by passing them from BullMQ's own Worker to a
// consumer.
function recordedProcessor(consumer, returnResults, onError) {
    checkReturnResults(returnResults);
    const settings = workerSettings({ consumer, onError, clock: systemClock });
    const ofSandbox = new Supervisor(settings);
    noteWorkerStart();
    const checkedQueues = new Set();
    const supervisors = new WeakMap();
    function noticeWorker(job) {
        // A job's protected `queue` is the worker that fetched it. A sandboxed job has none.
        const { queue: worker } = job;
        if (typeof worker?.once === 'function' && !supervisors.has(worker)) {
            const { limiter } = worker.opts;
            const rateLimit = limiter && { max: limiter.max, perMs: limiter.duration };
            const supervisor = new Supervisor({ ...settings, rateLimit });
            supervisors.set(worker, supervisor);
            const closing = new Promise((resolve) => worker.once('closing', resolve));
            void supervisor.beatUntil(closing.then(() => supervisor.stop()));
        }
        return worker;
    }
    const process = async (job, token, signal) => {
        const worker = noticeWorker(job);
        if (!checkedQueues.has(job.queueName)) {
            checkedQueues.add(job.queueName);
            warnOfStartLimit(job.queueName, worker?.opts);
        }
        if (worker && (job.attemptsStarted > 1 || worker.opts.maxStalledCount === 0)) {
            await forgiveStalls(worker, job).catch(settings.report);
        }
        const control = new JobControl(job, token);
        const delivery = deliveryOf(job, control, signal);
        const supervisor = (worker && supervisors.get(worker)) ?? ofSandbox;
        return supervisor.handle(textOfParsed(job.data), delivery, (outcome) => settle(control, outcome, returnResults, settings));
    };
    return { process, noticeWorker };
}
/**
 * Sets a job's stall counter far below zero. By default, BullMQ fails a job whose worker has died
 * twice, without calling any processor. The consumer counts those attempts itself, and records a
 * dead letter when they run out.
 */
async function forgiveStalls(worker, job) {
    if (job.stalledCounter < 0 || (job.stalledCounter === 0 && worker.opts.maxStalledCount !== 0))
        return;
    const field = job.stalledCounter === undefined ? 'stalledCounter' : 'stc';
    await clientsOf(worker)[0].hset(`${job.queueQualifiedName}:${job.id}`, { [field]: -1e6 });
}
function checkReturnResults(returnResults = false) {
    if (typeof returnResults !== 'boolean')
        throw new TypeError('returnResults must be a boolean.');
}
/** Warns where BullMQ would fail a job that still has attempts, and so leave no dead letter. */
function warnOfStartLimit(queue, options) {
    if (options?.maxStartedAttempts) {
        warnOfSetting(`maxStartedAttempts counts deferrals, so BullMQ may fail a job of "${queue}" that still has ` +
            "attempts, with no dead letter. Leave it unset: the consumer's retry policy is the limit.");
    }
}

// Processes the jobs that have no record in a store. Such a job is checked against its contract and
// given to its handler. Retries and failures are left to BullMQ.
/** `Retry-After: 0` must not make a busy loop. */
const SHORTEST_WAIT_MS = 1_000;
function unrecordedProcessor(type, contractOf, options, offloader) {
    const { handler, timeoutMs: given, isTerminal, ...rest } = options;
    refuseWithoutRecord(rest, `The handler of '${type}'`);
    optionalFunction(isTerminal, 'isTerminal');
    const timeoutMs = checkTimeout(given ?? Infinity);
    const refuse = (call) => () => Promise.reject(new TypeError(`${call} needs a record. Give bullmqProcessor a store, and list '${type}' in any \`recorded\`.`));
    const [once, transaction, completeIn] = ['once', 'transaction', 'completeIn'].map((call) => refuse(`ctx.${call}`));
    return async (job, token, signal) => {
        const checked = (offloader &&
            Array.isArray(job.data) &&
            (await followPointer(job, contractOf(), offloader))) ||
            tryCheckValue(job.data, contractOf());
        if (!checked.ok)
            throw failureOf(checked.error);
        const { value, version } = checked;
        const attempt = job.attemptsMade + 1;
        const ctx = {
            attempt,
            version,
            delivery: deliveryOf(job),
            job,
            token,
            once,
            transaction,
            completeIn,
            signal,
        };
        let timeout;
        let cancel;
        // Use BullMQ's own signal, unless BullMQ gives none or a timeout must abort the signal too.
        if (!signal || timeoutMs !== Infinity) {
            const abort = new AbortController();
            signal?.addEventListener('abort', () => abort.abort(signal.reason));
            withSignal(ctx, abort);
            const timeOut = () => {
                timeout = new TimeoutError(timeoutMs);
                abort.abort(timeout);
            };
            if (timeoutMs !== Infinity)
                cancel = systemClock.setTimer(timeoutMs, timeOut);
        }
        try {
            return await handler(value, ctx);
        }
        catch (error) {
            // Node's own calls wrap the signal's reason in an AbortError, which would hide the timeout.
            const thrown = Object(error).name === 'AbortError' ? (timeout ?? error) : error;
            throw await toBullmqError(thrown, job, token, isTerminal);
        }
        finally {
            cancel?.();
        }
    };
}
/** Returns undefined unless the job's data is a pointer to an offloaded message. */
async function followPointer(job, contract, offloader) {
    const pointer = Buffer.from(JSON.stringify(job.data));
    const address = offloader.addressIn(pointer);
    if (!address)
        return undefined;
    const body = await offloader.fetch(address, contract.maxBytes).catch((error) => {
        throw is(error, TerminalError)
            ? new UnrecoverableError(`${error.reason}: ${error.message}`)
            : error;
    });
    // BullMQ may retry the job, which then needs the object again.
    await offloader.keep(pointer, 0).catch(() => { });
    return tryDecodeForConsume(body, contract);
}
/**
 * Refuses every option that is set, because these options need a store. Ignoring an option such as
 * `key` would let the user rely on a guarantee that does not hold.
 */
function refuseWithoutRecord(options, where) {
    const [option] = Object.entries(options).find(([, value]) => value !== undefined) ?? [];
    if (option === undefined)
        return;
    throw new TypeError(`${where} has no option '${option}' for jobs without a record, which need a store.`);
}
function failureOf({ code, message, hint }) {
    return new UnrecoverableError(`${code}: ${message}${hint ? `. ${hint}` : ''}`);
}
async function toBullmqError(error, job, token, isTerminal) {
    const waitMs = waitAskedBy(error);
    if (waitMs !== undefined) {
        await job.moveToDelayed(systemClock.now() + waitMs, token ?? job.token);
        return new DelayedError();
    }
    if (is(error, RetryableError)) {
        // BullMQ reads the backoff from this object when it fails the attempt.
        if (error.delayMs !== undefined)
            job.opts.backoff = { type: 'fixed', delay: error.delayMs };
        return error;
    }
    if (!is(error, TerminalError) && !holds(isTerminal, error))
        return error;
    const { message, stack } = Object(error);
    return Object.assign(new UnrecoverableError(message), { stack, cause: error });
}
function waitAskedBy(error) {
    if (is(error, SnoozeError))
        return error.delayMs;
    if (!is(error, RateLimitedError) || error.retryAfterMs === undefined)
        return undefined;
    // A longer `Retry-After` fails the attempt, as it does with a record. It may be a timestamp.
    if (error.retryAfterMs > DEFAULT_MAX_AGE_MS)
        return undefined;
    return Math.max(error.retryAfterMs, SHORTEST_WAIT_MS);
}

/**
 * Makes a processor for BullMQ's own `Worker`, or for the `process` method of a NestJS
 * `WorkerHost`. Given a catalog, the processor checks each job against the contract for the job's
 * name, and calls that type's handler. Given a consumer, it passes every job to the consumer.
 */
// This is one signature rather than two overloads. With overloads, one missing handler would leave
// the other handlers untyped, and TypeScript would report an error for each of them.
function bullmqProcessor(first, second) {
    const hasCatalog = 'catalog' in Object(first) || 'handlers' in Object(first);
    if (hasCatalog && second !== undefined) {
        throw new TypeError('With a catalog, bullmqProcessor takes all its options in one object.');
    }
    const process = hasCatalog
        ? catalogProcessor(first)
        : consumerProcessor(first, second);
    // BullMQ gives a signal only to a function that declares three parameters.
    return async (job, token, signal) => {
        if (typeof job?.moveToDelayed !== 'function') {
            throw new TypeError("bullmqProcessor's function takes BullMQ's job, not its data.");
        }
        return await process(job, token, signal);
    };
}
function consumerProcessor(consumer, options = {}) {
    optionalObject(options, "bullmqProcessor's options", '{ returnResults: true }');
    const { returnResults, onError, ...rest } = options;
    refuseUnknown(rest, 'bullmqProcessor');
    return recordedProcessor(consumer, returnResults, onError).process;
}
function catalogProcessor(options) {
    const { catalog, types: given, handlers, recorded: chosen, returnResults, ...shared } = options;
    const routes = handlersIn({ catalog, types: given, handlers });
    const types = [...routes.keys()];
    const { store, name, timeoutMs, isTerminal, offload, ...recordOptions } = shared;
    // `store: undefined` is probably a mistake, so it must not be taken as a choice to have no store.
    const hasStore = 'store' in options;
    if (!hasStore)
        refuseWithoutRecord({ recorded: chosen, returnResults, ...recordOptions }, 'bullmqProcessor');
    const recorded = chosen ?? (hasStore ? types : []);
    checkTypes(recorded, 'recorded', types, "this queue's types");
    if (hasStore && recorded.length === 0)
        throw new TypeError('recorded must name at least one type.');
    const unrecorded = new Map();
    for (const [type, route] of routes) {
        if (recorded.includes(type))
            continue;
        const contractOf = () => catalog.contractFor(type);
        unrecorded.set(type, unrecordedProcessor(type, contractOf, { timeoutMs, isTerminal, ...route }, offloaderOf(offload)));
        routes.delete(type);
    }
    const withStore = hasStore
        ? recordedProcessor(catalogRouter(catalog, routes, shared, 'bullmqProcessor'), returnResults)
        : undefined;
    const fallback = withStore?.process ?? (() => Promise.reject(failureOf(unknownType(catalog.name, types))));
    return (job, token, signal) => {
        withStore?.noticeWorker(job);
        return (unrecorded.get(job.name) ?? fallback)(job, token, signal);
    };
}

/** Adds each message to `queue` as a job with plain data, under the queue's `defaultJobOptions`. */
function bullmqTransport(queue, options = {}) {
    if (typeof queue?.addBulk !== 'function') {
        throw new TypeError('bullmqTransport needs a BullMQ Queue as its first argument.');
    }
    optionalType(options, 'object', "bullmqTransport's options");
    const [timing, { jobName = queue.name, ...rest }] = splitTiming(options);
    refuseUnknown(rest, 'bullmqTransport');
    optionalType(jobName, 'string', 'jobName');
    const warnOfLoss = warnOfUnsupported(`The BullMQ queue "${queue.name}"`, ['groupId']);
    const watchdog = redisWatchdog(queue, timing);
    monitorLogin(queue);
    function callRedis(call) {
        return watchdog.during(unlessLoginRefused(queue, call)).catch(throwExplained);
    }
    /** Uses `add` for a single job, because the pipeline of `addBulk` would take twice as long. */
    async function addAll(jobs) {
        if (jobs.length > 1 || !queue.add)
            return queue.addBulk(jobs);
        const [{ name, data, opts }] = jobs;
        return [await queue.add(name, data, opts)];
    }
    async function add(messages, originalOptions) {
        const jobs = messages.map((message) => {
            warnOfLoss(message);
            const opts = jobOptions(message, originalOptions);
            return { name: message.type ?? jobName, data: jobData(message), opts };
        });
        // If this fails halfway, the jobs that were stored keep their ids and a retry skips them.
        return (await callRedis(() => addAll(jobs))).map(({ id }) => 
        // For a job whose parent is missing, BullMQ returns an error code as the id and does not
        // throw.
        typeof id === 'number' && id < 0
            ? new TransportError('BROKER_REJECTED', 'BullMQ refused the job: its parent is missing.', {
                blamesMessage: true,
            })
            : { messageId: id });
    }
    async function send(message) {
        const origin = originIn(message);
        return origin ? redrive(message, origin) : onlyReceipt(await add([message]));
    }
    async function redrive(message, origin) {
        const data = jobData(message);
        const job = await callRedis(() => originalOf(queue, origin));
        if (job && !message.isCorrected)
            refuseIfEdited(job, origin, data);
        if (job && (await callRedis(() => retryInFlow(queue, job, origin, data))))
            return { messageId: origin.id };
        const options = await callRedis(() => optionsOfCopy(queue, origin));
        const receipt = onlyReceipt(await add([message], options));
        // The copy is in the queue, so a failure here must not report the message as unsent.
        if (job)
            await callRedis(() => removeIfFailed(job)).catch(() => { });
        return receipt;
    }
    const sendEach = (messages) => Promise.all(messages.map((message) => send(message).catch((error) => error)));
    return {
        system: 'bullmq',
        groupOf: orderingKeyOf,
        destination: queue.name,
        limits: () => ({ maxBytes: queue.defaultJobOptions.sizeLimit, maxDelayMs: Infinity }),
        send,
        sendBatch: (messages) => messages.some(originIn) ? sendEach(messages) : sendAllThatPass(messages, add),
    };
}
function originIn({ redriveOptions }) {
    return redriveOptions?.bullmq;
}
/**
 * Parses the body strictly. A redriven body may hold anything, and `JSON.parse` would silently drop
 * a duplicate key.
 */
function jobData({ body }) {
    const decoded = tryDecodeForConsume(body, anyJson);
    if (decoded.ok)
        return decoded.value;
    const problem = `BullMQ can hold only JSON that parses without loss, and this body is refused as ${decoded.error.code}.`;
    throw new TransportError('BROKER_REJECTED', problem, {
        cause: decoded.error,
        blamesMessage: true,
    });
}
function jobOptions(message, originalOptions) {
    const { deduplicationId, delayMs, native, publishId, jobKey } = message;
    const options = { jobId: deduplicationId };
    if (delayMs)
        options.delay = Math.ceil(delayMs);
    Object.assign(options, originalOptions, native);
    const needsIdHeader = publishId !== undefined && publishId !== publishIdIn(options.jobId);
    const headers = headersOf(message, needsIdHeader);
    if (needsIdHeader || jobKey)
        headers[ADDED_AS] = options.jobId ?? '';
    if (Object.keys(headers).length === 0)
        return options;
    const metadata = JSON.stringify({ ...withoutCarried(headersIn(options)), ...headers });
    options.telemetry = { ...options.telemetry, metadata };
    return options;
}
/** BullMQ throws plain errors for bad job options, so only the text tells them from an outage. */
const BAD_OPTION = /^(Priority should|Jitter should|Custom Ids? cannot|JobId cannot|Deduplication |Debounce option|Missing key for parent)|not be used together/;
/**
 * Throws a TransportError. The client's error is not attached as `cause`, because it holds the
 * command's arguments, which include the payload.
 */
function throwExplained(error) {
    if (error instanceof TransportError)
        throw error;
    const { message } = error;
    const refusal = /^(NOAUTH|WRONGPASS|NOPERM|WRONGTYPE)\b/.exec(message)?.[0];
    if (refusal)
        throw new TransportError('BROKER_REJECTED', `Redis refused the job: ${refusal}.`, {
            blamesMessage: false,
        });
    if (/^The size of job .* exceeds the limit/.test(message)) {
        throw new TransportError('TOO_LARGE_FOR_BROKER', `${message}, which is its sizeLimit.`);
    }
    throw BAD_OPTION.test(message)
        ? new TransportError('BROKER_REJECTED', `BullMQ refused the job's options: ${message}`, {
            blamesMessage: true,
        })
        : new TransportError('BROKER_UNAVAILABLE', `Redis did not take the job: ${message}`);
}

const STALLED = 'job stalled more than allowable limit';
/**
 * A BullMQ worker that keeps each job's data as the text stored in Redis. The stock worker parses
 * the data first, which hides duplicate keys and rounds long numbers. Also, if the data is not
 * JSON, the stock worker never calls its processor, and fetches the job again forever.
 */
class TextWorker extends Worker {
    #texts = new WeakMap();
    #unparsed = new WeakSet();
    textOf(job) {
        return this.#texts.get(job);
    }
    /**
     * Rewrites data that is not JSON as a JSON string. Otherwise the job would make `getJobs` throw.
     */
    async makeReadable(job) {
        if (this.#unparsed.has(job))
            await job.updateData(this.textOf(job));
    }
    /**
     * Takes no job while paused. A poll that began before the pause would still take a job, and in
     * some releases of BullMQ many jobs.
     */
    async moveToActive(...args) {
        // BullMQ itself answers undefined when there is no job, whatever its types say.
        return this.isPaused() ? undefined : super.moveToActive(...args);
    }
    createJob(stored, jobId) {
        let job;
        try {
            job = super.createJob(stored, jobId);
        }
        catch {
            job = super.createJob({ ...stored, data: '{}' }, jobId);
            this.#unparsed.add(job);
        }
        this.#texts.set(job, stored.data);
        // Any worker on the queue may mark a job as having stalled too often. BullMQ would then fail
        // the job without calling the processor, so the store would have no record of the failure.
        if (job.deferredFailure === STALLED)
            job.deferredFailure = '';
        return job;
    }
}

/**
 * The names allowed in `settings`, which are checked because BullMQ ignores a misspelled option.
 * Options that `bullmqWorker` sets itself are not listed.
 */
const SETTINGS = new Set(`block blockingConnection drainDelay lockDuration lockRenewTime maximumRateLimitDelay
  maxStartedAttempts metrics name prefix removeOnComplete removeOnFail runRetryDelay settings
  skipLockRenewal skipStalledCheck skipVersionCheck skipWaitingForReady stalledInterval telemetry
  useWorkerThreads workerForkOptions workerThreadsOptions`.split(/\s+/));
/** How long `stop` waits for Redis once the handlers have ended. BullMQ itself would wait forever. */
const STOP_GRACE_MS = 10_000;
/** Feeds a BullMQ queue to a consumer. Resolves once Redis has answered. */
async function bullmqWorker(connection, options) {
    const { queue, settings, returnResults, ...rest } = options;
    const shared = workerSettings(rest);
    const { consumer, concurrency, rateLimit, clock, report } = shared;
    if (typeof queue !== 'string')
        throw new TypeError("bullmqWorker needs the `queue`'s name.");
    checkReturnResults(returnResults);
    checkSettings(settings);
    warnOfStartLimit(queue, settings);
    const supervisor = new Supervisor(shared);
    const { stopping } = supervisor;
    const handling = new Set();
    const worker = new TextWorker(queue, processJob, {
        // During a rate limit BullMQ sleeps this long at a time, and it cannot close during a sleep.
        maximumRateLimitDelay: 1000,
        ...settings,
        connection,
        concurrency,
        limiter: rateLimit && { max: rateLimit.max, duration: rateLimit.perMs },
        autorun: false,
        // BullMQ must never fail a job for stalling. The consumer counts the attempts that kill a
        // worker, and records a dead letter when they run out.
        maxStalledCount: 2 ** 31 - 1,
    });
    function processJob(job, token) {
        pauseUnlessReady();
        const control = new JobControl(job, token);
        let processed = () => { };
        const processing = new Promise((resolve) => {
            processed = resolve;
        }).then(() => handling.delete(processing));
        handling.add(processing);
        return supervisor
            .handle(worker.textOf(job), deliveryOf(job, control), (outcome) => {
            processed();
            pauseUnlessReady();
            return settle(control, outcome, returnResults, shared);
        })
            .finally(processed);
    }
    function pauseUnlessReady() {
        if (!consumer.isReady && !worker.isPaused())
            void runWhenReady();
    }
    async function runWhenReady() {
        try {
            await worker.pause(true);
            await consumer.ready({ signal: stopping });
            await worker.resume();
            // Some releases of BullMQ 5 ignore `resume` until their last job and their last poll have ended.
            while (worker.isPaused() && !stopping.aborted) {
                await sleep(100, { signal: stopping, clock });
                await worker.resume();
            }
            // In older releases, `resume` does not start a worker that has never run.
            if (!worker.isRunning())
                worker.run().catch(report);
        }
        catch (error) {
            if (!stopping.aborted)
                report(error);
        }
    }
    async function close() {
        const closed = controllerUnder();
        void worker
            .close()
            .catch(report)
            .finally(() => closed.abort());
        do {
            await Promise.allSettled(handling);
            await sleep(STOP_GRACE_MS, { signal: closed.signal, clock });
        } while (handling.size > 0);
        if (closed.signal.aborted)
            return;
        report(new Error(`Redis did not answer at stop. Unsettled jobs of "${queue}" will come again.`));
    }
    worker.on('error', report);
    // A failure here is harmless. It happens when `removeOnFail` has deleted the job, for example.
    worker.on('failed', (job) => job && worker.makeReadable(job).catch(() => { }));
    const watchdog = redisWatchdog(worker, shared, report);
    monitorLogin(worker);
    try {
        await watchdog.during(unlessLoginRefused(worker, () => worker.waitUntilReady()));
    }
    catch (error) {
        await closeUnconnected(worker);
        throw error;
    }
    void runWhenReady();
    return supervisor.worker(watchdog.during(once(stopping, 'abort').then(close)));
}
function checkSettings(settings) {
    const unknown = Object.entries(settings ?? {}).filter(([name]) => !SETTINGS.has(name));
    refuseUnknown(Object.fromEntries(unknown), "bullmqWorker's `settings`");
    refuseFunctions(settings, 'settings');
}

export { bullmqProcessor, bullmqTransport, bullmqWorker };
