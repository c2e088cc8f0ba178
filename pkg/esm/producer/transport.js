import { shareAcrossCopies } from '../boundary/brand.js';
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
