"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.currentTraceContext = currentTraceContext;
const api_cjs_1 = require("./api.cjs");
/** The active trace as propagation headers, such as `traceparent`. Empty when nothing is traced. */
function currentTraceContext() {
    const headers = {};
    api_cjs_1.openTelemetry?.propagation.inject(api_cjs_1.openTelemetry.context.active(), headers);
    return headers;
}
