// How the store's text, numbers and times become HTML.
import { html as escaping } from 'hono/html';
import { printable } from '../printable.js';
import { distance, utc } from '../store/wording.js';

export type Html = ReturnType<typeof escaping>;
export type Content = Html | string | number | false | undefined | readonly Content[];

/**
 * A template tag that escapes its values, and spells out the characters that could hide or reorder
 * text.
 */
export function html(strings: TemplateStringsArray, ...values: Content[]): Html {
  return escaping(strings, ...values.map(spelledOut));
}

function spelledOut(value: Content): unknown {
  if (Array.isArray(value)) return value.map(spelledOut);
  return typeof value === 'string' ? printable(value) : value;
}

/**
 * Escapes HTML and changes nothing else. It is for a form's value, which must be posted back
 * unchanged.
 */
export function verbatim(text: string): Html {
  return escaping`${text}`;
}

/** Text that keeps its line breaks and tabs. */
export function multiline(text: string): Html {
  return verbatim(text.replaceAll('\r\n', '\n').replace(/[^\t\n]+/g, printable));
}

export type Parameters = Record<string, string | undefined>;

/**
 * A relative link to a page. All pages share one path and differ only in the query. So the console
 * need not know where it is mounted, or how a proxy has rewritten its path.
 */
export function address(page: string, parameters: Parameters = {}): string {
  const given = Object.entries({ page, ...parameters }).filter(([, value]) => value !== undefined);
  return `?${new URLSearchParams(given as [string, string][])}`;
}

export const figure = new Intl.NumberFormat('en-US').format;

export function counted(count: number, noun: string): string {
  return `${figure(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function time(date: Date): Html {
  return html`<time datetime="${date.toISOString()}">${utc(date)}</time>`;
}

export function timeAndAge(date: Date): Html {
  return html`${time(date)} <span class="pair quiet">(${distance(date, Date.now())})</span>`;
}

/** For a table cell: how long ago a time was, with the exact time beneath. */
export function age(date: Date): Html {
  return html`<span class="age">${distance(date, Date.now())} <small class="quiet">${time(date)}</small></span>`;
}
