"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.causeTable = causeTable;
exports.letterLink = letterLink;
exports.letterTable = letterTable;
const wording_js_1 = require("../../store/wording.js");
const components_js_1 = require("../components.js");
const filter_js_1 = require("../filter.js");
const markup_js_1 = require("../markup.js");
/** The field at fault says more than the class of a refusal's error, which is always the same. */
function detailOf(path, error) {
    return (0, components_js_1.code)(path === undefined ? (0, wording_js_1.errorText)(error) : (0, wording_js_1.pathText)(path));
}
function causeTable(groups, within) {
    const link = ({ filter, reason }) => (0, markup_js_1.html) `<a href="${(0, markup_js_1.address)('dead-letters', (0, filter_js_1.narrowedTo)(filter, within))}">${reason}</a>`;
    return (0, components_js_1.table)(groups, [
        { label: 'Reason', cell: link },
        { label: 'Error or field', cell: ({ path, error }) => detailOf(path, error) },
        { label: 'Consumer', cell: (group) => group.consumer },
        { label: 'Type', cell: (group) => group.type },
        { label: 'Version', kind: 'number', cell: (group) => group.version },
        { label: 'Count', kind: 'number', cell: (group) => (0, markup_js_1.html) `<b>${(0, markup_js_1.figure)(group.count)}</b>` },
        { label: 'First', kind: 'number', cell: (group) => (0, markup_js_1.age)(group.oldestAt) },
        { label: 'Latest', kind: 'number', cell: (group) => (0, markup_js_1.age)(group.newestAt) },
    ]);
}
function letterLink(id) {
    return (0, markup_js_1.html) `<a href="${(0, markup_js_1.address)('dead-letter', { id })}">#${id}</a>`;
}
/** With `isOneCause`, what all have in common is left out. */
function letterTable(letters, isOneCause = false) {
    const areAllOpen = letters.every(({ state }) => state === 'open');
    const unlessShared = (cell) => isOneCause ? () => undefined : cell;
    return (0, components_js_1.table)(letters, [
        { label: 'Id', kind: 'short', cell: ({ id }) => letterLink(id) },
        { label: 'Job', cell: (letter) => (0, components_js_1.identifiers)(letter.identifiers) },
        { label: 'Reason', kind: 'short', cell: unlessShared((letter) => letter.reason) },
        {
            label: 'Error or field',
            cell: unlessShared(({ issues, error }) => detailOf(issues[0]?.path, error)),
        },
        { label: 'Consumer', kind: 'short', cell: unlessShared((letter) => letter.consumer) },
        { label: 'State', kind: 'short', cell: (letter) => stateOf(letter, areAllOpen) },
        { label: 'Last seen', kind: 'number', cell: (letter) => (0, markup_js_1.age)(letter.lastSeenAt) },
    ]);
}
function stateOf({ state, uncertainSteps }, areAllOpen) {
    if (state === 'open' && uncertainSteps.length > 0)
        return (0, components_js_1.badge)('warn', 'uncertain');
    return areAllOpen ? undefined : (0, components_js_1.stateBadge)(state);
}
