"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.openTelemetry = void 0;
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
