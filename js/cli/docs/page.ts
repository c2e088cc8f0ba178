// The page that `docs` writes: one file, with no script and nothing to fetch. hono's `html` escapes
// whatever is put into it.
import { html, raw } from 'hono/html';
import { MAX_MESSAGE_BYTES } from '../../boundary/contract/contract-file.js';
import type { ContractFile } from '../../boundary/contract/contract-types.js';
import { keyFields, subjectField } from '../../boundary/contract/fields.js';
import { count } from '../output.js';
import { mergeEqualDefinitions } from '../shapes/merge.js';
import { readVersions, type VersionShape } from '../shapes/read-contract.js';
import { plainLines } from '../shapes/read-schema.js';
import { Anchors } from './anchors.js';
import { code, type DocsHtml, joined, plural, renderShape } from './fields.js';
import { STYLE } from './style.js';

export interface ListedContract {
  location: string;
  file: ContractFile;
  /** Whether other contracts refer to this one. If so, it is listed as a shared schema. */
  isShared: boolean;
}

interface PageSection extends ListedContract {
  id: string;
  versions: VersionShape[];
}

export function renderPage(title: string, listed: ListedContract[], unreadable: string[]): string {
  const read = listed.map((contract) => ({ ...contract, versions: readVersions(contract.file) }));
  const roots = read.flatMap(({ versions }) => versions);
  mergeEqualDefinitions(roots);
  const anchors = new Anchors(roots);
  const entries = read.map((entry) => ({ ...entry, id: anchors.newId(entry.location) }));
  for (const { id, versions } of entries) {
    for (const version of versions) {
      anchors.place(
        version,
        version.number === undefined ? id : anchors.newId(`${id}/v${version.number}`),
      );
    }
  }
  const contracts = entries.filter(({ isShared }) => !isShared);
  const shared = entries.filter(({ isShared }) => isShared);
  const main = contracts.map((entry) => renderContract(entry, anchors));
  const parts = shared.map((entry) => renderContract(entry, anchors));
  for (const definition of anchors.linked) {
    const heading = html`<h3>${definition.name}</h3>`;
    parts.push(
      html`\n<section id="${anchors.idOf(definition)}">${heading}${renderShape(definition.shape, anchors)}</section>`,
    );
  }
  const missing =
    unreadable.length > 0 &&
    html`<p class="deprecated">Could not be read: ${joined(unreadable.map(code), ', ')}</p>`;

  return String(html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<title>${title}</title>
<style>${raw(STYLE)}</style>
<header><h1>${title}</h1><p class="rules">${plural(contracts.length, 'contract')}</p>${missing}</header>
<nav aria-label="Contracts">${renderIndex(contracts)}${shared.length > 0 && html`<h2>Shared schemas</h2>${renderIndex(shared)}`}</nav>
<main><h2>Contracts</h2>${main}${parts.length > 0 && html`\n<h2>Shared schemas</h2>${parts}`}</main>
</html>`);
}

function renderIndex(entries: PageSection[]): DocsHtml {
  const items = entries.map(
    ({ id, file }) =>
      html`\n<li><a href="#${id}">${file.name}</a>${file.owner && html` <small>${file.owner}</small>`}</li>`,
  );
  return html`<ul>${items}</ul>`;
}

function renderContract({ id, file, location, versions }: PageSection, anchors: Anchors): DocsHtml {
  const about = renderFacts({
    Owner: file.owner,
    File: code(location),
    'Version field': file.versions && code(file.versionField as string),
    // A plain schema only has the default limit, which says nothing about its messages.
    'Size limit':
      (file.versions || file.maxBytes !== MAX_MESSAGE_BYTES) &&
      `${count(file.maxBytes as number)} bytes`,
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
    const body = html`${facts}${renderShape(own, anchors)}`;
    if (number === undefined) return body;
    const states = [
      ...(file.publishVersions?.includes(number) === false ? ['only consumed'] : []),
      ...(file.defaultVersion === number ? ['assumed if none is stated'] : []),
    ];
    const summary = html`<summary>Version ${number} <small>${states.join(', ')}</small></summary>`;
    return html`\n<details class="version" id="${anchors.idOf(version)}"${index === 0 && html` open`}>${summary}${body}</details>`;
  });
  const prose = description && html`<p class="prose" dir="auto">${description}</p>`;
  return html`\n<section id="${id}"><h3><a href="#${id}">${file.name}</a></h3>${prose}${about}${bodies}</section>`;
}

function renderFacts(
  facts: Record<string, DocsHtml | string | false | undefined>,
): DocsHtml | false {
  const stated = Object.entries(facts).filter(([, value]) => value);
  return (
    stated.length > 0 &&
    html`<dl>${stated.map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`
  );
}
