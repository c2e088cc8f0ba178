import { figure, html, verbatim } from './markup.js';
export function badge(tone, text) {
    return html `<span class="badge ${tone}">${text}</span>`;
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
export function stateBadge(state) {
    return badge(STATE_TONES[state] ?? 'plain', state);
}
export function notice(tone, content) {
    return html `<div class="notice ${tone}" role="${tone === 'bad' ? 'alert' : 'status'}">${content}</div>`;
}
export function card(title, content, beside) {
    return html `<section class="card"><header><h2>${title}</h2>${beside}</header>${content}</section>`;
}
export function emptyNote(content) {
    return html `<p class="empty">${content}</p>`;
}
export function button(href, label, kind = '') {
    return html `<a class="button ${kind}" href="${href}">${label}</a>`;
}
export function code(text) {
    return text === undefined ? undefined : html `<code>${text}</code>`;
}
/** A count that is worth a look unless it is zero. */
export function tally(count, href) {
    if (count === 0)
        return html `<span class="quiet">0</span>`;
    return href ? html `<a href="${href}">${figure(count)}</a>` : html `${figure(count)}`;
}
export function identifiers(values) {
    const pairs = Object.entries(values).map(([name, value]) => html `<span class="pair"><span class="quiet">${name}</span> <code>${String(value)}</code></span> `);
    return pairs.length > 0 ? pairs : undefined;
}
/** Labels and values, without those that have no value. */
export function facts(rows) {
    const given = Object.entries(rows).filter(([, value]) => value !== undefined && value !== false);
    return html `<dl class="facts">${given.map(([label, value]) => html `<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>`;
}
/** A column whose cells are all undefined is left out. */
export function table(rows, columns) {
    const filled = columns
        .map((column) => ({ ...column, cells: rows.map(column.cell) }))
        .filter(({ cells }) => cells.some((cell) => cell !== undefined));
    const head = filled.map(({ label, kind }) => html `<th scope="col" class="${kind}">${label}</th>`);
    const rowAt = (at) => filled.map(({ label, kind, needsLabel = kind === 'number', cells }) => cells[at] === undefined || cells[at] === ''
        ? html `<td class="${kind} blank"><span class="quiet">–</span></td>`
        : html `<td class="${kind}" ${needsLabel && html `data-label="${label}"`}>${cells[at]}</td>`);
    return html `<table class="stacks"><thead><tr>${head}</tr></thead><tbody>${rows.map((_, at) => html `<tr>${rowAt(at)}</tr>`)}</tbody></table>`;
}
export function hiddenFields(values) {
    return Object.entries(values).flatMap(([name, value]) => value === undefined
        ? []
        : html `<input type="hidden" name="${name}" value="${verbatim(value)}">`);
}
export function tabs(label, links) {
    return html `<nav class="tabs" aria-label="${label}">${links.map(([text, href, isCurrent]) => html `<a href="${href}" ${isCurrent && html `aria-current="true"`}>${text}</a>`)}</nav>`;
}
export function field(label, control, width = '') {
    return html `<label class="field ${width}"><span>${label}</span>${control}</label>`;
}
export function select(name, options, chosen = '') {
    return html `<select name="${name}">${options.map(([value, text]) => html `<option value="${verbatim(value)}" ${value === chosen && 'selected'}>${text}</option>`)}</select>`;
}
