"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.timeline = timeline;
const wording_js_1 = require("../../store/wording.js");
const components_js_1 = require("../components.js");
const markup_js_1 = require("../markup.js");
const causes_js_1 = require("./causes.js");
/** A job that is deferred for days has thousands of events. Its first and its last tell the story. */
const SHOWN_AT_EACH_END = 50;
/** `ownLetter` is the dead letter whose page this is, and so needs no link. */
function timeline(events, ownLetter) {
    if (events.length === 0)
        return (0, components_js_1.emptyNote)('Nothing is on record.');
    const omitted = Math.max(0, events.length - 2 * SHOWN_AT_EACH_END);
    return [
        (0, components_js_1.table)(events.toSpliced(SHOWN_AT_EACH_END, omitted), [
            { label: 'Time', kind: 'short', cell: ({ at }) => (0, markup_js_1.time)(at) },
            { label: 'Event', kind: 'short', cell: ({ event }) => (0, components_js_1.stateBadge)(event) },
            { label: 'Attempt', kind: 'short', needsLabel: true, cell: ({ attempt }) => attempt },
            { label: 'Details', cell: (event) => detailsOf(event, ownLetter) },
            { label: 'Message id', needsLabel: true, cell: ({ messageId }) => (0, components_js_1.code)(messageId) },
        ]),
        omitted > 0 &&
            (0, components_js_1.emptyNote)(`After the first ${SHOWN_AT_EACH_END} events, ${(0, markup_js_1.figure)(omitted)} are not shown. The history command prints them all.`),
    ];
}
function detailsOf(event, ownLetter) {
    const { reason, paths, delayMs, step, deadLetterId, actor } = event;
    const parts = [
        reason,
        (0, components_js_1.code)(paths?.length ? paths.map(wording_js_1.pathText).join(' ') : (0, wording_js_1.errorText)(event.error)),
        delayMs !== undefined && delayMs > 0 && `next in ${(0, markup_js_1.duration)(delayMs)}`,
        step && (0, markup_js_1.html) `step ${(0, components_js_1.code)(step)} as ${event.resolvedAs}`,
        deadLetterId && deadLetterId !== ownLetter && (0, causes_js_1.letterLink)(deadLetterId),
        actor && (0, markup_js_1.html) `by <b><bdi>${actor}</bdi></b>`,
    ].filter(Boolean);
    return parts.length > 0 ? parts.map((part) => (0, markup_js_1.html) `<span class="pair">${part}</span> `) : '';
}
