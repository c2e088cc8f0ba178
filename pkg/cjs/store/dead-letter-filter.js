"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.selectionOf = selectionOf;
exports.checkId = checkId;
const options_js_1 = require("../options.js");
const keys_js_1 = require("./keys.js");
function selectionOf(filter) {
    if (typeof filter !== 'object' || filter === null || Array.isArray(filter)) {
        throw new TypeError("A filter is an object, such as { ids: ['42'] } or { reason: 'KEY_CONFLICT' }.");
    }
    const { ids, consumer, reason, path, version, subject, since, until, ...rest } = filter;
    (0, options_js_1.refuseUnknown)(rest, 'A dead letter filter');
    // A database would read null as no filter at all.
    const [empty] = Object.entries(filter).find(([, value]) => value === null) ?? [];
    if (empty)
        throw new TypeError(`${empty} must not be null.`);
    for (const [name, text] of Object.entries({ consumer, reason, path })) {
        (0, options_js_1.warnOfType)(text, 'string', name);
    }
    if (ids !== undefined && !Array.isArray(ids))
        throw new TypeError('ids must be an array.');
    if (version !== undefined && !Number.isSafeInteger(version)) {
        throw new TypeError('version must be a whole number.');
    }
    for (const date of [since, until]) {
        if (date !== undefined && !Number.isFinite(date.getTime?.())) {
            throw new TypeError('since and until must be valid Dates.');
        }
    }
    return {
        ids: ids?.map(checkId),
        consumer,
        reason,
        path,
        version,
        subjectHash: subject === undefined ? undefined : (0, keys_js_1.checkedSubjectHash)(subject),
        since: since?.getTime(),
        until: until?.getTime(),
    };
}
function checkId(id) {
    if (/^\d{1,18}$/.test(id))
        return String(id);
    throw new TypeError("A dead letter's id is made of digits, such as '42'.");
}
