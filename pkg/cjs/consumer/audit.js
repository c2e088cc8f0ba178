"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.summarize = summarize;
exports.explain = explain;
const errors_js_1 = require("./errors.js");
/** Takes anything that can be thrown, a revoked proxy included. */
function summarize(thrown) {
    try {
        if (typeof thrown !== 'object' || thrown === null)
            return { name: typeof thrown };
        const { name, code } = thrown;
        const names = thrown instanceof Error && name !== 'Error' ? [name] : [];
        const text = typeof code === 'number' ? String(code) : code;
        return {
            name: [...names, thrown.constructor?.name].find(errors_js_1.isCode) ?? 'Object',
            ...((0, errors_js_1.isCode)(text) && { code: text }),
        };
    }
    catch {
        return { name: 'Object' };
    }
}
/** An error's message and those of its first causes, for a dead letter and nowhere else. */
function explain(thrown) {
    const messages = [];
    try {
        for (let link = thrown; link !== undefined && messages.length < 4;) {
            const { message, cause } = Object(link);
            messages.push(String(message ?? link).slice(0, 1000));
            link = cause;
        }
    }
    catch {
        messages.push('(unreadable)');
    }
    return messages.join(' Caused by: ');
}
