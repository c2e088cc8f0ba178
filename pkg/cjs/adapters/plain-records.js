"use strict";
// For the stores that hold their records as plain objects.
Object.defineProperty(exports, "__esModule", { value: true });
exports.hex = void 0;
exports.compact = compact;
const hex = (hash) => hash.toString('hex');
exports.hex = hex;
/** A copy, without the members that say nothing. */
function compact(record) {
    return Object.fromEntries(Object.entries(record).filter(([, value]) => value !== undefined));
}
