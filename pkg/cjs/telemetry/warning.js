"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.emitWarning = emitWarning;
/** A process warning. Users listen for these by their type and `code`. */
function emitWarning(code, text) {
    process.emitWarning(text, { type: 'QueueContractWarning', code });
}
