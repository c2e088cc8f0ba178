"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.badge = badge;
exports.stateBadge = stateBadge;
exports.notice = notice;
exports.card = card;
exports.emptyNote = emptyNote;
exports.button = button;
exports.code = code;
exports.tally = tally;
exports.identifiers = identifiers;
exports.facts = facts;
exports.table = table;
exports.hiddenFields = hiddenFields;
exports.tabs = tabs;
exports.field = field;
exports.select = select;
const markup_js_1 = require("./markup.js");
function badge(tone, text) {
    return (0, markup_js_1.html) `<span class="badge ${tone}">${text}</span>`;
}
const STATE_TONES = {
    completed: 'good',
    done: 'good',
    redriven: 'good',
    retry: 'warn',
    waiting: 'warn',
    uncertain: 'warn',
    'dead-lettered': 'bad',
    open: 'bad',
};
/** For the state of a job, a step or a dead letter, and for an event. */
function stateBadge(state) {
    return badge(STATE_TONES[state] ?? 'plain', state);
}
function notice(tone, content) {
    return (0, markup_js_1.html) `<div class="notice ${tone}" role="${tone === 'bad' ? 'alert' : 'status'}">${content}</div>`;
}
function card(title, content, beside) {
    return (0, markup_js_1.html) `<section class="card"><header><h2>${title}</h2>${beside}</header>${content}</section>`;
}
function emptyNote(content) {
    return (0, markup_js_1.html) `<p class="empty">${content}</p>`;
}
function button(href, label, kind = '') {
    return (0, markup_js_1.html) `<a class="button ${kind}" href="${href}">${label}</a>`;
}
function code(text) {
    return text === undefined ? undefined : (0, markup_js_1.html) `<code>${text}</code>`;
}
/** A count that is worth a look unless it is zero. */
function tally(count, href) {
    if (count === 0)
        return (0, markup_js_1.html) `<span class="quiet">0</span>`;
    return href ? (0, markup_js_1.html) `<a href="${href}">${(0, markup_js_1.figure)(count)}</a>` : (0, markup_js_1.html) `${(0, markup_js_1.figure)(count)}`;
}
function identifiers(values) {
    const pairs = Object.entries(values).map(([name, value]) => (0, markup_js_1.html) `<span class="pair"><span class="quiet">${name}</span> <code>${String(value)}</code></span> `);
    return pairs.length > 0 ? pairs : undefined;
}
/** Labels and values, without those that have no value. */
function facts(rows) {
    const given = Object.entries(rows).filter(([, value]) => value !== undefined && value !== false);
    return (0, markup_js_1.html) `<dl class="facts">${given.map(([label, value]) => (0, markup_js_1.html) `<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>`;
}
/** A column whose cells are all undefined is left out. */
function table(rows, columns) {
    const filled = columns
        .map((column) => ({ ...column, cells: rows.map(column.cell) }))
        .filter(({ cells }) => cells.some((cell) => cell !== undefined));
    const head = filled.map(({ label, kind }) => (0, markup_js_1.html) `<th scope="col" class="${kind}">${label}</th>`);
    const rowAt = (at) => filled.map(({ label, kind, needsLabel = kind === 'number', cells }) => cells[at] === undefined || cells[at] === ''
        ? (0, markup_js_1.html) `<td class="${kind} blank"><span class="quiet">–</span></td>`
        : (0, markup_js_1.html) `<td class="${kind}" ${needsLabel && (0, markup_js_1.html) `data-label="${label}"`}>${cells[at]}</td>`);
    return (0, markup_js_1.html) `<table class="stacks"><thead><tr>${head}</tr></thead><tbody>${rows.map((_, at) => (0, markup_js_1.html) `<tr>${rowAt(at)}</tr>`)}</tbody></table>`;
}
function hiddenFields(values) {
    return Object.entries(values).flatMap(([name, value]) => value === undefined
        ? []
        : (0, markup_js_1.html) `<input type="hidden" name="${name}" value="${(0, markup_js_1.verbatim)(value)}">`);
}
function tabs(label, links) {
    return (0, markup_js_1.html) `<nav class="tabs" aria-label="${label}">${links.map(([text, href, isCurrent]) => (0, markup_js_1.html) `<a href="${href}" ${isCurrent && (0, markup_js_1.html) `aria-current="true"`}>${text}</a>`)}</nav>`;
}
function field(label, control, width = '') {
    return (0, markup_js_1.html) `<label class="field ${width}"><span>${label}</span>${control}</label>`;
}
function select(name, options, chosen = '') {
    return (0, markup_js_1.html) `<select name="${name}">${options.map(([value, text]) => (0, markup_js_1.html) `<option value="${(0, markup_js_1.verbatim)(value)}" ${value === chosen && 'selected'}>${text}</option>`)}</select>`;
}
