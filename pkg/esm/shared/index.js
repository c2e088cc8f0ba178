import { Hono } from 'hono';
import { withDeadline, printable, is, StoreError } from './basics.js';
import { emitWarning, refuseUnknown, checkName, optionalObject, bindingOf, checkCatalog, checkEnvelope, unwrapEnvelope, tryDecodeForConsume, issueDetails, InvalidMessageError, anyJson, wholeNumber } from './boundary.js';
import { html as html$1, raw } from 'hono/html';
import { distance, utc, compact as compact$1, selectionOf, pathText, errorText, duration, verdictOf, explanationOf, messageBehind, offloaderOfConsumer, totalOf as totalOf$1, CorrectionError, notSearchedText, notDeletedText, JOBS_SEARCHED, activityText, causeOfWaiting } from './store.js';
import { isUtf8 } from 'node:buffer';
import { createHash, randomUUID, randomBytes } from 'node:crypto';
import { getRequestListener } from '@hono/node-server';
import { inspect } from 'node:util';
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { setTimeout } from 'node:timers/promises';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { isIP } from 'node:net';
import { timingSafeEqual } from 'hono/utils/buffer';
import { serialize, parse } from 'hono/utils/cookie';
import { userName } from './user-name.js';

// Confirmed actions, which run as background tasks so that no page has to wait for a long action.
/** A request waits this long for its action. Most actions end by then, and need no progress page. */
const SHORT_WAIT_MS = 1000;
class Tasks {
    #byId = new Map();
    /** The id comes from the confirmation's form, so a form that is sent twice acts once. */
    async start(id, { run, ...plan }) {
        if (!this.#byId.has(id)) {
            const task = {
                ...plan,
                id,
                startedAt: new Date(),
                stop: new AbortController(),
                done: 0,
            };
            this.#byId.set(id, { task, ended: this.#carryOut(task, run) });
        }
        await this.#waitBriefly(id);
    }
    async stop(id) {
        this.find(id)?.stop.abort();
        await this.#waitBriefly(id);
    }
    find(id) {
        return this.#byId.get(id)?.task;
    }
    running() {
        return this.#all().filter(({ end }) => !end);
    }
    async close() {
        for (const task of this.running())
            task.stop.abort();
        await Promise.all(Array.from(this.#byId.values(), ({ ended }) => ended));
    }
    #all() {
        return Array.from(this.#byId.values(), ({ task }) => task);
    }
    async #waitBriefly(id) {
        await withDeadline(this.#byId.get(id)?.ended, SHORT_WAIT_MS, () => undefined).catch(() => { });
    }
    async #carryOut(task, run) {
        try {
            task.end = { report: await run(task) };
        }
        catch (error) {
            task.end = { failure: String(Object(error).message ?? error) };
        }
        const ended = this.#all().filter((other) => other.end && other !== task);
        for (const { id } of ended.slice(0, -50))
            this.#byId.delete(id);
    }
}

// How the store's text, numbers and times become HTML.
/**
 * A template tag that escapes its values, and spells out the characters that could hide or reorder
 * text.
 */
function html(strings, ...values) {
    return html$1(strings, ...values.map(spelledOut));
}
function spelledOut(value) {
    if (Array.isArray(value))
        return value.map(spelledOut);
    return typeof value === 'string' ? printable(value) : value;
}
/**
 * Escapes HTML and changes nothing else. It is for a form's value, which must be posted back
 * unchanged.
 */
function verbatim(text) {
    return html$1 `${text}`;
}
/** Text that keeps its line breaks and tabs. */
function multiline(text) {
    return verbatim(text.replaceAll('\r\n', '\n').replace(/[^\t\n]+/g, printable));
}
/**
 * A relative link to a page. All pages share one path and differ only in the query. So the console
 * need not know where it is mounted, or how a proxy has rewritten its path.
 */
function address(page, parameters = {}) {
    const given = Object.entries({ page, ...parameters }).filter(([, value]) => value !== undefined);
    return `?${new URLSearchParams(given)}`;
}
const figure = new Intl.NumberFormat('en-US').format;
function counted(count, noun) {
    return `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;
}
function time(date) {
    return html `<time datetime="${date.toISOString()}">${utc(date)}</time>`;
}
function timeAndAge(date) {
    return html `${time(date)} <span class="pair quiet">(${distance(date, Date.now())})</span>`;
}
/** For a table cell: how long ago a time was, with the exact time beneath. */
function age(date) {
    return html `<span class="age">${distance(date, Date.now())} <small class="quiet">${time(date)}</small></span>`;
}

function badge(tone, text) {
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
/** A badge for the state of a job, a step or a dead letter, or for an event. */
function stateBadge(state) {
    return badge(STATE_TONES[state] ?? 'plain', state);
}
function notice(tone, content) {
    return html `<div class="notice ${tone}" role="${tone === 'bad' ? 'alert' : 'status'}">${content}</div>`;
}
function card(title, content, beside) {
    return html `<section class="card"><header><h2>${title}</h2>${beside}</header>${content}</section>`;
}
function emptyNote(content) {
    return html `<p class="empty">${content}</p>`;
}
function button(href, label, kind = '') {
    return html `<a class="button ${kind}" href="${href}">${label}</a>`;
}
function code(text) {
    return text === undefined ? undefined : html `<code>${text}</code>`;
}
/** A count, which is muted if it is zero, and otherwise links to `href` if that is given. */
function tally(count, href) {
    if (count === 0)
        return html `<span class="quiet">0</span>`;
    return href ? html `<a href="${href}">${figure(count)}</a>` : html `${figure(count)}`;
}
function identifiers(values) {
    const pairs = Object.entries(values).map(([name, value]) => html `<span class="pair"><span class="quiet">${name}</span> <code>${String(value)}</code></span> `);
    return pairs.length > 0 ? pairs : undefined;
}
/** A list of labels and values. A label without a value is left out. */
function facts(rows) {
    const given = Object.entries(rows).filter(([, value]) => value !== undefined && value !== false);
    return html `<dl class="facts">${given.map(([label, value]) => html `<div><dt>${label}</dt><dd>${value}</dd></div>`)}</dl>`;
}
/** A column whose cells are all undefined is left out. */
function table(rows, columns) {
    const filled = columns
        .map((column) => ({ ...column, cells: rows.map(column.cell) }))
        .filter(({ cells }) => cells.some((cell) => cell !== undefined));
    const head = filled.map(({ label, kind }) => html `<th scope="col" class="${kind}">${label}</th>`);
    const rowAt = (at) => filled.map(({ label, kind, needsLabel = kind === 'number', cells }) => cells[at] === undefined || cells[at] === ''
        ? html `<td class="${kind} blank"><span class="quiet">–</span></td>`
        : html `<td class="${kind}" ${needsLabel && html `data-label="${label}"`}>${cells[at]}</td>`);
    return html `<table><thead><tr>${head}</tr></thead><tbody>${rows.map((_, at) => html `<tr>${rowAt(at)}</tr>`)}</tbody></table>`;
}
function hiddenFields(values) {
    return Object.entries(values).flatMap(([name, value]) => value === undefined
        ? []
        : html `<input type="hidden" name="${name}" value="${verbatim(value)}">`);
}
function tabs(label, links) {
    return html `<nav class="tabs" aria-label="${label}">${links.map(([text, href, isCurrent]) => html `<a href="${href}" ${isCurrent && html `aria-current="true"`}>${text}</a>`)}</nav>`;
}
function field(label, control, width = '') {
    return html `<label class="field ${width}"><span>${label}</span>${control}</label>`;
}
function select(name, options, chosen = '') {
    return html `<select name="${name}">${options.map(([value, text]) => html `<option value="${verbatim(value)}" ${value === chosen && 'selected'}>${text}</option>`)}</select>`;
}
/** Says which rows of a long list are shown, and links to the others. */
function pager(page, parameters, { offset, size, total }) {
    if (offset === 0 && total <= size)
        return undefined;
    const from = (first) => address(page, { ...parameters, offset: String(first) });
    const [first, last] = [offset + 1, offset + size].map((row) => figure(Math.min(row, total)));
    return html `<div class="row">${[
        offset > 0 && button(from(Math.max(0, offset - size)), 'Previous'),
        offset + size < total && button(from(offset + size), 'Next'),
    ]}<span class="quiet">${first} to ${last} of ${figure(total)}</span></div>`;
}

// Why a request gets no page, and the page that says so.
const TITLES = {
    400: 'That cannot be done',
    401: 'Not signed in',
    403: 'Not allowed',
    404: 'Not found',
    413: 'Too large',
    500: 'The console failed',
    503: 'The store is not available',
};
/** An error that is shown as a page. Its message is written for the person at the browser. */
class PageRefusal extends Error {
    constructor(status, message) {
        super(message);
        this.status = status;
    }
}
/**
 * Runs a check of the operator's input. A TypeError is then the operator's mistake, and becomes a
 * 400 page.
 */
function checked(check) {
    try {
        return check();
    }
    catch (error) {
        throw is(error, TypeError) ? new PageRefusal(400, error.message) : error;
    }
}
function refusalPage(thrown) {
    const { status, message } = refusalOf(thrown);
    const advice = status === 503 &&
        html `<p>Workers acknowledge nothing until the store has recorded it, so no job is lost meanwhile. Reload to try again.</p>`;
    return { title: TITLES[status], status, content: [notice('bad', message), advice] };
}
function refusalOf(thrown) {
    if (is(thrown, PageRefusal))
        return thrown;
    if (is(thrown, StoreError))
        return new PageRefusal(503, thrown.message);
    // The error is logged rather than shown. It may come from `authorize`, before the visitor is
    // known to have any rights.
    emitWarning('CONSOLE_FAILED', `The console failed: ${Object(thrown).stack ?? thrown}`);
    return new PageRefusal(500, "The server's log has the error, as the warning CONSOLE_FAILED.");
}

// Keeps other sites from acting, or reading a page, with the operator's cookies.
/**
 * Reads are checked as well as forms, since the application around the console may answer every
 * origin with CORS headers. A link from elsewhere, such as from an alert, may open a page.
 */
function refuseCrossSite({ method, headers, url }, ownOrigin) {
    const isRead = method === 'GET' || method === 'HEAD';
    const site = headers.get('sec-fetch-site');
    if (site !== null) {
        const opensPage = isRead && headers.get('sec-fetch-dest') === 'document';
        if (site === 'same-origin' || opensPage)
            return;
        throw new PageRefusal(403, 'This request came from another site.');
    }
    // Fall back on `Origin`, because browsers send `Sec-Fetch-Site` only over HTTPS or to loopback.
    const origin = headers.get('origin');
    if (origin === null ? isRead : isOwn(origin, url, ownOrigin))
        return;
    throw new PageRefusal(403, "This request does not come from the console's own origin. If a proxy changes the Host header, give createConsole the `origin` that the browser sees.");
}
function isOwn(origin, url, ownOrigin) {
    if (ownOrigin !== undefined)
        return origin === ownOrigin;
    // The scheme is not compared, because a proxy may have terminated TLS.
    return URL.canParse(origin) && new URL(origin).host === new URL(url).host;
}

// Lays JSON out in lines without parsing its values, which would round numbers and drop repeated keys.
/** A larger body is shown only in part and without indentation, and cannot be edited. */
const MAX_OUTLINED_BYTES = 1024 * 1024;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*\}|\[\s*\]|[{}[\],:]|[\w.+-]+/g;
const DEEPEST_INDENT = 24;
/** Splits a body into lines. Returns undefined if it is not JSON, or is larger than `maxBytes`. */
function outline(body, maxBytes = MAX_OUTLINED_BYTES) {
    if (body.length > maxBytes || !isJson(body))
        return undefined;
    const lines = [];
    // In a Latin-1 reading, each character's index equals its byte offset.
    const bytes = body.toString('latin1');
    let depth = 0;
    let key;
    for (const { 0: token, index } of bytes.matchAll(TOKEN)) {
        if (token === ':')
            key = lines.pop();
        else if (token === ',')
            lines[lines.length - 1].comma = ',';
        else {
            if (token === '}' || token === ']')
                depth -= 1;
            const value = token[0] === '"'
                ? body.toString('utf8', index, index + token.length)
                : token.replace(/\s/g, '');
            const offset = key?.offset ?? index;
            lines.push({ depth, offset, key: key?.value, value, valueOffset: index, comma: '' });
            key = undefined;
            if (token === '{' || token === '[')
                depth += 1;
        }
    }
    return lines;
}
function isJson(body) {
    try {
        JSON.parse(new TextDecoder().decode(body));
        return isUtf8(body);
    }
    catch {
        return false;
    }
}
function indent(depth) {
    return '  '.repeat(Math.min(depth, DEEPEST_INDENT));
}
function indented(lines) {
    return lines
        .map(({ depth, key, value, comma }) => `${indent(depth)}${key ? `${key}: ` : ''}${value}${comma}`)
        .join('\n');
}
function compact(lines) {
    return lines.map(({ key, value, comma }) => `${key ? `${key}:` : ''}${value}${comma}`).join('');
}

// Reads a posted form, whether or not a body parser got to it first.
/** Room for the largest body that can be edited, indented and percent-encoded. */
const MAX_FORM_BYTES = 8 * MAX_OUTLINED_BYTES;
async function readForm(request, parsed) {
    if (typeof parsed === 'string' || Buffer.isBuffer(parsed)) {
        return new URLSearchParams(parsed.toString());
    }
    if (parsed)
        return new URLSearchParams(Object.entries(parsed));
    if (request.bodyUsed) {
        throw new PageRefusal(500, 'The server has read this form already. Give the console a clone of the request.');
    }
    const chunks = [];
    let size = 0;
    for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
        size += chunk.length;
        if (size > MAX_FORM_BYTES)
            throw new PageRefusal(413, 'A form may hold up to 8 MiB.');
        chunks.push(chunk);
    }
    return new URLSearchParams(Buffer.concat(chunks).toString());
}

// The one stylesheet. It is inlined, and the content security policy allows it by its hash.
const STYLE = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #fff; --sunk: #f8f9fb; --line: #e1e4ea; --edge: #8b93a3;
  --text: #1a202c; --quiet: #5b6577; --link: #2554c7; --on-solid: #fff;
  --good: #13713f; --good-wash: #e3f5ea; --good-bar: #5dbb8a;
  --warn: #855400; --warn-wash: #fdf1d6; --warn-bar: #f0b440;
  --bad: #b42330; --bad-wash: #fde9ea; --bad-bar: #d63b48;
  --plain: #4a5466; --plain-wash: #eceef3; --plain-bar: #b4bccb;
  --mono: ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", monospace;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1218; --card: #171b23; --sunk: #13171e; --line: #2a303c; --edge: #667085;
    --text: #e3e7ee; --quiet: #98a2b4; --link: #8ab0ff; --on-solid: #0f1218;
    --good: #6fd6a0; --good-wash: #153023; --good-bar: #35916a;
    --warn: #f0c068; --warn-wash: #352a12; --warn-bar: #d9a23a;
    --bad: #ff949b; --bad-wash: #3b1c21; --bad-bar: #f0606b;
    --plain: #b4bccb; --plain-wash: #252b37; --plain-bar: #566074;
  }
}
.good { --tone: var(--good); --wash: var(--good-wash); --bar: var(--good-bar); }
.warn { --tone: var(--warn); --wash: var(--warn-wash); --bar: var(--warn-bar); }
.bad { --tone: var(--bad); --wash: var(--bad-wash); --bar: var(--bad-bar); }
.plain { --tone: var(--plain); --wash: var(--plain-wash); --bar: var(--plain-bar); }

* { box-sizing: border-box; }
body {
  margin: 0; background: var(--page); color: var(--text); overflow-wrap: anywhere;
  font: 0.875rem/1.5 system-ui, -apple-system, "Segoe UI", Roboto, sans-serif;
}
h1, h2, p, dl, dd, pre, figure { margin: 0; }
h1 { font-size: 1.3rem; font-weight: 600; letter-spacing: -0.01em; }
h2 { font-size: 0.9rem; font-weight: 600; }
a { color: var(--link); text-decoration: none; }
a:hover, p a, .notice a { text-decoration: underline; }
code, pre, textarea { font: 0.8rem/1.6 var(--mono); unicode-bidi: isolate; }
pre { white-space: pre-wrap; }
time { white-space: nowrap; font-variant-numeric: tabular-nums; }
:focus-visible { outline: 2px solid var(--link); outline-offset: 2px; }
[tabindex="-1"]:focus-visible { outline: none; }
.quiet { color: var(--quiet); font-weight: 400; }
.skip:not(:focus) { position: absolute; clip-path: inset(50%); }
.skip:focus { position: absolute; margin: 6px; padding: 8px 12px; background: var(--card); }

.top { background: var(--card); border-bottom: 1px solid var(--line); }
.top > div, main, footer { max-width: 76rem; margin: 0 auto; padding: 0 24px; }
.top > div { display: flex; flex-wrap: wrap; align-items: center; gap: 0 28px; }
.brand { display: flex; align-items: center; gap: 8px; padding: 12px 0; font-weight: 600; }
.top nav { display: flex; gap: 20px; }
.top nav a { padding: 14px 0 12px; border-bottom: 2px solid transparent; color: var(--quiet); }
.top nav a:hover, .top nav [aria-current] { color: var(--text); text-decoration: none; }
.top nav [aria-current] { border-color: var(--link); }
.who { margin-left: auto; color: var(--quiet); }
main { display: grid; grid-template-columns: minmax(0, 1fr); gap: 16px; padding-top: 22px; }
footer { padding-block: 18px 28px; color: var(--quiet); font-size: 0.78rem; }
.heading, .row { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; }
.heading { justify-content: space-between; min-height: 34px; }

.card, .tile { background: var(--card); border: 1px solid var(--line); border-radius: 8px; }
.card { overflow-x: auto; }
.card > header {
  display: flex; flex-wrap: wrap; align-items: center; justify-content: space-between;
  gap: 6px 16px; min-height: 44px; padding: 7px 16px;
}
.card > header + *, .card > * + .inset, .card > * + table { border-top: 1px solid var(--line); }
.inset { display: grid; grid-template-columns: minmax(0, 1fr); gap: 12px; padding: 14px 16px; }
.empty { padding: 26px 16px; color: var(--quiet); text-align: center; }
.halves { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(100%, 26rem), 1fr)); align-items: start; gap: 16px; }
.tiles { display: flex; flex-wrap: wrap; gap: 12px; }
.tile { flex: 1 1 9rem; padding: 11px 16px; }
.tile dt { color: var(--quiet); }
.tile dd { color: var(--tone); font-size: 1.5rem; font-weight: 600; line-height: 1.3; }
.tile a { color: inherit; }
.badge {
  padding: 2px 8px; border-radius: 10px; background: var(--wash); color: var(--tone);
  font-size: 0.75rem; font-weight: 500; letter-spacing: 0; white-space: nowrap; vertical-align: 1px;
}
h1 .badge { vertical-align: 3px; }
.notice { padding: 10px 14px; border-left: 3px solid var(--bar); border-radius: 4px; background: var(--wash); }
.notice > * + * { margin-top: 6px; }
.notice ul { margin-bottom: 0; padding-left: 20px; }
.pair { display: inline-block; margin-right: 8px; }
.chip { padding: 2px 10px; border: 1px solid var(--line); border-radius: 14px; background: var(--card); color: inherit; }

table { width: 100%; border-collapse: collapse; }
th, td { padding: 8px 10px; text-align: left; vertical-align: baseline; }
th { background: var(--sunk); color: var(--quiet); font-size: 0.75rem; font-weight: 500; white-space: nowrap; }
td { border-top: 1px solid var(--line); }
tr > :first-child { padding-left: 16px; }
tr > :last-child { padding-right: 16px; }
tbody tr:hover { background: var(--sunk); }
.number { text-align: right; font-variant-numeric: tabular-nums; }
.number, .short { white-space: nowrap; }
.short { width: 1%; }
/* Text may break anywhere, which would let a crowded table squeeze a column to one character. */
td:not(.number, .short) { min-width: 9rem; }
.age small { display: block; font-size: 0.72rem; }
.facts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(100%, 28rem), 1fr)); gap: 6px 24px; padding: 14px 16px; }
.facts div { display: grid; grid-template-columns: 7.5rem minmax(0, 1fr); align-items: baseline; }
.facts dt { color: var(--quiet); }

.button, input, select, textarea {
  padding: 5px 12px; border: 1px solid var(--edge); border-radius: 6px; background: var(--card); color: var(--text);
}
.button, input, select { max-width: 100%; min-height: 33px; font: inherit; }
input[type="radio"] { min-height: 0; margin: 0 6px 0 0; vertical-align: -2px; }
legend { margin-bottom: 4px; padding: 0; }
textarea { width: 100%; padding: 10px 12px; resize: vertical; }
.button { display: inline-block; border-color: var(--plain-bar); font-weight: 500; cursor: pointer; }
.button:hover { filter: brightness(0.95); text-decoration: none; }
.button.primary { border-color: var(--link); background: var(--link); color: var(--on-solid); }
.button.danger { color: var(--bad); }
button.danger.button { border-color: var(--bad); background: var(--bad); color: var(--on-solid); }
.fields { display: flex; flex-wrap: wrap; align-items: end; gap: 10px; }
.field { display: grid; grid-template-columns: minmax(0, 1fr); gap: 3px; }
.field > span, legend { color: var(--quiet); font-size: 0.78rem; }
.field.wide { flex: 1 1 14rem; }
fieldset { display: grid; gap: 4px; margin: 0; padding: 0; border: 0; }
.tabs { display: flex; flex-wrap: wrap; gap: 2px; }
.tabs a { padding: 3px 10px; border-radius: 6px; color: var(--quiet); }
.tabs [aria-current] { background: var(--plain-wash); color: var(--text); }
progress { width: 100%; accent-color: var(--link); }
summary { padding: 8px 16px; color: var(--quiet); cursor: pointer; outline-offset: -2px; }
details { border-top: 1px solid var(--line); }

.plot { padding: 12px 16px 6px; }
.plot > svg { display: block; width: calc(100% - 44px); height: 190px; margin-left: 44px; overflow: visible; }
.plot line { stroke: var(--line); }
.plot text { fill: var(--quiet); font-size: 11px; }
.plot rect { fill: var(--bar, transparent); }
.plot g:hover { opacity: 0.7; }
.plot figcaption { display: flex; flex-wrap: wrap; gap: 2px 18px; margin-bottom: 10px; }
.swatch { display: inline-block; width: 9px; height: 9px; margin-right: 6px; border-radius: 2px; background: var(--bar); }

.source { padding: 10px 0; background: var(--sunk); }
.source > span { display: block; padding: 0 16px; }
.source .faulty:last-child { margin-top: 6px; padding-block: 2px; }
.source .faulty { background: var(--bad-wash); box-shadow: inset 3px 0 var(--bad-bar); }
.source .key { color: var(--link); }
mark { padding: 1px 2px; border-radius: 3px; background: var(--bad); color: var(--on-solid); }
.fault { color: var(--bad); font-family: system-ui, sans-serif; font-weight: 600; }
.escape { border-radius: 3px; background: var(--warn-wash); color: var(--warn); }
.source i { color: var(--quiet); font-family: system-ui, sans-serif; }

@media (max-width: 56rem) {
  .top > div, main, footer { padding-inline: 12px; }
  .top nav { order: 1; width: 100%; }
  .top nav a { padding-top: 6px; }
  thead, .blank { display: none; }
  table, tbody { display: block; }
  tbody tr { display: flex; flex-wrap: wrap; align-items: baseline; gap: 2px 12px; padding: 9px 16px; }
  tbody tr + tr { border-top: 1px solid var(--line); }
  tr > td[class] { width: auto; min-width: 0; padding: 0; border: 0; text-align: left; white-space: normal; }
  [data-label]::before { content: attr(data-label) " "; color: var(--quiet); }
  td.number { font-size: 0.8rem; }
  .age small { display: inline; }
  .age time, .notice time { white-space: normal; }
  .facts div { grid-template-columns: 5.5rem minmax(0, 1fr); }
  .facts time { display: inline-block; white-space: normal; }
  .plot .minor { display: none; }
  .field { flex: 1 1 9rem; }
  input, select, textarea { min-height: 36px; font-size: 1rem; }
}
`;

// What surrounds every page, and the headers that go with it.
const SECTIONS = { overview: 'Overview', 'dead-letters': 'Dead letters', jobs: 'Find a job' };
/** No script runs, and nothing is fetched: the style and the icon are in the page. */
const POLICY = [
    "default-src 'none'",
    `style-src 'sha256-${createHash('sha256').update(STYLE).digest('base64')}'`,
    'img-src data:',
    "form-action 'self'",
    "base-uri 'none'",
    "frame-ancestors 'none'",
].join('; ');
const HEADERS = {
    'content-security-policy': POLICY,
    'cache-control': 'no-store',
    'cross-origin-opener-policy': 'same-origin',
    'cross-origin-resource-policy': 'same-origin',
    // Under `no-referrer` a browser would send the console's own forms with `Origin: null`.
    'referrer-policy': 'same-origin',
    'x-content-type-options': 'nosniff',
    'x-frame-options': 'DENY',
};
function respond(body, status, headers) {
    return new Response(body, { status, headers: { ...HEADERS, ...headers } });
}
function redirect(location, headers = {}) {
    return respond(null, 303, { location, ...headers });
}
const ICON = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 20 20" width="20" height="20" aria-hidden="true">' +
    '<rect width="20" height="20" rx="5" fill="#2f62dc"/>' +
    '<path d="M5.5 6v8M9 6v8M12.5 7l3 3-3 3" fill="none" stroke="#fff" stroke-width="1.8" stroke-linecap="round" stroke-linejoin="round"/></svg>';
/** Without an operator, as for a refusal, the page has no navigation. */
function render(page, operator) {
    const links = Object.entries(SECTIONS).map(([name, label]) => html `<a href="${address(name)}" ${name === page.section && html `aria-current="page"`}>${label}</a>`);
    const document = html `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
${page.refreshSeconds && html `<meta http-equiv="refresh" content="${page.refreshSeconds}">`}
<title>${page.title} · queue-contract</title>
<link rel="icon" href="data:image/svg+xml,${encodeURIComponent(ICON)}">
<style>${raw(STYLE)}</style>
</head>
<body>
<a class="skip" href="#content">Skip to the content</a>
<header class="top"><div>
<span class="brand">${raw(ICON)} queue-contract</span>
${operator &&
        html `<nav aria-label="Sections">${links}</nav>
<span class="who"><bdi>${operator.name}</bdi>${!operator.act && ' · read-only'}</span>`}
</div></header>
<main id="content" tabindex="-1">
<div class="heading"><h1>${page.heading ?? page.title}</h1><div class="row">${page.actions}</div></div>
${page.content}
</main>
<footer>As of ${time(new Date())}</footer>
</body>
</html>`;
    return respond(String(document), page.status ?? 200, {
        'content-type': 'text/html; charset=utf-8',
    });
}

function nodeHandler(handle) {
    return (incoming, outgoing, native = incoming) => {
        const parsedForm = incoming.readableEnded ? native.body : undefined;
        const listener = getRequestListener((request) => handle(request, { native, parsedForm }), {
            // Hono's adapter would otherwise replace the application's global Request and Response.
            overrideGlobalObjects: false,
        });
        return listener(incoming, outgoing);
    };
}
function fastifyPlugin(handle) {
    const serve = nodeHandler(handle);
    return async (instance) => {
        const fastify = instance;
        // The console reads its own forms. Fastify keeps this change within the plugin.
        fastify.removeAllContentTypeParsers();
        fastify.addContentTypeParser('*', async () => undefined);
        fastify.all('/', (request, reply) => {
            reply.hijack();
            return serve(request.raw, reply.raw, request);
        });
    };
}

function checkOptions(options) {
    const { store, authorize, consumers = {}, origin, ...rest } = options ?? {};
    refuseUnknown(rest, 'createConsole');
    if (typeof store?.deadLetters?.list !== 'function') {
        throw new TypeError('store must be a store, such as postgresStore(pool).');
    }
    if (typeof authorize !== 'function') {
        throw new TypeError('authorize is required: a function from the request to { name, read, readBodies, act }.');
    }
    if (origin !== undefined && !(URL.canParse(origin) && /^https?:/.test(origin))) {
        throw new TypeError("origin must be a URL, such as 'http://ops.internal'.");
    }
    optionalObject(consumers, 'consumers', "{ 'digest-mailer': { transport, contract } }");
    const byName = new Map(Object.entries(consumers));
    for (const [name, consumer] of byName)
        checkConsumer(consumer, `consumers['${name}']`);
    return { store, authorize, consumers: byName, origin: origin && new URL(origin).origin };
}
/**
 * The console's entry for a consumer. An entry under a route's own name wins over its router's
 * entry.
 */
function knownOf(consumers, { consumer, router }) {
    return consumers.get(consumer) ?? consumers.get(router ?? consumer) ?? {};
}
function checkConsumer(entry, where) {
    optionalObject(entry, where, '{ transport, contract }');
    const { transport, contract, catalog, envelope, consumer, ...rest } = entry ?? {};
    refuseUnknown(rest, where);
    if (transport !== undefined && typeof transport?.send !== 'function') {
        throw new TypeError(`${where}.transport must be a transport.`);
    }
    if (consumer !== undefined &&
        (typeof consumer?.process !== 'function' || contract || catalog || envelope)) {
        throw new TypeError(`${where} takes either a consumer or router, or a contract and envelope.`);
    }
    if (contract !== undefined)
        bindingOf(contract);
    if (catalog !== undefined)
        checkCatalog(catalog);
    if (envelope !== undefined)
        checkEnvelope(envelope);
}
/**
 * Checks what `authorize` returned. A misspelled right throws, and a truthy value other than `true`
 * grants nothing.
 */
function checkOperator({ name, read, readBodies, act, ...rest }) {
    refuseUnknown(rest, 'The operator that authorize returned');
    checkName(name, "The operator's name");
    return { name, read: read === true, readBodies: readBodies === true, act: act === true };
}

// Shows bytes as text in which nothing is hidden: invisible characters and invalid bytes become
// escapes.
/**
 * In bytes that were read as Latin-1, matches one well-formed non-ASCII UTF-8 character, or else
 * one stray byte.
 */
const BEYOND_ASCII = /([\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2})|[\x80-\xff]/g;
/**
 * Decodes UTF-8, and writes an invalid byte as an escape such as `\xe9`. That escape is not valid
 * JSON, so a correction cannot pass with the byte silently replaced.
 */
function textOf(bytes) {
    return bytes
        .toString('latin1')
        .replace(BEYOND_ASCII, (found, character) => character
        ? Buffer.from(found, 'latin1').toString()
        : `\\x${found.charCodeAt(0).toString(16)}`);
}
/**
 * Escapes invisible characters and tints them, to tell them from an escape that is in the body
 * itself.
 */
function visible(text) {
    return text.split(/([^\t\n -~])/u).map((part, at) => {
        const isHidden = at % 2 === 1 && printable(part) !== part;
        return isHidden ? html `<span class="escape">${part}</span>` : verbatim(part);
    });
}
/** The start of the character that holds this byte. */
function characterStart(bytes, offset) {
    let start = Math.max(0, Math.min(offset, bytes.length));
    while (start > 0 && offset - start < 3 && (bytes[start] & 0xc0) === 0x80)
        start -= 1;
    return start;
}
function looksBinary(bytes) {
    const sample = new TextDecoder().decode(bytes.subarray(0, 1024));
    const odd = sample.match(/[^\P{Cc}\t\r\n]|\ufffd/gu) ?? [];
    return odd.length > Math.max(3, sample.length / 5);
}

// Which bytes a dead letter's issues are about, and how to word them.
/**
 * Returns the message inside any envelope, and its contract. If the envelope cannot be opened, the
 * whole body is returned.
 */
function openBody(body, { type }, known = {}) {
    try {
        const findRoute = Object(known.consumer)['~findRoute'];
        const { contract = known.catalog?.contractFor(type), envelope = [] } = findRoute?.(body, { type }) ?? known;
        return {
            message: unwrapEnvelope(body, envelope).body,
            contract: contract,
        };
    }
    catch {
        return { message: body, contract: undefined };
    }
}
function faultsOf(error) {
    const details = issueDetails(error);
    return error.issues.map((issue, at) => ({
        ...issue,
        offset: details[at].offset ?? error.offset,
    }));
}
const KEYWORDS = new Map([
    ['required', 'is required'],
    ['type', 'has the wrong type'],
    ['additionalProperties', 'is not in the contract'],
    ['syntax', 'is not JSON'],
    ['encoding', 'is not valid UTF-8'],
    ['duplicateKey', 'appears twice'],
]);
/**
 * Words a dead letter's issues. The store keeps only the name of each broken rule. If the contract
 * still finds the same issue, its full sentence is used.
 */
function storedFaults({ issues }, message, contract) {
    const decoded = contract && tryDecodeForConsume(message, contract);
    const currentError = decoded?.ok === false ? decoded.error : undefined;
    const worded = currentError ? faultsOf(currentError) : [];
    return issues.map(({ path, keyword, offset }, at) => currentError?.issues[at]?.keyword === keyword && worded[at].offset === offset
        ? worded[at]
        : { path, offset, message: KEYWORDS.get(keyword) ?? `breaks the rule '${keyword}'` });
}

// Shows a message's body with its faults marked. Only parts of a large body are shown, so the page
// stays small.
const FIRST_LINES = 200;
const LINES_AROUND_A_FAULT = 5;
const LONGEST_VALUE = 400;
const BYTES_AROUND_A_FAULT = 2048;
const BYTES_IN_A_ROW = 8;
const ROWS_AROUND_A_FAULT = 16;
function bodyView(body, faults) {
    const lines = outline(body);
    const fault = faults.find(({ offset }) => offset !== undefined && offset <= body.length);
    const rows = lines
        ? outlined(lines, faults)
        : (looksBinary(body) ? hexadecimal : excerpt)(body, fault);
    return html `<pre class="source">${rows}</pre>`;
}
const row = (content) => html `<span>${content}</span>`;
const faultyRow = (content) => html `<span class="faulty">${content}</span>`;
const remark = (text) => html `  <b class="fault">← ${text}</b>`;
const omitted = (count, noun) => count > 0 && row(html `<i>… ${counted(count, noun)} not shown</i>`);
function caption({ path, offset, message }) {
    const where = !/ at byte \d/.test(message) && ` at byte ${offset}`;
    return faultyRow(html `<b class="fault">${path || 'The message'} ${message}${where}</b>`);
}
function outlined(lines, faults) {
    const placed = faults.map((fault) => ({ ...fault, ...place(lines, fault) }));
    const isShown = (at) => at < FIRST_LINES ||
        at === lines.length - 1 ||
        placed.some((fault) => Math.abs(at - fault.at) <= LINES_AROUND_A_FAULT);
    const rows = [];
    let next = 0;
    for (const [at, line] of lines.entries()) {
        if (!isShown(at))
            continue;
        const here = placed.filter((fault) => fault.at === at);
        const wrong = here.filter(({ missing }) => missing === undefined);
        rows.push(omitted(at - next, 'line'), lineRow(line, wrong));
        for (const { missing, message } of here) {
            if (missing === undefined)
                continue;
            const field = html `${indent(line.depth + 1)}<mark>${JSON.stringify(missing)}</mark>`;
            rows.push(faultyRow([field, remark(`${message}, and missing`)]));
        }
        next = at + 1;
    }
    const lost = placed.filter(({ at }) => at < 0).map(({ path }) => path || 'the message');
    const hint = `Not found here: ${lost.join(', ')}. If this is an envelope, give the console the consumer's envelope.`;
    return [rows, lost.length > 0 && row(html `<i>${hint}</i>`)];
}
/**
 * Finds the line of a fault, or gives `at: -1`. The line at the fault's offset must match the path
 * too, because an offset counts from the inner message if the body is in an envelope.
 */
function place(lines, { path, offset = 0 }) {
    const at = offset === 0 ? 0 : lines.findLastIndex((line) => line.offset <= offset);
    const keys = path.split('/').slice(1);
    const last = keys.at(-1)?.replaceAll('~1', '/').replaceAll('~0', '~') ?? '*';
    const { depth, key, value } = lines[at] ?? {};
    // Only the start of the key is compared, because the keys in a path are cut at 64 characters.
    const isItem = /^\d+$/.test(last) || depth === 0;
    const isNamed = last === '*' || (key ? JSON.parse(key).startsWith(last.slice(0, 32)) : isItem);
    if (depth === keys.length && isNamed)
        return { at, missing: undefined };
    if (depth === keys.length - 1 && value[0] === '{')
        return { at, missing: last };
    return { at: -1, missing: undefined };
}
function lineRow({ depth, key, value, comma }, faults) {
    const name = key && html `<span class="key"><bdi dir="ltr">${shortened(key)}</bdi></span>: `;
    const text = html `<bdi dir="ltr">${shortened(value)}</bdi>`;
    if (faults.length === 0)
        return row([indent(depth), name, text, comma]);
    const why = remark(faults.map(({ message }) => message).join('; '));
    return faultyRow([indent(depth), name, html `<mark>${text}</mark>`, comma, why]);
}
function shortened(token) {
    if (token.length <= LONGEST_VALUE)
        return visible(token);
    const start = token.slice(0, LONGEST_VALUE).replace(/\p{Cs}$/u, '');
    return [visible(start), html `<i>… ${figure(Buffer.byteLength(token))} bytes in all</i>`];
}
/** Shows the raw text around the fault, for a body that is not JSON or is too large to outline. */
function excerpt(body, fault) {
    const offset = fault?.offset ?? 0;
    const from = characterStart(body, offset - BYTES_AROUND_A_FAULT);
    const to = characterStart(body, offset + BYTES_AROUND_A_FAULT);
    const part = (start, end) => visible(textOf(body.subarray(start, end)));
    if (!fault)
        return [row(part(from, to)), omitted(body.length - to, 'byte')];
    const [character = ''] = body.toString('utf8', offset, offset + 4);
    const end = offset + (character === '\ufffd' ? 1 : Buffer.byteLength(character));
    const marked = html `<mark>${character.trim() === '' && '␣'}${part(offset, end)}</mark>`;
    return [
        omitted(from, 'byte'),
        row([part(from, offset), marked, part(end, to)]),
        omitted(body.length - to, 'byte'),
        caption(fault),
    ];
}
function hexadecimal(body, fault) {
    const around = ROWS_AROUND_A_FAULT * BYTES_IN_A_ROW;
    const offset = fault?.offset ?? 0;
    const from = Math.max(0, offset - (offset % BYTES_IN_A_ROW) - around);
    const to = Math.min(body.length, from + 2 * around);
    const rows = [];
    for (let start = from; start < to; start += BYTES_IN_A_ROW) {
        const bytes = body.subarray(start, start + BYTES_IN_A_ROW);
        const pairs = Array.from(bytes, (byte, at) => {
            const pair = byte.toString(16).padStart(2, '0');
            return start + at === fault?.offset ? html `<mark>${pair}</mark> ` : `${pair} `;
        });
        const padding = '   '.repeat(BYTES_IN_A_ROW - bytes.length);
        rows.push(row([pairs, padding, ' ', bytes.toString('latin1').replace(/[^ -~]/g, '.')]));
    }
    return [omitted(from, 'byte'), rows, omitted(body.length - to, 'byte'), fault && caption(fault)];
}

const RIGHTS = { read: 'open this console', readBodies: 'read bodies', act: 'change anything' };
function demand(operator, ...rights) {
    const lacking = rights.find((right) => !operator[right]);
    if (lacking)
        throw new PageRefusal(403, `${operator.name} may not ${RIGHTS[lacking]}.`);
}
/** Checks that an id, a count or an offset from an address or a form is a whole number. */
function digits(text, what) {
    if (/^\d{1,15}$/.test(text ?? ''))
        return text;
    throw new PageRefusal(400, `${what} must be a whole number.`);
}
/** No list is longer, and the store takes no offset that is much larger. */
const LARGEST_OFFSET = 1e9;
function offsetIn({ offset = '0' }) {
    const number = Number(digits(offset, 'An offset'));
    if (number <= LARGEST_OFFSET)
        return number;
    throw new PageRefusal(400, 'The offset is too large.');
}

// Reads and writes a dead-letter filter as the query parameters of a page's address.
const HOUR_MS = 3_600_000;
const SPANS = new Map([
    ['1h', { label: 'hour', ms: HOUR_MS }],
    ['24h', { label: '24 hours', ms: 24 * HOUR_MS }],
    ['7d', { label: '7 days', ms: 168 * HOUR_MS }],
]);
const LABELS = {
    id: 'id',
    consumer: 'consumer',
    router: 'router',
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
    since: 'from',
    until: 'until',
};
/** The filter form sends these fields even when they are empty. An empty one then means "any". */
const FORM_FIELDS = ['consumer', 'reason', 'subject', 'within', 'since', 'until'];
/**
 * Picks the filter out of a query. `others` names the page's own parameters. Any other parameter is
 * refused: it may be a misspelled filter, and an action would then cover too many letters.
 */
function filterParameters(query, others = []) {
    const known = ['page', ...others, ...Object.keys(LABELS)];
    const unknown = Object.keys(query).find((name) => !known.includes(name));
    if (unknown !== undefined) {
        throw new PageRefusal(400, `There is no filter "${unknown}". The filters are ${Object.keys(LABELS).join(', ')}.`);
    }
    const isGiven = ([name, value]) => Object.hasOwn(LABELS, name) && !(value === '' && FORM_FIELDS.includes(name));
    return Object.fromEntries(Object.entries(query).filter(isGiven));
}
/** Parses a time. The form sends no zone, and such a time is in UTC, like every time on the pages. */
function timeIn(text) {
    if (text === undefined)
        return undefined;
    const [, day, time = 'T00:00', zone = 'Z'] = /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?(Z|[+-]\d\d:\d\d)?$/.exec(text) ?? [];
    const date = new Date(`${day}${time}${zone}`);
    // `Date` would accept the 30th of February as a day in March, so the day is compared too.
    if (!Number.isNaN(Number(date)) && new Date(day).toISOString().startsWith(day))
        return date;
    throw new PageRefusal(400, 'A time is written as 2030-01-31T22:00, in UTC.');
}
function filterOf(parameters) {
    const { id, version, httpStatus, without, within, since, until, ...words } = parameters;
    if (within !== undefined && since !== undefined) {
        throw new PageRefusal(400, 'Choose either a span of time, or a time to start from.');
    }
    const filter = compact$1({
        ...words,
        ids: id === undefined ? undefined : [id],
        version: version === undefined ? undefined : Number(version),
        httpStatus: httpStatus === undefined ? undefined : Number(digits(httpStatus, 'A status')),
        without: without?.split(','),
        since: within === undefined ? timeIn(since) : new Date(Date.now() - spanOf(within).ms),
        until: timeIn(until),
    });
    checked(() => selectionOf(filter));
    return filter;
}
function spanOf(name) {
    const span = SPANS.get(name);
    if (span)
        return span;
    throw new PageRefusal(400, `A span of time is one of ${[...SPANS.keys()].join(', ')}.`);
}
/** Narrows `parameters` to one group of a summary. */
function narrowedTo(group, parameters = {}) {
    const { consumer, router, type, reason, path, errorName, errorCode } = group;
    return {
        ...parameters,
        ...{ consumer, router, type, reason, path, errorName, errorCode },
        version: group.version?.toString(),
        httpStatus: group.httpStatus?.toString(),
        without: group.without?.join() || undefined,
    };
}
/** Each of the filter's parameters in words, paired with the parameter's name. */
function describeFilter(parameters) {
    return Object.entries(parameters).map(([name, value]) => {
        const label = html `<span class="quiet">${LABELS[name]}</span>`;
        if (name === 'within')
            return [name, html `${label} ${spanOf(value).label}`];
        if (name === 'since' || name === 'until')
            return [name, html `${label} ${time(timeIn(value))}`];
        if (name !== 'without') {
            return [name, html `${label} <bdi>${name === 'path' ? pathText(value) : value}</bdi>`];
        }
        const lacking = value.split(',').map((member) => LABELS[member]);
        return [name, html `${label} ${lacking.join(', ')}`];
    });
}

/**
 * Shows the field at fault if there is one. That says more than the error's class, which is the
 * same for every refused message.
 */
function detailOf(path, error) {
    return code(path === undefined ? errorText(error) : pathText(path));
}
function causeTable(groups, within) {
    const link = ({ filter, reason }) => html `<a href="${address('dead-letters', narrowedTo(filter, within))}">${reason}</a>`;
    return table(groups, [
        { label: 'Reason', cell: link },
        { label: 'Error or field', cell: ({ path, error }) => detailOf(path, error) },
        { label: 'Consumer', cell: (group) => group.consumer },
        { label: 'Type', cell: (group) => group.type },
        { label: 'Version', kind: 'number', cell: (group) => group.version },
        { label: 'Count', kind: 'number', cell: (group) => html `<b>${figure(group.count)}</b>` },
        { label: 'First', kind: 'number', cell: (group) => age(group.oldestAt) },
        { label: 'Latest', kind: 'number', cell: (group) => age(group.lastSeenAt) },
    ]);
}
function letterLink(id) {
    return html `<a href="${address('dead-letter', { id })}">#${id}</a>`;
}
/** With `isOneCause`, the columns that all the letters share are left out. */
function letterTable(letters, isOneCause = false) {
    const areAllOpen = letters.every(({ state }) => state === 'open');
    const unlessShared = (cell) => isOneCause ? () => undefined : cell;
    return table(letters, [
        { label: 'Id', kind: 'short', cell: ({ id }) => letterLink(id) },
        { label: 'Job', cell: (letter) => identifiers(letter.identifiers) },
        { label: 'Reason', cell: unlessShared((letter) => letter.reason) },
        {
            label: 'Error or field',
            cell: unlessShared(({ issues, error }) => detailOf(issues[0]?.path, error)),
        },
        { label: 'Consumer', cell: unlessShared((letter) => letter.consumer) },
        { label: 'State', kind: 'short', cell: (letter) => stateOf(letter, areAllOpen) },
        { label: 'Last seen', kind: 'number', cell: (letter) => age(letter.lastSeenAt) },
    ]);
}
function stateOf({ state, reason, uncertainSteps, isCorrected }, areAllOpen) {
    if (state === 'open' && uncertainSteps.length > 0)
        return badge('warn', 'uncertain');
    if (state === 'open' && isCorrected)
        return badge('plain', 'corrected');
    if (state === 'open' && reason === 'OUTCOME_UNKNOWN')
        return badge('plain', 'resolved');
    return areAllOpen ? undefined : stateBadge(state);
}

/**
 * A job that is deferred for days has thousands of events, so only the earliest and latest are
 * shown.
 */
const SHOWN_AT_EACH_END = 50;
/** `ownLetter` is the dead letter whose page this is, and so needs no link. */
function timeline(events, ownLetter) {
    if (events.length === 0)
        return emptyNote('Nothing is on record.');
    const omitted = Math.max(0, events.length - 2 * SHOWN_AT_EACH_END);
    return [
        table(events.toSpliced(SHOWN_AT_EACH_END, omitted), [
            { label: 'Time', kind: 'short', cell: ({ at }) => time(at) },
            { label: 'Event', kind: 'short', cell: ({ event }) => stateBadge(event) },
            { label: 'Attempt', kind: 'short', needsLabel: true, cell: ({ attempt }) => attempt },
            { label: 'Details', cell: (event) => detailsOf(event, ownLetter) },
            { label: 'Message id', needsLabel: true, cell: ({ messageId }) => code(messageId) },
        ]),
        omitted > 0 &&
            emptyNote(`After the first ${SHOWN_AT_EACH_END} events, ${figure(omitted)} are not shown. The history command prints them all.`),
    ];
}
function detailsOf(event, ownLetter) {
    const { reason, paths, delayMs, step, deadLetterId, actor } = event;
    const parts = [
        reason,
        code(paths?.length ? paths.map(pathText).join(' ') : errorText(event.error)),
        delayMs !== undefined && delayMs > 0 && `next in ${duration(delayMs)}`,
        step && html `step ${code(step)} as ${event.resolvedAs}`,
        deadLetterId && deadLetterId !== ownLetter && letterLink(deadLetterId),
        actor && html `by <b><bdi>${actor}</bdi></b>`,
    ].filter(Boolean);
    return parts.length > 0 ? parts.map((part) => html `<span class="pair">${part}</span> `) : '';
}

// What became of one job, in a sentence and attempt by attempt.
const JOB_KEY = /^[0-9a-f]{64}$/i;
function jobLink({ jobKey, identifiers: values, }) {
    return html `<a href="${address('job', { key: jobKey })}">${identifiers(values) ?? code(jobKey.slice(0, 12))}</a>`;
}
async function job({ store, operator, query: { key = '' } }) {
    const found = JOB_KEY.test(key) && (await store.history({ jobKey: key }, { result: operator.readBodies }));
    if (!found)
        throw new PageRefusal(404, 'There is no record of such a job. It may have been pruned.');
    const { consumer } = found;
    return {
        title: 'Job',
        heading: html `Job ${stateBadge(found.state)}`,
        section: 'jobs',
        content: [
            verdict(found),
            card('Details', facts({
                Job: identifiers(found.identifiers),
                Consumer: html `<a href="${address('overview', { consumer })}">${consumer}</a>`,
                Attempts: found.attempts,
                Version: found.version,
                Due: found.dueAt && timeAndAge(found.dueAt),
                'Job key': code(found.jobKey),
            })),
            found.steps.length > 0 && card('Steps', steps(found)),
            card('Timeline', timeline(found.events)),
        ],
    };
}
function steps(history) {
    return table(history.steps, [
        { label: 'Step', cell: ({ name }) => name },
        { label: 'State', kind: 'short', cell: ({ state }) => stateBadge(state) },
        { label: 'Begun', kind: 'short', cell: ({ startedAt }) => time(startedAt) },
        { label: "Provider's key", needsLabel: true, cell: ({ key }) => code(key) },
    ]);
}
const LONGEST_RESULT = 2_000;
/**
 * A summary of what became of a job. It includes the job's result if the history was read with it.
 */
function verdict(history) {
    const { tone, headline, sentences } = verdictOf(history, Date.now());
    const { consumer, dueAt, result } = history;
    const letterLink = (id) => html ` <a href="${address('dead-letter', { id })}">Open dead letter ${id}</a>`;
    const returned = result !== undefined && inspect(result, { depth: 6 }).slice(0, LONGEST_RESULT);
    return notice(tone, [
        html `<b>${headline}</b>`,
        sentences.map(({ text, deadLetterId }) => [
            ' ',
            text,
            deadLetterId && letterLink(deadLetterId),
        ]),
        dueAt &&
            html ` <a href="${address('overview', { consumer })}">See how its workers are doing</a>`,
        returned && html `<pre>It returned ${multiline(returned)}</pre>`,
    ]);
}

// One dead letter. Its body is read from the store only when it is asked for.
async function findLetter({ store, query }, body) {
    const letter = await store.deadLetters.show(digits(query.id, 'An id'), { body });
    if (letter)
        return letter;
    throw new PageRefusal(404, `There is no dead letter ${query.id}. It may have been pruned.`);
}
const deadLetter = (visit) => letterPage(visit, false);
const withBody = (visit) => letterPage(visit, true);
async function download(visit) {
    const { id, state, body } = await findLetter(visit, true);
    if (!body)
        throw new PageRefusal(404, `Dead letter ${id} was ${state}, and its body removed.`);
    return respond(body, 200, {
        'content-type': 'application/octet-stream',
        'content-disposition': `attachment; filename="dead-letter-${id}.bin"`,
    });
}
async function letterPage(visit, showsBody) {
    const letter = await findLetter(visit, showsBody);
    const { id, state, uncertainSteps } = letter;
    const events = await visit.store.deadLetters.history(id);
    const isUncertain = uncertainSteps.length > 0;
    const { meaning, cure, needsCorrecting: isBad } = explanationOf(letter.reason, isUncertain);
    const needsCorrecting = isBad && !letter.isCorrected;
    const { jobKey } = letter;
    const job = state === 'redriven' && jobKey && (await visit.store.history({ jobKey }));
    return {
        title: `Dead letter ${id}`,
        heading: html `Dead letter ${id} ${stateBadge(state)}`,
        section: 'dead-letters',
        actions: visit.operator.act &&
            state === 'open' && [
            isUncertain
                ? button(address('resolve', { id }), 'Resolve…', 'primary')
                : button(address('redrive', { id }), 'Redrive…', needsCorrecting ? '' : 'primary'),
            !isUncertain &&
                visit.operator.readBodies &&
                button(address('edit', { id }), 'Correct…', needsCorrecting ? 'primary' : ''),
            button(address('discard', { id }), 'Discard…', 'danger'),
        ],
        content: [
            state === 'open' &&
                notice('plain', [
                    html `<p><b>${meaning}</b> ${letter.isCorrected && !isUncertain ? 'It has a corrected body, which a redrive will send.' : cure}</p>`,
                    letter.hint && html `<p>${letter.hint}</p>`,
                ]),
            job && card('What has become of its job', html `<div class="inset">${verdict(job)}</div>`),
            card('Details', details(letter)),
            showsBody && letter.body
                ? await contents(visit, letter, letter.body)
                : hiddenBodyCard(visit, letter),
            card('History', timeline(events, id)),
        ],
    };
}
function details(letter) {
    const { consumer, reason, jobKey, identifiers, issues, uncertainSteps, deliveries } = letter;
    const faults = issues.map(({ path, keyword }) => html `<span class="pair">${code(pathText(path))} <span class="quiet">${keyword}</span></span> `);
    return facts({
        Reason: html `<a href="${address('dead-letters', { consumer, reason })}">${reason}</a>`,
        Consumer: html `<a href="${address('overview', { consumer })}">${consumer}</a>`,
        Job: jobKey
            ? jobLink({ jobKey, identifiers })
            : html `<span class="quiet">Its key could not be read</span>`,
        Type: letter.type,
        'At fault': faults.length > 0 && faults,
        Error: faults.length === 0 && code(errorText(letter.error)),
        Uncertain: uncertainSteps.length > 0 && uncertainSteps.join(', '),
        Version: letter.version,
        Size: counted(letter.bytes, 'byte'),
        'Message id': code(letter.messageId),
        'First seen': timeAndAge(letter.createdAt),
        'Last seen': deliveries > 1 && [
            timeAndAge(letter.lastSeenAt),
            `, ${figure(deliveries)} times in all`,
        ],
    });
}
function hiddenBodyCard({ operator }, { id, state }) {
    if (state === 'discarded' || state === 'erased') {
        return card('Body', emptyNote(`It was removed when the dead letter was ${state}.`));
    }
    const show = operator.readBodies
        ? button(`${address('body', { id })}#body`, 'Show the body')
        : html `<span>You may not read bodies.</span>`;
    return card('Body', html `<div class="inset"><div class="row">${show}<span class="quiet">The body, and the error's message and stack, may hold personal data.</span></div></div>`);
}
async function contents({ consumers }, letter, stored) {
    const { id, correctedBody, errorMessage, stack } = letter;
    const known = knownOf(consumers, letter);
    const body = await messageBehind(stored, offloaderOfConsumer(known.consumer));
    const { message, contract } = openBody(body, letter, known);
    const title = [
        correctedBody ? 'Original body' : 'Body',
        body !== stored && ', behind its pointer',
        !message.equals(body) && ', inside its envelope',
    ];
    const links = html `<div class="row">${button(address('download', { id }), 'Download')}${button(address('dead-letter', { id }), 'Hide')}</div>`;
    const cut = body.length < letter.bytes &&
        emptyNote(`Only the first ${counted(body.length, 'byte')} were kept.`);
    const error = [!stack?.includes(errorMessage ?? '') && errorMessage, stack].map((text) => text && html `<pre>${multiline(text)}</pre>`);
    return [
        card(html `<span id="body">${title}</span>`, [bodyView(message, storedFaults(letter, message, contract)), cut], links),
        correctedBody && card('Corrected body', bodyView(correctedBody, [])),
        error.some(Boolean) && card('Error', html `<div class="inset">${error}</div>`),
    ];
}

// Packs the ids of the confirmed dead letters into one form field.
/** Limits what a posted field can inflate to. It is enough for millions of ids. */
const MOST_UNPACKED_BYTES = 32 * 1024 * 1024;
/**
 * Deflates the differences between neighbouring ids. They compress so well that 100,000 ids fit
 * within a body parser's usual size limit.
 */
function packIds(ascending) {
    const distances = ascending.map((id, at) => Number(id) - Number(ascending[at - 1] ?? 0));
    return deflateRawSync(distances.join()).toString('base64url');
}
function unpackIds(packed) {
    let text = '';
    try {
        const bytes = Buffer.from(packed ?? '', 'base64url');
        text = inflateRawSync(bytes, { maxOutputLength: MOST_UNPACKED_BYTES }).toString();
    }
    catch {
        // `text` stays empty, which is refused below.
    }
    let id = 0;
    return text.split(',').map((distance) => {
        if (!/^[1-9]\d{0,14}$/.test(distance))
            throw new PageRefusal(400, 'This action has not been confirmed.');
        id += Number(distance);
        return String(id);
    });
}

// The page of a confirmed action, which shows its progress and then its result.
const REFRESH_SECONDS = 2;
const MOST_SKIPPED_SHOWN = 100;
async function progress({ tasks, query, operator }) {
    const task = tasks.find(query.task ?? '');
    if (!task) {
        const why = html `Another instance runs it, or this one was restarted. This page keeps looking. <a href="${address('dead-letters')}">The dead letters</a> show what is still open.`;
        const title = 'This instance does not know of that action';
        return { title, status: 404, refreshSeconds: REFRESH_SECONDS, content: notice('warn', why) };
    }
    const { title, end, done, total, next } = task;
    const { subject } = query;
    const about = card('Details', facts({ By: task.actor, Begun: timeAndAge(task.startedAt) }));
    if (end) {
        const result = 'report' in end
            ? end.report
            : notice('bad', [end.failure, done > 0 && ` It had dealt with ${figure(done)} in all.`]);
        // The filter's subject is personal data, so it is kept in this page's address and not with the
        // task.
        const withSubject = (to) => subject ? `${to}&${new URLSearchParams({ subject })}` : to;
        const buttons = [
            next &&
                'report' in end &&
                operator.act &&
                button(withSubject(next.address), next.label, 'primary'),
            button(withSubject(task.back), 'Continue', next ? '' : 'primary'),
        ];
        return { title, content: [result, about, html `<div class="row">${buttons}</div>`] };
    }
    const stopButton = operator.act && total > 1 && html `<button class="button">Stop</button>`;
    // Each refresh resets the focus. With `autofocus` on the form, one Tab reaches the Stop button.
    const form = html `<form class="card inset" method="post" action="${address('stop', { task: task.id, subject })}" tabindex="-1" autofocus>
<p role="status"><b>${figure(done)} of ${figure(total)}.</b> ${task.stop.signal.aborted ? 'Stopping.' : 'It goes on if you leave this page.'}</p>
<progress max="${total}" value="${done}" aria-label="${title}"></progress>
<div>${stopButton}</div>
</form>`;
    return { title, refreshSeconds: REFRESH_SECONDS, content: [form, about] };
}
async function stop({ tasks, query: { task = '', subject } }) {
    await tasks.stop(task);
    return redirect(address('progress', { task, subject }));
}
function runningNotices(tasks) {
    return tasks
        .running()
        .map(({ id, title, actor, done }) => notice('plain', html `Under way: <a href="${address('progress', { task: id })}">${title}</a>, by ${actor}. ${figure(done)} done.`));
}
/** How an action on dead letters ended. `verb` is in the past tense. */
function report(verb, task, skipped = []) {
    const left = task.total - task.done;
    return [
        notice(left > 0 || skipped.length > 0 ? 'warn' : 'good', [
            html `<b>${verb} ${counted(task.done - skipped.length, 'dead letter')}.</b> `,
            skipped.length > 0 && `Skipped ${figure(skipped.length)}. `,
            left > 0 && `It was stopped, with ${figure(left)} to go. Those are still open.`,
        ]),
        skipped.length > 0 &&
            card(skipped.length > MOST_SKIPPED_SHOWN
                ? `The first ${MOST_SKIPPED_SHOWN} that were skipped`
                : 'Skipped', table(skipped.slice(0, MOST_SKIPPED_SHOWN), [
                { label: 'Id', kind: 'short', cell: ({ id }) => letterLink(id) },
                { label: 'Because', cell: ({ reason }) => reason },
                { label: 'Detail', cell: ({ detail }) => detail },
            ])),
    ];
}

// The form that confirms an action, and the code that limits the action to the dead letters that
// the operator was shown.
function confirmationForm({ action, fields, content, label, isFinal, back, other, }) {
    return html `<form class="card inset" method="post" action="${action}">
${hiddenFields({ ...fields, task: randomUUID() })}
${content}
<div class="row"><button class="button ${isFinal ? 'danger' : 'primary'}">${label}</button>${other}${button(back, 'Cancel')}</div>
</form>`;
}
async function begin(visit, plan) {
    const { tasks, form, operator } = visit;
    const id = form.get('task') ?? '';
    if (!/^[\w-]{36}$/.test(id))
        throw new PageRefusal(400, 'This action has not been confirmed.');
    await tasks.start(id, { ...plan, actor: operator.name });
    // If the task has already ended, show its result now. A redirect may reach another instance of
    // the console, which does not know the task.
    const query = {
        task: id,
        subject: visit.query.page === 'erase' ? undefined : visit.query.subject,
    };
    if (tasks.find(id)?.end)
        return progress({ ...visit, query });
    return redirect(address('progress', query));
}
function backTo(parameters) {
    return parameters.id
        ? address('dead-letter', { id: parameters.id })
        : address('dead-letters', parameters);
}
const MOST_CAUSES$2 = 10;
async function countLetters({ deadLetters }, filter) {
    const [groups, ids] = await Promise.all([deadLetters.summary(filter), deadLetters.ids(filter)]);
    return { groups, ids };
}
/**
 * The page that confirms `verb`. Its form carries the letters' ids, and the action affects only
 * those letters.
 */
function confirmLetters(verb, parameters, { groups, ids }, content) {
    const label = `${verb} ${counted(ids.length, 'dead letter')}`;
    const chips = describeFilter(parameters).map(([, text]) => html `<span class="chip">${text}</span>`);
    const title = groups.length > MOST_CAUSES$2
        ? `The largest ${MOST_CAUSES$2} of ${figure(groups.length)} causes`
        : counted(groups.length, 'cause');
    return {
        title: `${label}?`,
        section: 'dead-letters',
        content: [
            html `<div class="row">${chips.length > 0 ? chips : html `<span class="chip">No filter</span>`}</div>`,
            card(title, causeTable(groups.slice(0, MOST_CAUSES$2), parameters)),
            confirmationForm({
                action: address(verb.toLowerCase(), parameters),
                fields: { ids: packIds(ids) },
                content,
                label,
                isFinal: verb === 'Discard',
                back: backTo(parameters),
            }),
        ],
    };
}
/** The page that is shown instead of a confirmation when the action is not possible. */
function cannot(title, why, back) {
    return {
        title,
        section: 'dead-letters',
        content: [notice('warn', why), html `<div>${button(back, 'Back')}</div>`],
    };
}
const IDS_IN_A_BATCH = 500;
function beginOnLetters(visit, verb, { act, report, next }) {
    const { store, form, query } = visit;
    const confirmed = unpackIds(form.get('ids'));
    const { subject, ...shared } = filterParameters(query);
    return begin(visit, {
        title: `${verb} ${counted(confirmed.length, 'dead letter')}`,
        total: confirmed.length,
        back: backTo(shared),
        next,
        async run(task) {
            const skipped = [];
            for (let at = 0; at < confirmed.length && !task.stop.signal.aborted; at += IDS_IN_A_BATCH) {
                const ids = confirmed.slice(at, at + IDS_IN_A_BATCH);
                const letters = await store.deadLetters.list({ ids, state: 'any', limit: ids.length });
                const states = new Map(letters.map(({ id, state }) => [id, state]));
                const open = ids.filter((id) => states.get(id) === 'open');
                for (const id of ids.filter((one) => states.get(one) !== 'open')) {
                    skipped.push({
                        id,
                        reason: 'NO_LONGER_OPEN',
                        detail: `It was ${states.get(id) ?? 'pruned'}.`,
                    });
                }
                const before = at + ids.length - open.length;
                task.done = before;
                if (open.length > 0)
                    skipped.push(...(await act(open, task)));
                // An action that was stopped in the middle of the batch has set `task.done` itself.
                if (!task.isCutShort)
                    task.done = before + open.length;
            }
            return report(task, skipped);
        },
    });
}

const DEFAULT_RATE = 50;
const LEAST_RATE = 0.01;
/** Says that the console has no transport or contract for a consumer, and how to give it one. */
function lacking(what, consumer) {
    const flag = what === 'transport' ? `--to ${consumer}=queue.js` : `--contract ${consumer}=contract.js`;
    return html `<p><b>The console has no ${what} for <bdi>${consumer}</bdi>.</b> Start it with <code>${flag}</code>, or give createConsole <code>consumers: { '${consumer}': { ${what} } }</code>.</p>`;
}
async function confirmRedrive(visit) {
    const { store, query, consumers } = visit;
    const parameters = filterParameters(query);
    const filter = filterOf(parameters);
    const [{ groups: all, ids: allIds }, { groups: uncertain, ids: uncertainIds }] = await Promise.all([
        countLetters(store, filter),
        countLetters(store, { ...filter, uncertain: true }),
    ]);
    const receiverOf = ({ consumer, router }) => router === undefined || (consumers.has(consumer) && !consumers.has(router)) ? consumer : router;
    if (all.some((group) => receiverOf(group) !== receiverOf(all[0])))
        return chooseConsumer(all, receiverOf, parameters);
    const leftIds = new Set(uncertainIds);
    const ids = allIds.filter((id) => !leftIds.has(id));
    const groups = subtract(all, uncertain);
    const leftOut = uncertain.length > 0 &&
        html `<p>Left out until an uncertain step is <a href="${address('resolve', parameters)}">resolved</a>: ${counted(totalOf$1(uncertain), 'dead letter')}.</p>`;
    const back = backTo(parameters);
    if (groups.length === 0 || ids.length === 0)
        return cannot('Nothing to redrive', leftOut || 'No open dead letter matches.', back);
    const consumer = receiverOf(groups[0]);
    if (!consumers.get(consumer)?.transport)
        return cannot('Redrive needs a transport', lacking('transport', consumer), back);
    // If the filter names one route, it must not widen to all the routes of that route's router.
    const scope = (parameters.consumer ?? consumer) === consumer ? { consumer } : { router: consumer };
    const rate = html `<input name="perSecond" type="number" min="${LEAST_RATE}" step="any" value="${DEFAULT_RATE}" placeholder="No limit">`;
    return confirmLetters('Redrive', { ...parameters, ...scope }, { groups, ids }, [
        html `<p>Each is sent to the queue of <bdi>${consumer}</bdi> again, with fresh attempts. Steps that are done are not repeated.</p>`,
        await whatIsSent(visit, ids),
        leftOut && notice('warn', leftOut),
        ids.length > 1 && html `<div class="fields">${field('Messages a second', rate)}</div>`,
    ]);
}
async function whatIsSent({ store, operator }, ids) {
    if (ids.length > 1)
        return html `<p>One that has been corrected is sent with its corrected body.</p>`;
    const letter = await store.deadLetters.show(ids[0]);
    if (!letter?.isCorrected)
        return html `<p>It is sent with its original body.</p>`;
    const shown = operator.readBodies
        ? await store.deadLetters.show(ids[0], { body: true })
        : undefined;
    return [
        notice('warn', 'It has been corrected, and is sent with its corrected body.'),
        shown?.correctedBody && bodyView(shown.correctedBody, []),
    ];
}
/**
 * Subtracts the counts of `some` from `all`, cause by cause. That is quicker than another query
 * about every letter's steps.
 */
function subtract(all, some) {
    const causeOf = ({ filter }) => JSON.stringify(narrowedTo(filter));
    const counts = new Map(some.map((group) => [causeOf(group), group.count]));
    return all
        .map((group) => ({ ...group, count: group.count - (counts.get(causeOf(group)) ?? 0) }))
        .filter(({ count }) => count > 0);
}
function chooseConsumer(groups, receiverOf, parameters) {
    const names = [...new Set(groups.map(receiverOf))];
    const countOf = (name) => totalOf$1(groups.filter((group) => receiverOf(group) === name));
    return {
        title: 'Redrive for which consumer?',
        section: 'dead-letters',
        content: [
            card('Each consumer has its own queue', table(names, [
                {
                    label: 'Consumer',
                    cell: (consumer) => html `<a href="${address('redrive', { ...parameters, consumer })}">${consumer}</a>`,
                },
                { label: 'Dead letters', kind: 'number', cell: (name) => figure(countOf(name)) },
            ])),
            html `<div>${button(backTo(parameters), 'Cancel')}</div>`,
        ],
    };
}
async function redrive(visit) {
    const { consumer = '', router = consumer } = filterParameters(visit.query);
    const to = (visit.consumers.get(router) ?? visit.consumers.get(consumer))?.transport;
    if (!to)
        throw new PageRefusal(400, 'The console has no transport for that consumer.');
    const perSecond = Number(visit.form.get('perSecond') || Infinity);
    if (!(perSecond >= LEAST_RATE))
        throw new PageRefusal(400, `The rate must be at least ${LEAST_RATE}.`);
    let hasSent = false;
    return beginOnLetters(visit, 'Redrive', {
        async act(ids, task) {
            const { actor, stop, done: before } = task;
            const { signal } = stop;
            // The store paces the sends within a batch. This is the pause between two batches.
            if (hasSent)
                await setTimeout(1000 / perSecond, undefined, { signal }).catch(() => { });
            hasSent = true;
            // The transport leads to this consumer's queue, so no other consumer's letter may go through
            // it.
            const result = await visit.store.deadLetters.redrive({ ids, consumer: consumer || router }, {
                ...{ to, perSecond, actor, signal },
                onProgress(progress) {
                    task.done = before + progress.redriven + progress.skipped;
                },
            });
            task.isCutShort = result.stopped === true;
            const reached = new Set([...result.redriven, ...result.skipped.map(({ id }) => id)]);
            const gone = result.stopped ? [] : ids.filter((id) => !reached.has(id));
            return [...result.skipped, ...gone.map((id) => ({ id, reason: 'NO_LONGER_OPEN' }))];
        },
        report: (task, skipped) => report('Redrove', task, skipped),
    });
}

// The pages on which an operator edits a dead letter's body, checks it against its contract, and
// redrives it.
async function editBody(visit) {
    const letter = await findLetter(visit, true);
    const { id, consumer, router, state } = letter;
    const known = knownOf(visit.consumers, letter);
    const body = letter.body && (await messageBehind(letter.body, offloaderOfConsumer(known.consumer)));
    const { correctedBody = body } = letter;
    const obstacles = [
        !known.transport && lacking('transport', router ?? consumer),
        !(known.contract ?? known.catalog ?? known.consumer) && lacking('contract', router ?? consumer),
    ].filter(Boolean);
    if (state !== 'open' || !body || !correctedBody)
        return cannotCorrect(id, `It was ${state}.`);
    if (obstacles.length > 0)
        return cannotCorrect(id, obstacles);
    if (correctedBody.length > MAX_OUTLINED_BYTES) {
        return cannotCorrect(id, 'It is over 1 MiB. Download it, edit the file, and redrive it with the command.');
    }
    const { message, contract } = openBody(body, letter, known);
    // The form has a body when the operator comes back from the confirmation page to edit again.
    const draft = visit.form.has('body') ? Buffer.from(editedTextIn(visit.form)) : correctedBody;
    const lines = outline(draft);
    const text = lines ? indented(lines) : looksBinary(draft) ? '' : textOf(draft);
    return editor(id, text, card('Original body', bodyView(message, storedFaults(letter, message, contract))));
}
function cannotCorrect(id, why) {
    return cannot(`Dead letter ${id} cannot be corrected here`, why, backTo({ id }));
}
function editor(id, text, beside, above) {
    const rows = Math.max(8, Math.min(24, text.split('\n', 24).length + 1));
    // A browser drops a line break right after `<textarea>`. This one is there so that a line break
    // at the start of the text is kept.
    const area = html `<textarea name="body" rows="${rows}" required spellcheck="false" autocapitalize="off">
${multiline(text)}</textarea>`;
    return {
        title: `Correct dead letter ${id}`,
        section: 'dead-letters',
        content: [
            above,
            html `<div class="halves">${beside}<form class="card inset" method="post" action="${address('edit', { id })}">
${field("Corrected body. It must pass the contract, and keep the job's key and subject.", area)}
<div class="row"><button class="button primary">Check</button>${button(backTo({ id }), 'Cancel')}</div>
</form></div>`,
        ],
    };
}
/** A browser sends each line break as CR LF. */
const editedTextIn = (form) => (form.get('body') ?? '').replaceAll('\r\n', '\n');
/**
 * The corrected body and where to send it. The editor's indentation is removed, because it would
 * count toward the size limit.
 */
function correctionOf({ form, consumers }, letter) {
    const { transport: to, ...reader } = knownOf(consumers, letter);
    if (!to || !(reader.contract ?? reader.catalog ?? reader.consumer)) {
        throw new PageRefusal(400, 'The console has no transport or no contract for that consumer.');
    }
    const typed = Buffer.from(editedTextIn(form));
    const lines = outline(typed, Infinity);
    return { ...reader, to, body: lines ? Buffer.from(compact(lines)) : typed };
}
async function checkCorrection(visit) {
    const letter = await findLetter(visit, false);
    const { id } = letter;
    const correction = correctionOf(visit, letter);
    let notCompared;
    try {
        ({ notCompared } = await visit.store.deadLetters.correct(id, { ...correction, dryRun: true }));
    }
    catch (error) {
        const { message } = openBody(correction.body, letter, knownOf(visit.consumers, letter));
        return {
            ...editor(id, editedTextIn(visit.form), ...explainRefusal(error, message)),
            status: 422,
        };
    }
    const label = 'Redrive 1 dead letter with this body';
    return {
        title: `${label}?`,
        section: 'dead-letters',
        content: [
            notCompared.length === 0
                ? notice('good', "It passes the contract, and keeps the job's key and subject.")
                : notice('warn', html `<b>It passes the contract, but its key and subject could not be checked.</b> The original has no readable ${notCompared.map((name) => [code(name), ' '])}to compare with. Make sure that this is the job that was meant.`),
            card('Corrected body', bodyView(correction.body, [])),
            confirmationForm({
                action: address('correct', { id }),
                fields: { body: correction.body.toString() },
                content: html `<p>Dead letter ${id} keeps its original body too, and its history will name you.</p>`,
                label,
                other: html `<button class="button" formaction="${address('edit-again', { id })}">Edit again</button>`,
                back: backTo({ id }),
            }),
        ],
    };
}
/** Why a correction was refused: the body with its faults marked, and a notice that lists them. */
function explainRefusal(error, message) {
    const sent = (faults) => card('What you sent', bodyView(message, faults));
    if (is(error, CorrectionError))
        return [sent([]), notice('bad', error.message)];
    if (!is(error, InvalidMessageError))
        throw error;
    const issues = error.issues.map(({ path, message }) => html `<p>${code(pathText(path))} ${message}</p>`);
    return [
        sent(faultsOf(error)),
        notice('bad', [html `<p><b>The contract refuses it.</b> ${error.hint}</p>`, issues]),
    ];
}
async function correct(visit) {
    const letter = await findLetter(visit, false);
    const { id } = letter;
    const correction = correctionOf(visit, letter);
    return begin(visit, {
        title: `Correct dead letter ${id}`,
        total: 1,
        back: backTo({ id }),
        async run({ actor }) {
            await visit.store.deadLetters.correct(id, { ...correction, actor });
            return notice('good', html `<b>Redrove 1 dead letter with its corrected body.</b>`);
        },
    });
}

async function confirmDiscard({ store, query }) {
    const parameters = filterParameters(query);
    const counted = await countLetters(store, filterOf(parameters));
    if (counted.ids.length === 0)
        return cannot('Nothing to discard', 'No open dead letter matches.', backTo(parameters));
    const warning = html `<p><b>This cannot be undone.</b> Their bodies are removed, and their jobs will never run.</p>`;
    return confirmLetters('Discard', parameters, counted, warning);
}
async function discard(visit) {
    const { deadLetters } = visit.store;
    return beginOnLetters(visit, 'Discard', {
        async act(ids, { actor }) {
            if ((await deadLetters.discard({ ids }, { actor })) === ids.length)
                return [];
            const letters = await deadLetters.list({ ids, state: 'any', limit: ids.length });
            const others = letters.filter(({ state }) => state !== 'discarded');
            return others.map(({ id }) => ({ id, reason: 'NO_LONGER_OPEN' }));
        },
        report: (task, skipped) => report('Discarded', task, skipped),
    });
}

const KINDS = [
    ['jobs', 'Jobs'],
    ['deadLetters', 'Dead letters'],
    ['payloads', 'Payloads'],
    ['outbox', 'Outbox'],
];
const totalOf = (counts) => KINDS.reduce((sum, [kind]) => sum + (counts[kind] ?? 0), 0);
const byKind = (counts) => facts(Object.fromEntries(KINDS.map(([kind, label]) => [label, figure(counts[kind] ?? 0)])));
const unsearched = ({ notSearched }) => notSearched ? [notice('warn', html `${notSearchedText(notSearched)}`)] : [];
function subjectOf({ query: { subject } }) {
    if (subject)
        return subject;
    throw new PageRefusal(400, 'Name the subject to erase.');
}
async function confirmErase(visit) {
    const subject = subjectOf(visit);
    const counts = await visit.store.erase(subject, { dryRun: true });
    const back = address('jobs', { q: subject });
    if (totalOf(counts) === 0) {
        const none = notice('warn', html `Nothing was found of <code>${subject}</code>.`);
        return {
            title: 'Nothing to erase',
            section: 'jobs',
            content: [none, ...unsearched(counts), html `<div>${button(back, 'Back')}</div>`],
        };
    }
    const label = `Erase ${counted(totalOf(counts), 'record')}`;
    return {
        title: `${label}?`,
        heading: html `${label} of <bdi>${subject}</bdi>?`,
        section: 'jobs',
        content: [
            html `<div class="card">${byKind(counts)}</div>`,
            ...unsearched(counts),
            confirmationForm({
                action: address('erase', { subject }),
                fields: Object.fromEntries(KINDS.map(([kind]) => [kind, String(counts[kind] ?? 0)])),
                content: html `<p><b>This cannot be undone.</b> Bodies, results and identifiers are removed for every consumer, and these jobs will never run again. A message that is still in the broker stays there until it is delivered, and then runs nothing.</p>`,
                label,
                isFinal: true,
                back,
            }),
        ],
    };
}
async function erase(visit) {
    const { store, form } = visit;
    const subject = subjectOf(visit);
    const [jobs, deadLetters, payloads, outbox] = KINDS.map(([kind]) => Number(digits(form.get(kind), 'The confirmed number')));
    const confirmed = { jobs, deadLetters, payloads, outbox };
    return begin(visit, {
        title: `Erase ${counted(totalOf(confirmed), 'record')}`,
        total: 1,
        back: address('jobs'),
        async run({ actor }) {
            const now = await store.erase(subject, { dryRun: true });
            if (KINDS.some(([kind]) => (now[kind] ?? 0) > confirmed[kind])) {
                throw new Error('The subject has more records than you confirmed, so nothing was erased. Look again.');
            }
            const erased = await store.erase(subject, { actor });
            return [
                notice('good', html `<b>Erased ${counted(totalOf(erased), 'record')}.</b>`),
                html `<div class="card">${byKind(erased)}</div>`,
                ...unsearched(erased),
                ...(erased.notDeleted ? [notice('warn', html `${notDeletedText(erased.notDeleted)}`)] : []),
            ];
        },
    });
}

/**
 * The most letters to resolve at once. Each letter's steps must be read to learn which step is
 * uncertain.
 */
const MOST_AT_ONCE = 500;
async function confirmResolve(visit) {
    const { store, query } = visit;
    const parameters = filterParameters(query, ['step']);
    const filter = { ...filterOf(parameters), uncertain: true };
    const [all, letters] = await Promise.all([
        store.deadLetters.summary(filter),
        store.deadLetters.list({ ...filter, limit: MOST_AT_ONCE }),
    ]);
    const names = [...new Set(letters.flatMap(({ uncertainSteps }) => uncertainSteps))];
    const withStep = (name) => letters.filter((it) => it.uncertainSteps.includes(name));
    const partial = totalOf$1(all) > MOST_AT_ONCE &&
        notice('plain', `These are among the oldest ${MOST_AT_ONCE} of ${figure(totalOf$1(all))} with an uncertain step. Come back for the rest.`);
    // An answer applies to one named step. Otherwise "the mail was not sent" could also repeat a
    // charge.
    if (query.step === undefined && names.length > 1) {
        return chooseStep(names, (name) => withStep(name).length, parameters, partial);
    }
    const { step = names[0] } = query;
    const chosen = withStep(step);
    if (chosen.length === 0) {
        const why = 'No open dead letter here has an uncertain step.';
        return cannot('Nothing to resolve', why, backTo(parameters));
    }
    const ids = chosen.map(({ id }) => id);
    const groups = await store.deadLetters.summary({ ids });
    return confirmLetters('Resolve', parameters, { groups, ids }, [
        partial,
        hiddenFields({ step, asOf: String(Math.max(...chosen.map((it) => +it.lastSeenAt))) }),
        html `<fieldset><legend>Ask the provider. Did the step ${code(step)} take effect?</legend>
<label><input type="radio" name="as" value="sent" required><b>Sent.</b> A redrive will not repeat it.</label>
<label><input type="radio" name="as" value="not-sent"><b>Not sent.</b> A redrive will call it again.</label>
</fieldset>`,
        chosen.length === 1 && (await fieldsForOne(visit, chosen[0], step)),
    ]);
}
function chooseStep(names, countOf, parameters, above) {
    const link = (step) => html `<a href="${address('resolve', { ...parameters, step })}">${step}</a>`;
    const steps = table(names, [
        { label: 'Step', cell: link },
        { label: 'Dead letters', kind: 'number', cell: (name) => figure(countOf(name)) },
    ]);
    return {
        title: 'Resolve which step?',
        section: 'dead-letters',
        content: [
            above,
            card('Each step needs an answer of its own', steps),
            html `<div>${button(backTo(parameters), 'Cancel')}</div>`,
        ],
    };
}
async function fieldsForOne({ store }, { jobKey = '' }, step) {
    const key = (await store.history({ jobKey }))?.steps.find(({ name }) => name === step)?.key;
    return [
        html `<p class="quiet">The provider's key for this step is ${code(key)}</p>`,
        html `<div class="fields">${field('If sent, what ctx.once is to return, as JSON (optional)', html `<input name="result" autocapitalize="off">`, 'wide')}</div>`,
    ];
}
async function resolve(visit) {
    const { form, store, query } = visit;
    const [as, step] = [form.get('as'), form.get('step')];
    if (as !== 'sent' && as !== 'not-sent')
        throw new PageRefusal(400, 'Choose whether it was sent.');
    if (!step)
        throw new PageRefusal(400, 'This action has not been confirmed.');
    const asOf = new Date(Number(digits(form.get('asOf'), 'The time of the confirmation')));
    const resolution = { as, step, asOf, result: resultOf(form) };
    const { subject, ...shared } = filterParameters(query);
    return beginOnLetters(visit, 'Resolve', {
        async act(ids, { actor }) {
            const { resolved, skipped } = await store.deadLetters.resolveAll({ ids }, { ...resolution, actor });
            const seen = new Set([...resolved, ...skipped].map(({ id }) => id));
            const closed = ids.filter((id) => !seen.has(id));
            return [...skipped, ...closed.map((id) => ({ id, reason: 'NO_LONGER_OPEN' }))];
        },
        report: (task, skipped) => [
            report('Resolved', task, skipped),
            html `<p>They stay open until they are redriven.</p>`,
        ],
        next: { label: 'Redrive…', address: address('redrive', shared) },
    });
}
function resultOf(form) {
    const text = form.get('result')?.trim();
    if (!text)
        return undefined;
    if (form.get('as') !== 'sent')
        throw new PageRefusal(400, 'A step that was not sent has no result.');
    const decoded = tryDecodeForConsume(text, anyJson);
    if (decoded.ok)
        return decoded.value;
    throw new PageRefusal(400, `The result ${decoded.error.issues[0].message}. Text stands in double quotes.`);
}

// The dead letters that a filter selects: their causes, and the newest of them.
const STATES = ['open', 'redriven', 'discarded', 'any'];
const PAGE_SIZE$2 = 25;
const MOST_CAUSES$1 = 50;
async function deadLetters({ store, query, operator, tasks }) {
    const parameters = filterParameters(query, ['state', 'after']);
    const filter = filterOf(parameters);
    const state = STATES.find((name) => name === (query.state ?? 'open'));
    if (!state)
        throw new PageRefusal(400, `A state is one of ${STATES.join(', ')}.`);
    const after = query.after === undefined ? undefined : digits(query.after, 'An id');
    const [groups, uncertain, found] = await Promise.all([
        store.deadLetters.summary(filter),
        store.deadLetters.list({ ...filter, uncertain: true, limit: 1 }),
        store.deadLetters.list({ ...filter, state, order: 'newest', after, limit: PAGE_SIZE$2 + 1 }),
    ]);
    const letters = found.slice(0, PAGE_SIZE$2);
    const here = (more) => address('dead-letters', { ...parameters, state, ...more });
    const needsResolving = uncertain.length > 0;
    const paging = [
        after !== undefined && button(here({}), 'Newest'),
        found.length > PAGE_SIZE$2 && button(here({ after: letters.at(-1)?.id }), 'Older'),
    ].filter(Boolean);
    return {
        title: 'Dead letters',
        heading: html `Dead letters <span class="quiet">${figure(totalOf$1(groups))} open</span>`,
        section: 'dead-letters',
        actions: operator.act &&
            state === 'open' &&
            groups.length > 0 && [
            button(address('redrive', parameters), 'Redrive…', 'primary'),
            needsResolving && button(address('resolve', parameters), 'Resolve…'),
            button(address('discard', parameters), 'Discard…', 'danger'),
        ],
        content: [
            runningNotices(tasks),
            filterForm(parameters, groups, state),
            state === 'open' && after === undefined && causes(groups, parameters, needsResolving),
            card('Newest first', [
                letters.length > 0
                    ? letterTable(letters, state === 'open' && groups.length === 1)
                    : emptyNote(`There are no ${state === 'any' ? '' : state} dead letters here.`),
                paging.length > 0 && html `<div class="inset"><div class="row">${paging}</div></div>`,
            ], tabs('State', STATES.map((name) => [name, here({ state: name }), name === state]))),
        ],
    };
}
function causes(groups, parameters, needsResolving) {
    if (groups.length === 0)
        return undefined;
    const isCut = groups.length > MOST_CAUSES$1;
    const { meaning, cure } = explanationOf(groups[0].reason, needsResolving);
    return [
        groups.length === 1 && notice('plain', `${meaning} ${cure}`),
        card(isCut
            ? `The largest ${MOST_CAUSES$1} of ${figure(groups.length)} causes`
            : counted(groups.length, 'cause'), causeTable(groups.slice(0, MOST_CAUSES$1), parameters)),
    ];
}
function filterForm(parameters, groups, state) {
    const { consumer, reason, subject = '', within, since, until, ...others } = parameters;
    const timeInput = (name, value) => html `<input type="datetime-local" step="1" name="${name}" value="${timeIn(value)?.toISOString().slice(0, 19)}">`;
    function choice(name, chosen) {
        const values = new Set([...groups.map((group) => group[name]), chosen ?? []].flat().sort());
        return select(name, [['', 'Any'], ...[...values].map((value) => [value, value])], chosen);
    }
    const spans = [...SPANS].map(([name, { label }]) => [
        name,
        `In the last ${label}`,
    ]);
    const chips = describeFilter(parameters).map(([name, text]) => html `<a class="chip" title="Remove this filter" href="${address('dead-letters', { ...parameters, state, [name]: undefined })}">${text} <span class="quiet" role="img" aria-label="remove">×</span></a>`);
    return [
        html `<form class="fields" aria-label="Filter">
${hiddenFields({ page: 'dead-letters', state, ...others })}
${field('Consumer', choice('consumer', consumer))}
${field('Reason', choice('reason', reason))}
${field('First seen', select('within', [['', 'At any time'], ...spans], within))}
${field('Or from (UTC)', timeInput('since', since))}
${field('Until (UTC)', timeInput('until', until))}
${field('Subject', html `<input name="subject" value="${verbatim(subject)}" autocapitalize="off">`)}
<button class="button">Filter</button>
</form>`,
        chips.length > 0 &&
            html `<div class="row">${chips}<a href="${address('dead-letters')}">Clear all</a></div>`,
    ];
}

const PAGE_SIZE$1 = 25;
const OPEN_TIMELINES = 3;
const FOUND_AS = {
    subject: 'of this subject',
    key: 'with this key',
    mention: 'with this as one value, or as the id of a message',
};
async function findJobs({ store, operator, query }) {
    const form = (text) => html `<form class="fields" role="search">
${hiddenFields({ page: 'jobs' })}
${field('Subject, key, job key or message id', html `<input type="search" name="q" value="${verbatim(text)}" required autocapitalize="off" ${text === '' && 'autofocus'}>`, 'wide')}
<button class="button primary">Find</button>
</form>`;
    const page = { title: 'Find a job', section: 'jobs' };
    const { q: typed = '' } = query;
    if (typed.trim() === '') {
        const help = html `<p class="quiet">A subject is whom a job is about, such as <code>customer_0042</code>. For a key, give its values in the contract's order, with spaces between or as JSON: <code>["customer 42", 7]</code>.</p>`;
        return { ...page, content: [form(''), help] };
    }
    const offset = offsetIn(query);
    const options = { offset, limit: PAGE_SIZE$1, result: operator.readBodies };
    // A space around the text was usually pasted by accident, but a subject may have one too.
    const exact = await store.search(typed, options);
    const text = exact.foundAs ? typed : typed.trim();
    const found = text === typed ? exact : await store.search(text, options);
    const { foundAs, jobs, total, deadLetters } = found;
    // Offer erasure even if nothing was found, because a subject may have only stored payloads.
    const maybeSubject = foundAs === 'subject' || foundAs === undefined;
    return {
        ...page,
        actions: operator.act &&
            maybeSubject &&
            button(address('erase', { subject: text }), 'Erase this subject…', 'danger'),
        content: [
            form(text),
            foundAs === undefined ? notFoundNotice() : joblessNotices(found),
            foundAs &&
                total > 0 &&
                html `<p class="quiet">${counted(total, 'job')} ${FOUND_AS[foundAs]}${total > 1 && ': the unfinished first, and then the newest'}.</p>`,
            jobs.map(jobCard),
            pager('jobs', { q: text }, { offset, size: PAGE_SIZE$1, total }),
            foundAs &&
                deadLetters.length > 0 &&
                card(`Dead letters ${FOUND_AS[foundAs]}`, letterTable(deadLetters)),
        ],
    };
}
function jobCard(job, at) {
    return card(jobLink(job), html `<div class="inset">${verdict(job)}</div>
<details ${at < OPEN_TIMELINES && 'open'}><summary>Timeline</summary>${timeline(job.events)}</details>`, html `<div class="row"><bdi class="quiet">${job.consumer}</bdi> ${stateBadge(job.state)}</div>`);
}
/**
 * Notices about messages that have no job: erased ones, those in an outbox, and those without a
 * readable key.
 */
function joblessNotices({ erasedAt, inOutbox, deadLetters }) {
    const keyless = deadLetters.filter(({ jobKey, state }) => !jobKey && state === 'open');
    return [
        erasedAt &&
            notice('plain', html `<b>This subject was erased</b> at ${timeAndAge(erasedAt)}. Its earlier records are gone, and a message that was published before then runs nothing.`),
        inOutbox > 0 &&
            notice('warn', html `<b>In an outbox:</b> ${counted(inOutbox, 'message')} of this subject. No broker has had ${inOutbox > 1 ? 'them' : 'it'} yet. <a href="${address('overview')}#outboxes">See the outboxes</a>`),
        keyless.length > 0 &&
            notice('bad', html `<b>Refused before it became a job,</b> since its key could not be read: dead letter ${keyless.map(({ id }) => [letterLink(id), ' '])}`),
    ];
}
function notFoundNotice() {
    return notice('warn', html `<p><b>The store has no record of this.</b> It is no subject, key or job key, it waits in no outbox, and no erasure is on record. Nor is it a value or a message id of the newest ${figure(JOBS_SEARCHED)} jobs.</p>
<p>So no worker has read such a message, or its records were pruned. The producer's audit records say whether it was published. If it was, it is still in the broker, or it arrived unreadable and is among the <a href="${address('dead-letters')}">dead letters</a>.</p>`);
}

// The parts of a page that show consumers' health.
const MOST_OVERDUE = 10;
function tiles(all, consumer) {
    function tile(label, of, tone, href) {
        const count = all.reduce((sum, one) => sum + of(one), 0);
        const value = count > 0 && href ? html `<a href="${href}">${figure(count)}</a>` : figure(count);
        return html `<div class="tile ${count > 0 && tone}"><dt>${label}</dt><dd>${value}</dd></div>`;
    }
    return html `<dl class="tiles">${[
        tile('Open dead letters', (one) => one.openDeadLetters, 'bad', address('dead-letters', { consumer })),
        tile('Overdue jobs', (one) => one.overdue, 'warn', '#overdue'),
        tile('Running', (one) => one.running),
        tile('Waiting to retry', (one) => one.waiting, undefined, address('waiting', { consumer })),
        tile('Outbox backlog', (one) => one.outbox?.backlog ?? 0, all.some((one) => one.outbox?.isOverdue) ? 'warn' : undefined),
    ]}</dl>`;
}
const CONDITIONS = {
    working: undefined,
    failing: ['bad', 'failing'],
    paused: ['bad', 'failing, paused'],
    'rate-limited': ['warn', 'rate-limited'],
    absent: ['warn', 'no worker'],
};
/**
 * Whether a consumer needs a notice as well as its badge. When a router has no worker, all its
 * routes are absent at once, so those with no waiting or overdue jobs get only the badge.
 */
function needsNotice({ activity, waiting, overdue }) {
    const isIdle = activity?.condition === 'absent' && waiting + overdue === 0;
    return (activity !== undefined &&
        (activity.failures.length > 0 || (activity.condition !== 'working' && !isIdle)));
}
/** Notices of what is going wrong now. A consumer's own page has a notice even when all is well. */
function troubles(all, isOwnPage) {
    return all.map((one) => {
        const { consumer, activity, waiting } = one;
        if (!activity || !(isOwnPage || needsNotice(one)))
            return undefined;
        const [tone] = CONDITIONS[activity.condition] ?? [
            activity.failures.length > 0 ? 'warn' : 'plain',
        ];
        return notice(tone, [
            html `<b><bdi>${consumer}</bdi>:</b> ${activityText(activity, Date.now()).join(' ')} `,
            waiting > 0 && html `<a href="${address('waiting', { consumer })}">See the jobs that wait</a>`,
        ]);
    });
}
function whyOverdue(all) {
    const late = all.filter(({ overdue }) => overdue > 0);
    if (late.some(({ activity }) => (activity?.condition ?? 'working') !== 'working')) {
        return 'Workers that are failing, paused or absent take few jobs. See above';
    }
    return 'No delivery came back: too few workers, or the broker dropped it';
}
function healthBadge({ overdue, openDeadLetters, outbox, activity, }) {
    const condition = activity && CONDITIONS[activity.condition];
    const hasFailures = activity && activity.failures.length > 0;
    const badges = [
        condition ? badge(...condition) : hasFailures && badge('warn', 'recent failures'),
        openDeadLetters > 0 && badge('bad', 'dead letters'),
        overdue > 0 && badge('warn', 'overdue jobs'),
        outbox?.isOverdue && badge('warn', 'outbox overdue'),
    ].filter(Boolean);
    return badges.length > 0 ? badges.map((one) => [one, ' ']) : badge('good', 'healthy');
}
function consumerTable(all, within) {
    if (all.length === 0)
        return emptyNote('No consumer has recorded anything in this store yet.');
    return table(all, [
        {
            label: 'Consumer',
            cell: ({ consumer }) => html `<a href="${address('overview', { consumer, within })}">${consumer}</a>`,
        },
        { label: 'Health', cell: healthBadge },
        { label: 'Running', kind: 'number', cell: (one) => tally(one.running) },
        {
            label: 'Waiting',
            kind: 'number',
            cell: (one) => tally(one.waiting, address('waiting', { consumer: one.consumer })),
        },
        {
            label: 'Overdue',
            kind: 'number',
            cell: ({ overdue, consumer }) => tally(overdue, `${address('overview', { consumer })}#overdue`),
        },
        {
            label: 'Dead letters',
            kind: 'number',
            cell: ({ openDeadLetters, consumer }) => tally(openDeadLetters, address('dead-letters', { consumer })),
        },
    ]);
}
function outboxes(all) {
    const rows = all.flatMap(({ consumer, outbox }) => (outbox ? { name: consumer, ...outbox } : []));
    if (rows.length === 0)
        return undefined;
    const overdue = [badge('warn', 'overdue'), ' Is its relay running, and its broker up?'];
    return card(html `<span id="outboxes">Outboxes</span>`, table(rows, [
        { label: 'Outbox', cell: ({ name }) => name },
        {
            label: 'Health',
            cell: ({ isOverdue }) => (isOverdue ? overdue : badge('good', 'on time')),
        },
        { label: 'Backlog', kind: 'number', cell: ({ backlog }) => tally(backlog) },
        { label: 'Oldest', kind: 'number', cell: ({ oldestAt }) => age(oldestAt) },
    ]));
}
function overdueJobs(all) {
    const jobs = all
        .flatMap(({ consumer, oldestOverdue }) => oldestOverdue.map((job) => ({ ...job, consumer })))
        .sort((a, b) => a.dueAt.getTime() - b.dueAt.getTime())
        .slice(0, MOST_OVERDUE);
    if (jobs.length === 0)
        return undefined;
    return card(html `<span id="overdue">Longest overdue</span>`, table(jobs, [
        { label: 'Job', cell: jobLink },
        { label: 'Consumer', cell: (job) => job.consumer },
        { label: 'State', cell: (job) => stateBadge(job.state) },
        { label: 'Was due', kind: 'number', cell: (job) => age(job.dueAt) },
    ]), html `<span class="quiet">${whyOverdue(all)}</span>`);
}

// A stacked bar chart over time. Positions are percentages, so the chart fills any width while its
// text keeps its size.
/** The share of the height that the bars get, in percent. The time labels take the rest. */
const BASELINE = 88;
/**
 * The smallest height of a bar's segment, so that one failure among thousands of jobs is still
 * visible.
 */
const LEAST_HEIGHT = 1.2;
const DAY_MS = 86_400_000;
const short = new Intl.NumberFormat('en-US', { notation: 'compact' }).format;
const percent = (value) => `${value.toFixed(2)}%`;
const sum = (counts) => counts.reduce((total, count) => total + count, 0);
function plot({ starts, stepMs, tickMs, series }) {
    const totals = starts.map((_, at) => sum(series.map(({ counts }) => counts[at])));
    const top = roundUp(Math.max(...totals));
    const width = 100 / starts.length;
    const describe = (count) => series.map((one) => `${figure(count(one))} ${one.label}`).join(', ');
    const grid = [0, 0.5, 1].map((share) => {
        const y = percent(BASELINE * (1 - share));
        return html `<line x1="0" x2="100%" y1="${y}" y2="${y}"/><text x="-8" y="${y}" dy="4" text-anchor="end">${short(top * share)}</text>`;
    });
    const ticks = starts.map((start, at) => {
        if (start.getTime() % tickMs !== 0 || at > starts.length * 0.96)
            return undefined;
        const label = tickMs < DAY_MS ? utc(start).slice(11, 16) : utc(start).slice(5, 10);
        const isMinor = (start.getTime() / tickMs) % 2 === 1;
        return html `<text class="${isMinor && 'minor'}" x="${percent(at * width)}" y="98%" text-anchor="middle">${label}</text>`;
    });
    const bars = starts.map((start, at) => {
        let y = BASELINE;
        const parts = series.map(({ tone, counts }) => {
            if (counts[at] === 0)
                return undefined;
            const height = Math.max((counts[at] / top) * BASELINE, LEAST_HEIGHT);
            y -= height;
            return html `<rect class="${tone}" x="${percent((at + 0.12) * width)}" y="${percent(y)}" width="${percent(0.76 * width)}" height="${percent(height)}"/>`;
        });
        return (totals[at] > 0 &&
            html `<g><title>${utc(start)}: ${describe(({ counts }) => counts[at])}</title>${parts}</g>`);
    });
    const legend = series.map(({ label, tone, counts }) => html `<span><span class="swatch ${tone}"></span>${figure(sum(counts))} <span class="quiet">${label}</span></span>`);
    const rows = table(starts.flatMap((_, at) => (totals[at] > 0 ? at : [])), [
        { label: 'From', cell: (at) => time(starts[at]) },
        ...series.map(({ label, counts }) => ({
            label,
            kind: 'number',
            cell: (at) => figure(counts[at]),
        })),
    ]);
    return html `<figure class="plot">
<figcaption>${legend}<span class="quiet">${duration(stepMs)} a bar, times in UTC</span></figcaption>
<svg role="img" aria-label="Outcomes since ${utc(starts[0])}: ${describe(({ counts }) => sum(counts))}">${grid}${ticks}${bars}</svg>
</figure>
<details><summary>The same as a table</summary>${rows}</details>`;
}
/** Rounds a count up to a round, even number, so that the middle grid line has a whole label. */
function roundUp(count) {
    const unit = 10 ** Math.floor(Math.log10(Math.max(count, 1)));
    const candidates = [1, 1.2, 1.6, 2, 3, 4, 6, 8, 10].map((factor) => factor * unit);
    return candidates.find((top) => top >= count && top % 2 === 0);
}

// The overview page, which shows the health of all consumers or of one consumer.
/** For each time span: the minutes in one bar, and the minutes between two labels. */
const SCALES = {
    '1h': [1, 10],
    '24h': [20, 180],
    '7d': [120, 1440],
};
const MOST_CAUSES = 5;
async function overview({ store, query, tasks }) {
    const { consumer, within = '24h' } = query;
    if (consumer !== undefined)
        checked(() => checkName(consumer, 'A consumer'));
    const since = new Date(Date.now() - spanOf(within).ms);
    const [stepMs, tickMs] = SCALES[within].map((minutes) => minutes * 60_000);
    const [all, outcomes, causes] = await Promise.all([
        // A router's routes have pages of their own.
        store
            .health({ consumer })
            .then((it) => it.filter((one) => one.consumer === (consumer ?? one.consumer))),
        outcomesInHalves(store, { consumer, since, stepMs }),
        store.deadLetters.summary({ consumer }),
    ]);
    if (consumer !== undefined && all.length === 0) {
        throw new PageRefusal(404, `The store has no record of a consumer named ${consumer}.`);
    }
    const spans = tabs('Span of time', [...SPANS.keys()].map((name) => [
        name,
        address('overview', { consumer, within: name }),
        name === within,
    ]));
    const more = causes.length > MOST_CAUSES ? `All ${figure(causes.length)} causes` : 'All dead letters';
    const allCauses = html `<a href="${address('dead-letters', { consumer })}">${more}</a>`;
    return {
        title: consumer ?? 'Overview',
        heading: consumer && html `<bdi>${consumer}</bdi> ${healthBadge(all[0])}`,
        section: 'overview',
        content: [
            runningNotices(tasks),
            troubles(all, consumer !== undefined),
            tiles(all, consumer),
            card(`Outcomes in the last ${spanOf(within).label}`, outcomesPlot(outcomes, stepMs, tickMs), spans),
            consumer === undefined && card('Consumers', consumerTable(all, within)),
            outboxes(all),
            causes.length > 0 &&
                card('Largest causes of dead letters', causeTable(causes.slice(0, MOST_CAUSES)), allCauses),
            overdueJobs(all),
        ],
    };
}
/**
 * A database runs one query on one core, so counting two halves concurrently takes about half as
 * long.
 */
async function outcomesInHalves(store, span) {
    const middle = Math.round((span.since.getTime() + Date.now()) / 2 / span.stepMs) * span.stepMs;
    const halves = await Promise.all([
        store.outcomes({ ...span, until: new Date(middle - 1) }),
        store.outcomes({ ...span, since: new Date(middle), until: new Date() }),
    ]);
    return halves.flat();
}
function outcomesPlot(steps, stepMs, tickMs) {
    const counts = (of) => steps.map(of);
    const series = [
        { label: 'dead-lettered', tone: 'bad', counts: counts((step) => step.deadLettered) },
        { label: 'retried', tone: 'warn', counts: counts((step) => step.retry) },
        { label: 'completed', tone: 'good', counts: counts((step) => step.completed) },
        {
            label: 'deferred or duplicate',
            tone: 'plain',
            counts: counts((step) => step.deferred + step.duplicate),
        },
    ];
    if (series.every((one) => one.counts.every((count) => count === 0))) {
        return emptyNote('No delivery ended in this time.');
    }
    return plot({ starts: steps.map(({ at }) => at), stepMs, tickMs, series });
}

// The jobs that wait for another attempt, by the error that made them wait.
const PAGE_SIZE = 50;
async function waiting({ store, query }) {
    if (query.consumer !== undefined)
        checked(() => checkName(query.consumer, 'A consumer'));
    const offset = offsetIn(query);
    const all = (await store.health({ consumer: query.consumer })).filter((one) => one.waiting > 0);
    const page = { title: 'Waiting to retry', section: 'overview' };
    if (all.length === 0)
        return { ...page, content: card('Jobs', emptyNote('No job is waiting.')) };
    if (all.length > 1) {
        const counts = table(all, [
            { label: 'Consumer', cell: ({ consumer }) => consumer },
            {
                label: 'Waiting',
                kind: 'number',
                cell: (one) => tally(one.waiting, address('waiting', { consumer: one.consumer })),
            },
        ]);
        return { ...page, content: card('By consumer', counts) };
    }
    const [{ consumer, waiting: total }] = all;
    const jobs = await store.waitingJobs(consumer, { offset, limit: PAGE_SIZE });
    const byCause = new Map();
    for (const job of jobs)
        byCause.set(causeOf(job), [...(byCause.get(causeOf(job)) ?? []), job]);
    const groups = [...byCause].sort(([, a], [, b]) => b.length - a.length);
    return {
        ...page,
        heading: html `Waiting to retry <span class="quiet">${figure(total)} of <bdi>${consumer}</bdi></span>`,
        content: [
            groups.map(([cause, ofCause]) => card(html `${code(cause)} <span class="quiet">${counted(ofCause.length, 'job')}</span>`, table(ofCause, [
                { label: 'Job', cell: jobLink },
                { label: 'Attempts', kind: 'number', cell: (job) => job.attempts },
                { label: 'Due', kind: 'number', cell: ({ dueAt }) => dueAt && timeAndAge(dueAt) },
            ]))),
            pager('waiting', { consumer }, { offset, size: PAGE_SIZE, total }),
        ],
    };
}
function causeOf(job) {
    return errorText(causeOfWaiting(job)?.error) ?? job.reason ?? 'Redriven';
}

// Every page and form, and the rights that it needs beyond `read`.
const ROUTES = [
    ['GET', 'overview', [], overview],
    ['GET', 'waiting', [], waiting],
    ['GET', 'dead-letters', [], deadLetters],
    ['GET', 'dead-letter', [], deadLetter],
    ['GET', 'body', ['readBodies'], withBody],
    ['GET', 'download', ['readBodies'], download],
    ['GET', 'jobs', [], findJobs],
    ['GET', 'job', [], job],
    ['GET', 'redrive', ['act'], confirmRedrive],
    ['POST', 'redrive', ['act'], redrive],
    ['GET', 'resolve', ['act'], confirmResolve],
    ['POST', 'resolve', ['act'], resolve],
    ['GET', 'discard', ['act'], confirmDiscard],
    ['POST', 'discard', ['act'], discard],
    ['GET', 'erase', ['act'], confirmErase],
    ['POST', 'erase', ['act'], erase],
    ['GET', 'edit', ['act', 'readBodies'], editBody],
    ['POST', 'edit', ['act', 'readBodies'], checkCorrection],
    ['POST', 'edit-again', ['act', 'readBodies'], editBody],
    ['POST', 'correct', ['act', 'readBodies'], correct],
    ['GET', 'progress', [], progress],
    ['POST', 'stop', ['act'], stop],
];

/**
 * The deadline for each stage of a request. A store lets a search run for minutes, but nobody waits
 * that long for a page.
 */
const DEADLINE_MS = 10_000;
function withinDeadline(work, status, what) {
    const late = () => new PageRefusal(status, `${what} within ${DEADLINE_MS / 1000} seconds.`);
    return withDeadline(work, DEADLINE_MS, late);
}
/**
 * Creates the operator console, to mount in your own server. It shows consumers' health, jobs and
 * dead letters, and lets an operator act on them. `authorize` decides who may do what.
 */
function createConsole(options) {
    const { store, authorize, consumers, origin } = checkOptions(options);
    const tasks = new Tasks();
    const app = new Hono({
        getPath: ({ url }) => `/${new URL(url).searchParams.get('page') ?? 'overview'}`,
    });
    app.use(async (c, next) => {
        refuseCrossSite(c.req.raw, origin);
        const verdict = await withinDeadline(authorize(c.env.native), 500, 'authorize did not answer');
        if (isResponse(verdict))
            return verdict;
        if (!verdict)
            throw new PageRefusal(403, 'You may not open this console.');
        const operator = checkOperator(verdict);
        demand(operator, 'read');
        c.set('operator', operator);
        return next();
    });
    for (const [method, name, rights, show] of ROUTES) {
        app.on(method, `/${name}`, async ({ req, env, var: { operator } }) => {
            demand(operator, ...rights);
            const form = method === 'POST'
                ? await withinDeadline(readForm(req.raw, env.parsedForm), 400, 'The form did not arrive')
                : new URLSearchParams();
            const query = Object.fromEntries(new URL(req.url).searchParams);
            const visit = { store, consumers, tasks, operator, query, form };
            const page = await withinDeadline(show(visit), 503, 'The store did not answer');
            return isResponse(page) ? page : render(page, operator);
        });
    }
    app.notFound((c) => render(refusalPage(new PageRefusal(404, 'There is no such page.')), c.var.operator));
    app.onError((error, c) => render(refusalPage(error), c.var.operator));
    async function handle(...[request, arrival]) {
        try {
            return await app.fetch(request, arrival);
        }
        catch (thrown) {
            // Hono's `onError` gets only Errors. Hono rethrows any other thrown value.
            return render(refusalPage(thrown));
        }
    }
    const node = nodeHandler(handle);
    return {
        node: (request, response) => node(request, response),
        fastify: fastifyPlugin(handle),
        fetch: (request) => handle(request, { native: request }),
        close: () => tasks.close(),
    };
}
/**
 * Some servers replace the global `Response`, so `instanceof` would miss the platform's own class.
 */
function isResponse(value) {
    return typeof Object(value).arrayBuffer === 'function';
}

// The console as a server of its own, for one operator who holds a token.
const COOKIE = 'queue-contract-console';
const secret = (bytes) => randomBytes(bytes).toString('base64url');
/**
 * Starts the console on an HTTP server of its own, and resolves once it is listening. Anyone who
 * has the returned `url` can use the console.
 */
async function serveConsole(options) {
    const { store, consumers, port = 0, host = '127.0.0.1', operator: given, ...rest } = options;
    refuseUnknown(rest, 'serveConsole');
    wholeNumber(port, 'port', 0, 65_535);
    // Node would take an empty host to mean all network interfaces.
    if (typeof host !== 'string' || host === '')
        throw new TypeError('host must be an address.');
    const operator = checkOperator(given ?? { name: userName(), read: true, readBodies: true, act: true });
    const [token, session] = [secret(24), secret(24)];
    // A browser sends a cookie to every port of a host, but only under the cookie's path. Other
    // programs on this machine cannot guess the path, and so are never sent the cookie.
    const path = `/${secret(12)}/`;
    async function authorize({ url, headers }) {
        const { pathname, searchParams } = new URL(`http://console${url}`);
        if (!isOwnName(new URL(`http://${headers.host}`).hostname, host)) {
            throw new PageRefusal(403, 'The console answers only at the address that it printed.');
        }
        if (await timingSafeEqual(searchParams.get('token') ?? '', token)) {
            const cookie = serialize(COOKIE, session, { path, httpOnly: true, sameSite: 'Lax' });
            return redirect(path, { 'set-cookie': cookie });
        }
        const presented = parse(headers.cookie ?? '', COOKIE)[COOKIE] ?? '';
        if (pathname === path && (await timingSafeEqual(presented, session)))
            return operator;
        throw new PageRefusal(401, 'Open the address that was printed when this console started.');
    }
    const mounted = createConsole({ store, consumers, authorize });
    const server = createServer(mounted.node);
    await once(server.listen(port, host), 'listening');
    // Warm the store up. Its first health query may read every job, and can run while the operator is
    // still opening the address.
    store.health().catch(() => { });
    const bound = server.address();
    const reachable = ['0.0.0.0', '::'].includes(bound.address) ? '127.0.0.1' : bound.address;
    return {
        url: `http://${isIP(reachable) === 6 ? `[${reachable}]` : reachable}:${bound.port}/?token=${token}`,
        async close() {
            server.close();
            server.closeAllConnections();
            await mounted.close();
        },
    };
}
/**
 * Guards against DNS rebinding, in which another site points its own host name at this server. An
 * IP address cannot be rebound.
 */
function isOwnName(hostname, host) {
    const isAddress = isIP(hostname.replace(/^\[|\]$/g, '')) !== 0;
    return isAddress || hostname === 'localhost' || hostname === host.toLowerCase();
}

var serve = /*#__PURE__*/Object.freeze({
    __proto__: null,
    serveConsole: serveConsole
});

export { createConsole, serve, serveConsole };
