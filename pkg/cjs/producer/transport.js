"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.TransportError = void 0;
const brand_js_1 = require("../boundary/brand.js");
/** A valid message that the broker did not confirm. */
class TransportError extends Error {
    constructor(code, message, options = {}) {
        super(message, options);
        this.name = 'TransportError';
        this.code = code;
        this.retryable = code === 'BROKER_UNAVAILABLE' || code === 'BROKER_RATE_LIMITED';
        this.retryAfterMs = options.retryAfterMs;
        this.status = options.status;
    }
}
exports.TransportError = TransportError;
(0, brand_js_1.shareAcrossCopies)(TransportError, 'TransportError');
