import { openTelemetry } from './api.cjs';
/** The active trace as propagation headers, such as `traceparent`. Empty when nothing is traced. */
export function currentTraceContext() {
    const headers = {};
    openTelemetry?.propagation.inject(openTelemetry.context.active(), headers);
    return headers;
}
