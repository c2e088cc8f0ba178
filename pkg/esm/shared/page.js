import { html, raw } from 'hono/html';
import { MAX_MESSAGE_BYTES, keyFields, subjectField } from './boundary.js';
import { reachableFrom, referencesIn, readVersions, mergeEqualDefinitions, count, plainLines } from './read-contract.js';

// Decides where on the page each definition is shown. Each is shown once, and every other use is a
// link. The page therefore grows with the size of the schemas, not with the number of paths through
// them.
class Anchors {
    #ids;
    #taken;
    #uses;
    constructor(roots) {
        /** The definitions that need a section of their own. The set grows as links are written. */
        this.linked = new Set();
        this.#ids = new Map();
        this.#taken = new Map();
        this.#uses = new Map();
        for (const { shape } of reachableFrom(roots)) {
            for (const { target } of referencesIn(shape)) {
                this.#uses.set(target, (this.#uses.get(target) ?? 0) + 1);
            }
        }
    }
    /** An id like `name` that no other element has. */
    newId(name) {
        const wanted = name.replace(/[^\p{L}\d_./-]+/gu, '-') || '-';
        const times = (this.#taken.get(wanted) ?? 0) + 1;
        this.#taken.set(wanted, times);
        return times === 1 ? wanted : `${wanted}~${times}`;
    }
    /** Records that the definition is shown in the element with this id. */
    place(definition, id) {
        this.#ids.set(definition, id);
    }
    /**
     * Whether a definition can be shown inline: it is used only once, and has not been placed yet.
     */
    canStandInline(definition) {
        return this.#uses.get(definition) === 1 && !this.#ids.has(definition);
    }
    idOf(definition) {
        if (!this.#ids.has(definition)) {
            this.place(definition, this.newId(definition.name));
            this.linked.add(definition);
        }
        return this.#ids.get(definition);
    }
}

// Renders a shape as HTML: a line that gives its type, and below that its contents.
/** A definition that is used once is shown inline, but only down to this depth of nesting. */
const DEEPEST_INLINE = 12;
const SCALARS = {
    date: 'date (RFC 3339 string)',
    bigint: 'big integer (decimal string)',
};
const joined = (parts, separator) => html `${parts.flatMap((part, index) => (index === 0 ? [part] : [separator, part]))}`;
const code = (text) => html `<code>${text}</code>`;
const plural = (count, noun) => `${count} ${noun}${count === 1 ? '' : 's'}`;
function renderShape(shape, anchors) {
    const { label, notes, rows } = draw(shape, anchors, 0);
    const isPlainObject = shape.kind === 'object' && rows.length > 0;
    return html `${!isPlainObject && html `<p class="type">${label}</p>`}${notes}${rows.length > 0 && html `<ul class="fields">${rows}</ul>`}`;
}
function row(head, drawing, depth, isRequired = false) {
    const { label, notes, rows, noun = 'field' } = drawing;
    const inner = rows.length > 0 &&
        html `<details${depth === 0 && html ` open`}><summary>${plural(rows.length, noun)}</summary><ul class="fields">${rows}</ul></details>`;
    const badge = isRequired && html ` <span class="required">required</span>`;
    return html `\n<li>${head} <span class="type">${label}</span>${badge}${notes}${inner}</li>`;
}
function draw(shape, anchors, depth) {
    const drawing = drawForm(shape, anchors, depth);
    return { ...drawing, notes: [...renderNotes(shape), ...drawing.notes] };
}
function drawForm(shape, anchors, depth) {
    const inner = (part) => draw(part, anchors, depth + 1);
    const plain = (label) => ({
        label: html `${label}`,
        notes: [],
        rows: [],
    });
    switch (shape.kind) {
        case 'any':
            return plain('any value');
        case 'never':
            return plain('not allowed');
        case 'scalar':
            return plain(SCALARS[shape.type] ?? shape.type);
        case 'literals':
            return plain(joined(shape.values.map((value) => code(JSON.stringify(value))), ' or '));
        case 'reference': {
            const { target } = shape;
            if (depth < DEEPEST_INLINE && anchors.canStandInline(target))
                return inner(target.shape);
            return plain(html `<a href="#${anchors.idOf(target)}">${target.name}</a>`);
        }
        case 'object': {
            const field = ({ name, isRequired, shape: value }) => row(html `<b>${name}</b>`, inner(value), depth, isRequired);
            const others = shape.others.map(({ pattern, shape: value }) => {
                const anyKey = shape.fields.length + shape.others.length > 1 ? 'any other key' : 'any key';
                const keys = pattern === undefined ? anyKey : html `keys like ${code(pattern)}`;
                return row(html `<i>${keys}</i>`, inner(value), depth);
            });
            const notes = shape.isClosed ? [html `<p class="rules">Other fields are refused.</p>`] : [];
            return {
                label: html `object`,
                notes,
                rows: [...shape.fields.map(field), ...others],
                noun: 'field',
                tag: tagOf(shape.fields),
            };
        }
        case 'array': {
            if (shape.prefix.length === 0) {
                const item = draw(shape.rest, anchors, depth);
                const isChoice = item.rows.length === 0 && ['union', 'literals'].includes(shape.rest.kind);
                return { ...item, label: html `array of ${isChoice ? html `(${item.label})` : item.label}` };
            }
            const rows = shape.prefix.map((item, index) => row(html `<b>${index}</b>`, inner(item), depth, index < shape.minItems));
            if (shape.rest.kind !== 'never')
                rows.push(row(html `<i>further items</i>`, inner(shape.rest), depth));
            return { label: html `tuple`, notes: [], rows, noun: 'item' };
        }
        case 'union':
        case 'intersection':
            return combine(shape.kind, shape.parts.map(inner), depth);
    }
}
function tagOf(fields) {
    for (const { name, shape } of fields) {
        if (shape.kind !== 'literals' || shape.values.length > 1)
            continue;
        return html `<b>${name}: ${JSON.stringify(shape.values[0])}</b>`;
    }
    return undefined;
}
/**
 * Renders a union or an intersection. It takes one line, as in "object or null", if at most one
 * part has notes or rows.
 */
function combine(kind, parts, depth) {
    const [word, whole, noun] = kind === 'union' ? [' or ', 'one of', 'alternative'] : [' and ', 'all of', 'part'];
    const detailed = parts.filter(({ notes, rows }) => notes.length + rows.length > 0);
    if (detailed.length > 1) {
        return {
            label: html `${whole}`,
            notes: [],
            rows: parts.map((part) => row(part.tag, part, depth)),
            noun,
        };
    }
    return {
        ...(detailed[0] ?? parts[0]),
        label: joined(parts.map(({ label }) => label), word),
    };
}
function renderNotes({ description, isDeprecated, rules = {} }) {
    const stated = Object.entries(rules).map(([keyword, value]) => {
        if (value === undefined)
            return html `${keyword} (see the schema)`;
        const isText = typeof value === 'string' && keyword !== 'default';
        return html `${keyword} ${code(isText ? value : JSON.stringify(value))}`;
    });
    return [
        ...(isDeprecated ? [html `<p class="deprecated">deprecated</p>`] : []),
        ...(description ? [html `<p class="prose" dir="auto">${description}</p>`] : []),
        ...(stated.length > 0 ? [html `<p class="rules">${joined(stated, ' · ')}</p>`] : []),
    ];
}

const STYLE = `
:root {
  color-scheme: light dark;
  --page: #fff; --panel: #f5f6f8; --text: #1b1f24; --quiet: #59616c; --line: #dadee3;
  --link: #0a58c2; --required: #9a4a00; --deprecated: #b3202c;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #14171b; --panel: #1d2127; --text: #e4e7eb; --quiet: #9ca5b0; --line: #333a43;
    --link: #7db4ff; --required: #f0b46e; --deprecated: #ff9199;
  }
}
body {
  margin: 0; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; overflow-wrap: anywhere;
}
header, nav, main { padding: 1rem; min-width: 0; }
main { max-width: 54rem; }
nav { background: var(--panel); max-height: 40vh; overflow-y: auto; }
h1 { margin: 0; font-size: 1.6rem; }
h2 { margin: 1.5rem 0 .5rem; font-size: .8rem; letter-spacing: .06em; text-transform: uppercase; color: var(--quiet); }
main > h2:first-child { margin-top: 0; }
h3 { margin: 0 0 .25rem; font-size: 1.25rem; }
h3 a { color: inherit; }
a { color: var(--link); text-decoration: none; }
a:hover, .type a { text-decoration: underline; }
p { margin: .15rem 0; }
ul { margin: 0; padding: 0; list-style: none; }
nav li { padding: .15rem 0; }
code, b { font: .9em ui-monospace, monospace; }
b { font-weight: 700; }
code { padding: .05em .3em; border-radius: 4px; background: var(--panel); }
small, dt, summary, .type, .rules { color: var(--quiet); font-weight: 400; }
.rules, .required, .deprecated, summary { font-size: .87rem; }
.required { color: var(--required); white-space: nowrap; }
.fields > li > :is(b, i, .type) { margin-right: .3em; }
.deprecated { color: var(--deprecated); }
.prose { white-space: pre-line; }
section { padding: 1.25rem 0 1.75rem; border-top: 2px solid var(--line); }
section:target > h3 { color: var(--link); }
dl { display: grid; grid-template-columns: 9rem 1fr; gap: .15rem .5rem; margin: .5rem 0; }
dd { margin: 0; }
summary { cursor: pointer; padding: .15rem 0; }
.version { margin-top: .75rem; }
.version > summary { padding: .4rem .6rem; border-radius: 6px; background: var(--panel); color: inherit; font-size: 1rem; font-weight: 600; }
.fields > li { padding: .4rem 0; border-top: 1px solid var(--line); }
.fields .fields { padding-left: min(1.25rem, 2.5vw); border-left: 2px solid var(--line); }
.fields .fields > li:first-child { border-top: 0; }
@media (min-width: 60rem) {
  body { display: grid; grid-template: auto 1fr / 19rem 1fr; column-gap: 1.5rem; }
  nav { grid-area: 1 / 1 / 3; position: sticky; top: 0; height: 100vh; max-height: none; box-sizing: border-box; }
}
`;

// The page that `docs` writes: one file, with no script and nothing to fetch. hono's `html` escapes
// whatever is put into it.
function renderPage(title, listed, unreadable) {
    const read = listed.map((contract) => ({ ...contract, versions: readVersions(contract.file) }));
    const roots = read.flatMap(({ versions }) => versions);
    mergeEqualDefinitions(roots);
    const anchors = new Anchors(roots);
    const entries = read.map((entry) => ({ ...entry, id: anchors.newId(entry.location) }));
    for (const { id, versions } of entries) {
        for (const version of versions) {
            anchors.place(version, version.number === undefined ? id : anchors.newId(`${id}/v${version.number}`));
        }
    }
    const contracts = entries.filter(({ isShared }) => !isShared);
    const shared = entries.filter(({ isShared }) => isShared);
    const main = contracts.map((entry) => renderContract(entry, anchors));
    const parts = shared.map((entry) => renderContract(entry, anchors));
    for (const definition of anchors.linked) {
        const heading = html `<h3>${definition.name}</h3>`;
        parts.push(html `\n<section id="${anchors.idOf(definition)}">${heading}${renderShape(definition.shape, anchors)}</section>`);
    }
    const missing = unreadable.length > 0 &&
        html `<p class="deprecated">Could not be read: ${joined(unreadable.map(code), ', ')}</p>`;
    return String(html `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${raw(STYLE)}</style>
<header><h1>${title}</h1><p class="rules">${plural(contracts.length, 'contract')}</p>${missing}</header>
<nav aria-label="Contracts">${renderIndex(contracts)}${shared.length > 0 && html `<h2>Shared schemas</h2>${renderIndex(shared)}`}</nav>
<main><h2>Contracts</h2>${main}${parts.length > 0 && html `\n<h2>Shared schemas</h2>${parts}`}</main>
</html>`);
}
function renderIndex(entries) {
    const items = entries.map(({ id, file }) => html `\n<li><a href="#${id}">${file.name}</a>${file.owner && html ` <small>${file.owner}</small>`}</li>`);
    return html `<ul>${items}</ul>`;
}
function renderContract({ id, file, location, versions }, anchors) {
    const about = renderFacts({
        Owner: file.owner,
        File: code(location),
        'Version field': file.versions && code(file.versionField),
        // A plain schema only has the default limit, which says nothing about its messages.
        'Size limit': (file.versions || file.maxBytes !== MAX_MESSAGE_BYTES) &&
            `${count(file.maxBytes)} bytes`,
    });
    const description = file.description && plainLines(file.description);
    const bodies = versions.toReversed().map((version, index) => {
        const { number, shape } = version;
        const key = keyFields(file, number);
        const subject = subjectField(file, number);
        const facts = renderFacts({
            'Idempotency key': key && joined(key.map(code), ', '),
            Subject: subject && code(subject),
        });
        // A plain schema's description is also its contract's, and should not be shown twice.
        const own = shape.description === description ? { ...shape, description: undefined } : shape;
        const body = html `${facts}${renderShape(own, anchors)}`;
        if (number === undefined)
            return body;
        const states = [
            ...(file.publishVersions?.includes(number) === false ? ['only consumed'] : []),
            ...(file.defaultVersion === number ? ['assumed if none is stated'] : []),
        ];
        const summary = html `<summary>Version ${number} <small>${states.join(', ')}</small></summary>`;
        return html `\n<details class="version" id="${anchors.idOf(version)}"${index === 0 && html ` open`}>${summary}${body}</details>`;
    });
    const prose = description && html `<p class="prose" dir="auto">${description}</p>`;
    return html `\n<section id="${id}"><h3><a href="#${id}">${file.name}</a></h3>${prose}${about}${bodies}</section>`;
}
function renderFacts(facts) {
    const stated = Object.entries(facts).filter(([, value]) => value);
    return (stated.length > 0 &&
        html `<dl>${stated.map(([name, value]) => html `<dt>${name}</dt><dd>${value}</dd>`)}</dl>`);
}

export { renderPage };
