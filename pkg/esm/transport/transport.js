import { shareAcrossCopies } from '../brand.js';
import { emitWarning } from '../warnings.js';
export function serverOf({ hostname, port, protocol }) {
    return { address: hostname, port: Number(port) || (protocol === 'https:' ? 443 : 80) };
}
const JOB_KEY_HEADER = 'queue-contract-job-key';
const PUBLISHED_AT_HEADER = 'queue-contract-published-at';
/** What travels beside the body. Our own come first, for a broker that takes only so many. */
export function headersOf({ jobKey, publishedAt, traceContext, }) {
    return {
        ...(jobKey && { [JOB_KEY_HEADER]: jobKey }),
        ...(publishedAt !== undefined && { [PUBLISHED_AT_HEADER]: String(publishedAt) }),
        ...traceContext,
    };
}
/** What `headersOf` has sent along, as members of a delivery. */
export function carriedIn(headers) {
    const jobKey = headers?.[JOB_KEY_HEADER];
    return {
        jobKey: typeof jobKey === 'string' ? jobKey : undefined,
        publishedAt: Number(headers?.[PUBLISHED_AT_HEADER]) || undefined,
    };
}
/** Returns a check of each message, which warns once of each member that `broker` has no use for. */
export function warnOfUnsupported(broker, members) {
    const unsaid = new Set(members);
    return (message) => {
        for (const member of unsaid) {
            if (!message[member] || (member === 'groupId' && message.hasDefaultGroup))
                continue;
            unsaid.delete(member);
            emitWarning('UNSUPPORTED_OPTION', `${broker} has no use for ${member}, and ignores it.`);
        }
    };
}
/** A valid message that the broker did not confirm. */
export class TransportError extends Error {
    constructor(code, message, options = {}) {
        super(message, options);
        this.name = 'TransportError';
        this.code = code;
        this.retryable = code === 'BROKER_UNAVAILABLE' || code === 'BROKER_RATE_LIMITED';
        this.retryAfterMs = options.retryAfterMs;
        this.status = options.status;
        const isOverLimit = code === 'TOO_LARGE_FOR_BROKER' || code === 'DELAY_TOO_LONG';
        this.blamesMessage = isOverLimit || options.blamesMessage;
    }
}
shareAcrossCopies(TransportError, 'TransportError');
