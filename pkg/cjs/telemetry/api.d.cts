import type * as Api from '@opentelemetry/api';
/**
 * OpenTelemetry's API, or undefined where that optional peer is not installed. This file is
 * CommonJS in both builds because a `require` inside `try` is the one optional import that is
 * synchronous and that bundlers accept with or without the package.
 */
export declare const openTelemetry: typeof Api | undefined;
