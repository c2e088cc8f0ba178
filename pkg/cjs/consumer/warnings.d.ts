export type Warn = (code: string, text: string) => void;
/** Process warnings for what an outcome cannot tell. Each code is heard once a minute at most. */
export declare function createWarn(consumer: string): Warn;
