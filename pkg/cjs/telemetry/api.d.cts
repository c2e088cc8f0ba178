import type * as Api from '@opentelemetry/api';
/**
 * OpenTelemetry's API, or undefined where that optional peer is not installed. This file is
 * CommonJS in both builds because a `require` inside `try` is the one optional import that is
 * synchronous and that bundlers accept with or without the package.
 */
export declare const openTelemetry: typeof Api | undefined;
/** The name of our tracer and our meter. */
export declare const SCOPE = "queue-contract";
/** In seconds, as the messaging conventions advise. The SDK's own are for milliseconds. */
export declare const DURATION_BUCKETS: number[];
