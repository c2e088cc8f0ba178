import { shareAcrossCopies } from '../brand.js';
import { emitWarning } from '../warnings.js';
export function serverOf({ hostname, port, protocol }) {
    return { address: hostname, port: Number(port) || (protocol === 'https:' ? 443 : 80) };
}
const JOB_KEY_HEADER = 'queue-contract-job-key';
/** What travels beside the body. The job's key is first, for a broker that takes only so many. */
export function headersOf({ jobKey, traceContext }) {
    return { ...(jobKey && { [JOB_KEY_HEADER]: jobKey }), ...traceContext };
}
export function jobKeyIn(headers) {
    const jobKey = headers?.[JOB_KEY_HEADER];
    return typeof jobKey === 'string' ? jobKey : undefined;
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
    }
}
shareAcrossCopies(TransportError, 'TransportError');
