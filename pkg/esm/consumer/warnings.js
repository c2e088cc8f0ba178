import { emitWarning } from '../telemetry/warning.js';
const QUIET_MS = 60_000;
/** Process warnings for what an outcome cannot tell. Each code is heard once a minute at most. */
export function createWarn(consumer) {
    const quietUntil = new Map();
    return (code, text) => {
        if (performance.now() < (quietUntil.get(code) ?? 0))
            return;
        quietUntil.set(code, performance.now() + QUIET_MS);
        emitWarning(code, `Consumer ${consumer}: ${text}`);
    };
}
