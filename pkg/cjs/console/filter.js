"use strict";
// A dead letter filter in a page's address.
Object.defineProperty(exports, "__esModule", { value: true });
exports.SPANS = void 0;
exports.filterParameters = filterParameters;
exports.filterOf = filterOf;
exports.spanOf = spanOf;
exports.narrowedTo = narrowedTo;
exports.describeFilter = describeFilter;
const dead_letter_filter_js_1 = require("../store/dead-letter-filter.js");
const stored_js_1 = require("../store/stored.js");
const wording_js_1 = require("../store/wording.js");
const markup_js_1 = require("./markup.js");
const refusal_js_1 = require("./refusal.js");
const visit_js_1 = require("./visit.js");
const HOUR_MS = 3_600_000;
exports.SPANS = new Map([
    ['1h', { label: 'hour', ms: HOUR_MS }],
    ['24h', { label: '24 hours', ms: 24 * HOUR_MS }],
    ['7d', { label: '7 days', ms: 168 * HOUR_MS }],
]);
const LABELS = {
    id: 'id',
    consumer: 'consumer',
    type: 'type',
    reason: 'reason',
    path: 'field',
    version: 'version',
    errorName: 'error',
    errorCode: 'code',
    httpStatus: 'HTTP status',
    without: 'no',
    subject: 'subject',
    within: 'in the last',
};
/** The filter form sends these even when they are empty, which then means any. */
const FORM_FIELDS = ['consumer', 'reason', 'subject', 'within'];
function filterParameters(query) {
    const isGiven = ([name, value]) => Object.hasOwn(LABELS, name) && !(value === '' && FORM_FIELDS.includes(name));
    return Object.fromEntries(Object.entries(query).filter(isGiven));
}
function filterOf(parameters) {
    const { id, version, httpStatus, without, within, ...words } = parameters;
    const filter = (0, stored_js_1.compact)({
        ...words,
        ids: id === undefined ? undefined : [id],
        version: version === undefined ? undefined : Number(version),
        httpStatus: httpStatus === undefined ? undefined : Number((0, visit_js_1.digits)(httpStatus, 'A status')),
        without: without?.split(','),
        since: within === undefined ? undefined : new Date(Date.now() - spanOf(within).ms),
    });
    (0, refusal_js_1.checked)(() => (0, dead_letter_filter_js_1.selectionOf)(filter));
    return filter;
}
function spanOf(name) {
    const span = exports.SPANS.get(name);
    if (span)
        return span;
    throw new refusal_js_1.Refusal(400, `A span of time is one of ${[...exports.SPANS.keys()].join(', ')}.`);
}
/** Narrows `parameters` to one group of a summary. */
function narrowedTo(group, parameters = {}) {
    const { consumer, type, reason, path, errorName, errorCode } = group;
    return {
        ...parameters,
        ...{ consumer, type, reason, path, errorName, errorCode },
        version: group.version?.toString(),
        httpStatus: group.httpStatus?.toString(),
        without: group.without?.join() || undefined,
    };
}
/** Each member in words, by its name. */
function describeFilter(parameters) {
    return Object.entries(parameters).map(([name, value]) => {
        const label = (0, markup_js_1.html) `<span class="quiet">${LABELS[name]}</span>`;
        if (name === 'within')
            return [name, (0, markup_js_1.html) `${label} ${spanOf(value).label}`];
        if (name !== 'without') {
            return [name, (0, markup_js_1.html) `${label} <bdi>${name === 'path' ? (0, wording_js_1.pathText)(value) : value}</bdi>`];
        }
        const lacking = value.split(',').map((member) => LABELS[member]);
        return [name, (0, markup_js_1.html) `${label} ${lacking.join(', ')}`];
    });
}
