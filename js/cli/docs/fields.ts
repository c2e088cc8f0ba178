// Renders a shape as HTML: a line that gives its type, and below that its contents.
import { html } from 'hono/html';
import type { Notes, Shape, ShapeField } from '../shapes/shape.js';
import type { Anchors } from './anchors.js';

export type DocsHtml = ReturnType<typeof html>;

interface Drawing {
  /** The type in words, such as "array of string". */
  label: DocsHtml;
  notes: DocsHtml[];
  /** The shape's fields, items or alternatives. */
  rows: DocsHtml[];
  /** What the rows are, in the singular. */
  noun?: string;
  /** The constant field that tells an object from its alternatives. */
  tag?: DocsHtml | undefined;
}

/** A definition that is used once is shown inline, but only down to this depth of nesting. */
const DEEPEST_INLINE = 12;
const SCALARS: Record<string, string> = {
  date: 'date (RFC 3339 string)',
  bigint: 'big integer (decimal string)',
};

export const joined = (parts: (DocsHtml | string)[], separator: string): DocsHtml =>
  html`${parts.flatMap((part, index) => (index === 0 ? [part] : [separator, part]))}`;

export const code = (text: string) => html`<code>${text}</code>`;

export const plural = (count: number, noun: string) => `${count} ${noun}${count === 1 ? '' : 's'}`;

export function renderShape(shape: Shape, anchors: Anchors): DocsHtml {
  const { label, notes, rows } = draw(shape, anchors, 0);
  const isPlainObject = shape.kind === 'object' && rows.length > 0;
  return html`${!isPlainObject && html`<p class="type">${label}</p>`}${notes}${rows.length > 0 && html`<ul class="fields">${rows}</ul>`}`;
}

function row(
  head: DocsHtml | undefined,
  drawing: Drawing,
  depth: number,
  isRequired = false,
): DocsHtml {
  const { label, notes, rows, noun = 'field' } = drawing;
  const inner =
    rows.length > 0 &&
    html`<details${depth === 0 && html` open`}><summary>${plural(rows.length, noun)}</summary><ul class="fields">${rows}</ul></details>`;
  const badge = isRequired && html` <span class="required">required</span>`;
  return html`\n<li>${head} <span class="type">${label}</span>${badge}${notes}${inner}</li>`;
}

function draw(shape: Shape, anchors: Anchors, depth: number): Drawing {
  const drawing = drawForm(shape, anchors, depth);
  return { ...drawing, notes: [...renderNotes(shape), ...drawing.notes] };
}

function drawForm(shape: Shape, anchors: Anchors, depth: number): Drawing {
  const inner = (part: Shape) => draw(part, anchors, depth + 1);
  const plain = (label: DocsHtml | string): Drawing => ({
    label: html`${label}`,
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
      return plain(
        joined(
          shape.values.map((value) => code(JSON.stringify(value))),
          ' or ',
        ),
      );
    case 'reference': {
      const { target } = shape;
      if (depth < DEEPEST_INLINE && anchors.canStandInline(target)) return inner(target.shape);
      return plain(html`<a href="#${anchors.idOf(target)}">${target.name}</a>`);
    }
    case 'object': {
      const field = ({ name, isRequired, shape: value }: ShapeField) =>
        row(html`<b>${name}</b>`, inner(value), depth, isRequired);
      const others = shape.others.map(({ pattern, shape: value }) => {
        const anyKey = shape.fields.length + shape.others.length > 1 ? 'any other key' : 'any key';
        const keys = pattern === undefined ? anyKey : html`keys like ${code(pattern)}`;
        return row(html`<i>${keys}</i>`, inner(value), depth);
      });
      const notes = shape.isClosed ? [html`<p class="rules">Other fields are refused.</p>`] : [];
      return {
        label: html`object`,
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
        return { ...item, label: html`array of ${isChoice ? html`(${item.label})` : item.label}` };
      }
      const rows = shape.prefix.map((item, index) =>
        row(html`<b>${index}</b>`, inner(item), depth, index < shape.minItems),
      );
      if (shape.rest.kind !== 'never')
        rows.push(row(html`<i>further items</i>`, inner(shape.rest), depth));
      return { label: html`tuple`, notes: [], rows, noun: 'item' };
    }
    case 'union':
    case 'intersection':
      return combine(shape.kind, shape.parts.map(inner), depth);
  }
}

function tagOf(fields: ShapeField[]): DocsHtml | undefined {
  for (const { name, shape } of fields) {
    if (shape.kind !== 'literals' || shape.values.length > 1) continue;
    return html`<b>${name}: ${JSON.stringify(shape.values[0])}</b>`;
  }
  return undefined;
}

/**
 * Renders a union or an intersection. It takes one line, as in "object or null", if at most one
 * part has notes or rows.
 */
function combine(kind: 'union' | 'intersection', parts: Drawing[], depth: number): Drawing {
  const [word, whole, noun] =
    kind === 'union' ? [' or ', 'one of', 'alternative'] : [' and ', 'all of', 'part'];
  const detailed = parts.filter(({ notes, rows }) => notes.length + rows.length > 0);
  if (detailed.length > 1) {
    return {
      label: html`${whole}`,
      notes: [],
      rows: parts.map((part) => row(part.tag, part, depth)),
      noun,
    };
  }
  return {
    ...(detailed[0] ?? parts[0]),
    label: joined(
      parts.map(({ label }) => label),
      word,
    ),
  };
}

function renderNotes({ description, isDeprecated, rules = {} }: Notes): DocsHtml[] {
  const stated = Object.entries(rules).map(([keyword, value]) => {
    if (value === undefined) return html`${keyword} (see the schema)`;
    const isText = typeof value === 'string' && keyword !== 'default';
    return html`${keyword} ${code(isText ? value : JSON.stringify(value))}`;
  });
  return [
    ...(isDeprecated ? [html`<p class="deprecated">deprecated</p>`] : []),
    ...(description ? [html`<p class="prose" dir="auto">${description}</p>`] : []),
    ...(stated.length > 0 ? [html`<p class="rules">${joined(stated, ' · ')}</p>`] : []),
  ];
}
