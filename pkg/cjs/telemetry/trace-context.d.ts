/** The active trace as propagation headers, such as `traceparent`. Empty when nothing is traced. */
export declare function currentTraceContext(): Record<string, string>;
