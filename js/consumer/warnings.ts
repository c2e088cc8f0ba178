import { emitWarning } from '../warnings.js';

export type Warn = (code: string, text: string) => void;

const QUIET_MS = 60_000;

/** Process warnings for what an outcome cannot tell. Each code is heard once a minute at most. */
export function createWarn(consumer: string): Warn {
  const quietUntil = new Map<string, number>();
  return (code, text) => {
    if (performance.now() < (quietUntil.get(code) ?? 0)) return;
    quietUntil.set(code, performance.now() + QUIET_MS);
    emitWarning(code, `Consumer ${consumer}: ${text}`);
  };
}
