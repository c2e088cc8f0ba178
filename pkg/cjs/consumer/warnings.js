"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.createWarn = createWarn;
const warning_js_1 = require("../telemetry/warning.js");
const QUIET_MS = 60_000;
/** Process warnings for what an outcome cannot tell. Each code is heard once a minute at most. */
function createWarn(consumer) {
    const quietUntil = new Map();
    return (code, text) => {
        if (performance.now() < (quietUntil.get(code) ?? 0))
            return;
        quietUntil.set(code, performance.now() + QUIET_MS);
        (0, warning_js_1.emitWarning)(code, `Consumer ${consumer}: ${text}`);
    };
}
