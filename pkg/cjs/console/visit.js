"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.demand = demand;
exports.digits = digits;
const refusal_js_1 = require("./refusal.js");
const RIGHTS = { read: 'open this console', readBodies: 'read bodies', act: 'change anything' };
function demand(operator, ...rights) {
    const lacking = rights.find((right) => !operator[right]);
    if (lacking)
        throw new refusal_js_1.Refusal(403, `${operator.name} may not ${RIGHTS[lacking]}.`);
}
/** An id, a count or a version from an address or a form. */
function digits(text, what) {
    if (/^\d{1,15}$/.test(text ?? ''))
        return text;
    throw new refusal_js_1.Refusal(400, `${what} must be a whole number.`);
}
