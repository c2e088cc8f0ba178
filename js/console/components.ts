// The parts that pages are made of.
import type { Identifiers } from '../boundary/identity.js';
import {
  address,
  type Content,
  figure,
  type Html,
  html,
  type Parameters,
  verbatim,
} from './markup.js';

export type Tone = 'good' | 'warn' | 'bad' | 'plain';

export function badge(tone: Tone, text: string): Html {
  return html`<span class="badge ${tone}">${text}</span>`;
}

const STATE_TONES: Record<string, Tone> = {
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
export function stateBadge(state: string): Html {
  return badge(STATE_TONES[state] ?? 'plain', state);
}

export function notice(tone: Tone, content: Content): Html {
  return html`<div class="notice ${tone}" role="${tone === 'bad' ? 'alert' : 'status'}">${content}</div>`;
}

export function card(title: Content, content: Content, beside?: Content): Html {
  return html`<section class="card"><header><h2>${title}</h2>${beside}</header>${content}</section>`;
}

export function emptyNote(content: Content): Html {
  return html`<p class="empty">${content}</p>`;
}

export function button(href: string, label: Content, kind: 'primary' | 'danger' | '' = ''): Html {
  return html`<a class="button ${kind}" href="${href}">${label}</a>`;
}

export function code(text: string | undefined): Html | undefined {
  return text === undefined ? undefined : html`<code>${text}</code>`;
}

/** A count, which is muted if it is zero, and otherwise links to `href` if that is given. */
export function tally(count: number, href?: string): Html {
  if (count === 0) return html`<span class="quiet">0</span>`;
  return href ? html`<a href="${href}">${figure(count)}</a>` : html`${figure(count)}`;
}

export function identifiers(values: Identifiers): Html[] | undefined {
  const pairs = Object.entries(values).map(
    ([name, value]) =>
      html`<span class="pair"><span class="quiet">${name}</span> <code>${String(value)}</code></span> `,
  );
  return pairs.length > 0 ? pairs : undefined;
}

/** A list of labels and values. A label without a value is left out. */
export function facts(rows: Record<string, Content>): Html {
  const given = Object.entries(rows).filter(([, value]) => value !== undefined && value !== false);
  return html`<dl class="facts">${given.map(
    ([label, value]) => html`<div><dt>${label}</dt><dd>${value}</dd></div>`,
  )}</dl>`;
}

export interface TableColumn<Row> {
  readonly label: string;
  readonly cell: (row: Row) => Content;
  readonly kind?: 'number' | 'short';
  /**
   * On a narrow screen the table has no header. With this, the cell shows its own label there, as
   * numbers do by default.
   */
  readonly needsLabel?: true;
}

/** A column whose cells are all undefined is left out. */
export function table<Row>(rows: readonly Row[], columns: readonly TableColumn<Row>[]): Html {
  const filled = columns
    .map((column) => ({ ...column, cells: rows.map(column.cell) }))
    .filter(({ cells }) => cells.some((cell) => cell !== undefined));
  const head = filled.map(({ label, kind }) => html`<th scope="col" class="${kind}">${label}</th>`);
  const rowAt = (at: number) =>
    filled.map(({ label, kind, needsLabel = kind === 'number', cells }) =>
      cells[at] === undefined || cells[at] === ''
        ? html`<td class="${kind} blank"><span class="quiet">–</span></td>`
        : html`<td class="${kind}" ${needsLabel && html`data-label="${label}"`}>${cells[at]}</td>`,
    );
  return html`<table><thead><tr>${head}</tr></thead><tbody>${rows.map(
    (_, at) => html`<tr>${rowAt(at)}</tr>`,
  )}</tbody></table>`;
}

export function hiddenFields(values: Parameters): Html[] {
  return Object.entries(values).flatMap(([name, value]) =>
    value === undefined
      ? []
      : html`<input type="hidden" name="${name}" value="${verbatim(value)}">`,
  );
}

export function tabs(
  label: string,
  links: [text: string, href: string, isCurrent: boolean][],
): Html {
  return html`<nav class="tabs" aria-label="${label}">${links.map(
    ([text, href, isCurrent]) =>
      html`<a href="${href}" ${isCurrent && html`aria-current="true"`}>${text}</a>`,
  )}</nav>`;
}

export function field(label: string, control: Html, width: 'wide' | '' = ''): Html {
  return html`<label class="field ${width}"><span>${label}</span>${control}</label>`;
}

export function select(name: string, options: [value: string, text: string][], chosen = ''): Html {
  return html`<select name="${name}">${options.map(
    ([value, text]) =>
      html`<option value="${verbatim(value)}" ${value === chosen && 'selected'}>${text}</option>`,
  )}</select>`;
}

/** Says which rows of a long list are shown, and links to the others. */
export function pager(
  page: string,
  parameters: Parameters,
  { offset, size, total }: { offset: number; size: number; total: number },
): Content {
  if (offset === 0 && total <= size) return undefined;
  const from = (first: number) => address(page, { ...parameters, offset: String(first) });
  const [first, last] = [offset + 1, offset + size].map((row) => figure(Math.min(row, total)));
  return html`<div class="row">${[
    offset > 0 && button(from(Math.max(0, offset - size)), 'Previous'),
    offset + size < total && button(from(offset + size), 'Next'),
  ]}<span class="quiet">${first} to ${last} of ${figure(total)}</span></div>`;
}
