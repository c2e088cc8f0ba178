// What a throw means for its job, and what may be said about it.
import { backoffMs } from '../backoff.js';
import { is, isCode, LeaseLostError, RateLimitedError, RetryableError, StoreError, TerminalError, } from '../errors.js';
/** A rate limit spends no attempt, so `Retry-After: 0` must not make a busy loop of it. */
const SHORTEST_WAIT_MS = 1_000;
/** PostgreSQL's serialization failure, and Prisma's code for it. */
const LOST_A_RACE = ['40001', 'P2034'];
const FIRST_WAIT_AFTER_RACE_MS = 100;
export function respondTo(error, { attempt, deferrals, ageMs }, { retry, clock, isTerminal }, hasTransacted) {
    const exhausted = { action: 'dead-letter', reason: 'RETRIES_EXHAUSTED' };
    const backoff = (failures) => backoffMs(failures, retry, clock.random);
    const isTooOld = ageMs >= retry.maxAgeMs;
    // The job itself may be the cause, as when the server ends its transaction for idling.
    if (is(error, StoreError)) {
        return isTooOld ? exhausted : { action: 'store-down', delayMs: backoff(attempt + deferrals) };
    }
    if (is(error, LeaseLostError))
        return { action: 'lease-lost' };
    if (is(error, TerminalError))
        return { action: 'dead-letter', reason: error.reason };
    if (is(error, RateLimitedError)) {
        const shortest = Math.min(retry.baseMs, SHORTEST_WAIT_MS);
        const delayMs = Math.max(error.retryAfterMs ?? backoff(attempt + deferrals), shortest);
        if (ageMs + delayMs <= retry.maxAgeMs)
            return { action: 'wait', delayMs };
        return { ...exhausted, pauseMs: Math.min(delayMs, retry.maxMs, retry.maxAgeMs) };
    }
    // The store's own writes may be what the transaction has lost its race to.
    if (hasTransacted &&
        !isTooOld &&
        alongCauses(error, codeOf).some((code) => LOST_A_RACE.includes(code))) {
        const policy = { baseMs: Math.min(retry.baseMs, FIRST_WAIT_AFTER_RACE_MS), maxMs: retry.maxMs };
        return { action: 'run-again', delayMs: backoffMs(deferrals + 1, policy, clock.random) };
    }
    if (!is(error, RetryableError) && (holds(isUnrecoverable, error) || holds(isTerminal, error))) {
        return { action: 'dead-letter', reason: 'TERMINAL_ERROR' };
    }
    if (attempt >= retry.maxAttempts || isTooOld)
        return exhausted;
    const delayMs = Math.min(backoff(attempt), Math.ceil(retry.maxAgeMs - ageMs));
    return { action: 'retry', delayMs };
}
/** A test that throws, or returns a promise, has not said yes. */
export function holds(test, error) {
    try {
        const answer = test?.(error);
        if (!(answer instanceof Promise))
            return Boolean(answer);
        answer.catch(() => { });
        return false;
    }
    catch {
        return false;
    }
}
/** BullMQ's way to fail a job for good. It too goes by the name, or by the class. */
function isUnrecoverable(error) {
    if (Object(error).name === 'UnrecoverableError')
        return true;
    let type = Object(error).constructor;
    while (type && type.name !== 'UnrecoverableError')
        type = Object.getPrototypeOf(type);
    return Boolean(type);
}
/** Takes anything that can be thrown, a revoked proxy included. */
export function summarize(thrown) {
    try {
        if (typeof thrown !== 'object' || thrown === null)
            return { name: typeof thrown };
        const { name } = thrown;
        const names = thrown instanceof Error && name !== 'Error' ? [name] : [];
        const [code] = alongCauses(thrown, codeOf);
        const [httpStatus] = alongCauses(thrown, httpStatusOf);
        return {
            name: [...names, thrown.constructor?.name].find(isCode) ?? 'Object',
            ...(code && { code }),
            ...(httpStatus && { httpStatus }),
        };
    }
    catch {
        return { name: 'Object' };
    }
}
/** An error's message and those of its first causes, for a dead letter and nowhere else. */
export function explain(thrown) {
    const messageOf = (link) => String(Object(link).message ?? link).slice(0, 1000);
    return alongCauses(thrown, messageOf, '(unreadable)').join(' Caused by: ');
}
/** Likewise their stacks, which begin with the messages. */
export function stackOf(thrown) {
    const stacks = alongCauses(thrown, (link) => {
        const { stack } = Object(link);
        if (typeof stack !== 'string')
            return undefined;
        // The frames come last, and a message may be as long as a provider's whole answer.
        return stack.length > 4000 ? `${stack.slice(0, 1000)} [...] ${stack.slice(-3000)}` : stack;
    });
    return stacks.join('\nCaused by: ') || undefined;
}
const MOST_CAUSES = 4;
/** What `read` finds in an error and its first causes. Any getter of theirs may throw. */
function alongCauses(thrown, read, unreadable) {
    const found = [];
    try {
        for (let link = thrown; link !== undefined && found.length < MOST_CAUSES;) {
            found.push(read(link));
            link = Object(link).cause;
        }
    }
    catch {
        found.push(unreadable);
    }
    return found.filter((value) => value !== undefined);
}
function codeOf(error) {
    const { code } = Object(error);
    return [typeof code === 'number' ? String(code) : code].find(isCode);
}
/** Where fetch, Node's http, axios, got and the AWS SDK put it. A process's exit status is below 300. */
function httpStatusOf(error) {
    const { status, statusCode, response, $metadata } = Object(error);
    const ofResponse = [response?.status, response?.statusCode, $metadata?.httpStatusCode];
    return [status, statusCode, ...ofResponse].find((value) => Number.isInteger(value) && value >= 300 && value < 600);
}
