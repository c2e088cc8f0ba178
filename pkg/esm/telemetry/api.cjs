"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.DURATION_BUCKETS = exports.SCOPE = exports.openTelemetry = void 0;
/**
 * OpenTelemetry's API, or undefined where that optional peer is not installed. This file is
 * CommonJS in both builds because a `require` inside `try` is the one optional import that is
 * synchronous and that bundlers accept with or without the package.
 */
exports.openTelemetry = (() => {
    try {
        return require('@opentelemetry/api');
    }
    catch {
        return undefined;
    }
})();
/** The name of our tracer and our meter. */
exports.SCOPE = 'queue-contract';
/** In seconds, as the messaging conventions advise. The SDK's own are for milliseconds. */
exports.DURATION_BUCKETS = [
    0.005, 0.01, 0.025, 0.05, 0.075, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10,
];
