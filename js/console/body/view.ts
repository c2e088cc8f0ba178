// Shows a message's body with its faults marked. Only parts of a large body are shown, so the page
// stays small.
import { type Content, counted, figure, type Html, html } from '../markup.js';
import { characterStart, looksBinary, textOf, visible } from './characters.js';
import { indent, type Line, outline } from './outline.js';

export interface BodyFault {
  /** A JSON Pointer, in which `*` stands for any key. */
  readonly path: string;
  /**
   * The byte offset of the value at fault. For a missing field, it is that of the object that lacks
   * it.
   */
  readonly offset?: number | undefined;
  readonly message: string;
}

const FIRST_LINES = 200;
const LINES_AROUND_A_FAULT = 5;
const LONGEST_VALUE = 400;
const BYTES_AROUND_A_FAULT = 2048;
const BYTES_IN_A_ROW = 8;
const ROWS_AROUND_A_FAULT = 16;

export function bodyView(body: Buffer, faults: readonly BodyFault[]): Html {
  const lines = outline(body);
  const fault = faults.find(({ offset }) => offset !== undefined && offset <= body.length);
  const rows = lines
    ? outlined(lines, faults)
    : (looksBinary(body) ? hexadecimal : excerpt)(body, fault);
  return html`<pre class="source">${rows}</pre>`;
}

const row = (content: Content) => html`<span>${content}</span>`;
const faultyRow = (content: Content) => html`<span class="faulty">${content}</span>`;
const remark = (text: string) => html`  <b class="fault">← ${text}</b>`;
const omitted = (count: number, noun: string) =>
  count > 0 && row(html`<i>… ${counted(count, noun)} not shown</i>`);

function caption({ path, offset, message }: BodyFault): Html {
  const where = !/ at byte \d/.test(message) && ` at byte ${offset}`;
  return faultyRow(html`<b class="fault">${path || 'The message'} ${message}${where}</b>`);
}

function outlined(lines: readonly Line[], faults: readonly BodyFault[]): Content {
  const placed = faults.map((fault) => ({ ...fault, ...place(lines, fault) }));
  const isShown = (at: number) =>
    at < FIRST_LINES ||
    at === lines.length - 1 ||
    placed.some((fault) => Math.abs(at - fault.at) <= LINES_AROUND_A_FAULT);
  const rows: Content[] = [];
  let next = 0;
  for (const [at, line] of lines.entries()) {
    if (!isShown(at)) continue;
    const here = placed.filter((fault) => fault.at === at);
    const wrong = here.filter(({ missing }) => missing === undefined);
    rows.push(omitted(at - next, 'line'), lineRow(line, wrong));
    for (const { missing, message } of here) {
      if (missing === undefined) continue;
      const field = html`${indent(line.depth + 1)}<mark>${JSON.stringify(missing)}</mark>`;
      rows.push(faultyRow([field, remark(`${message}, and missing`)]));
    }
    next = at + 1;
  }
  const lost = placed.filter(({ at }) => at < 0).map(({ path }) => path || 'the message');
  const hint = `Not found here: ${lost.join(', ')}. If this is an envelope, give the console the consumer's envelope.`;
  return [rows, lost.length > 0 && row(html`<i>${hint}</i>`)];
}

/**
 * Finds the line of a fault, or gives `at: -1`. The line at the fault's offset must match the path
 * too, because an offset counts from the inner message if the body is in an envelope.
 */
function place(lines: readonly Line[], { path, offset = 0 }: BodyFault) {
  const at = offset === 0 ? 0 : lines.findLastIndex((line) => line.offset <= offset);
  const keys = path.split('/').slice(1);
  const last = keys.at(-1)?.replaceAll('~1', '/').replaceAll('~0', '~') ?? '*';
  const { depth, key, value } = lines[at] ?? {};
  // Only the start of the key is compared, because the keys in a path are cut at 64 characters.
  const isItem = /^\d+$/.test(last) || depth === 0;
  const isNamed = last === '*' || (key ? JSON.parse(key).startsWith(last.slice(0, 32)) : isItem);
  if (depth === keys.length && isNamed) return { at, missing: undefined };
  if (depth === keys.length - 1 && value[0] === '{') return { at, missing: last };
  return { at: -1, missing: undefined };
}

function lineRow({ depth, key, value, comma }: Line, faults: readonly BodyFault[]): Html {
  const name = key && html`<span class="key"><bdi dir="ltr">${shortened(key)}</bdi></span>: `;
  const text = html`<bdi dir="ltr">${shortened(value)}</bdi>`;
  if (faults.length === 0) return row([indent(depth), name, text, comma]);
  const why = remark(faults.map(({ message }) => message).join('; '));
  return faultyRow([indent(depth), name, html`<mark>${text}</mark>`, comma, why]);
}

function shortened(token: string): Content {
  if (token.length <= LONGEST_VALUE) return visible(token);
  const start = token.slice(0, LONGEST_VALUE).replace(/\p{Cs}$/u, '');
  return [visible(start), html`<i>… ${figure(Buffer.byteLength(token))} bytes in all</i>`];
}

/** Shows the raw text around the fault, for a body that is not JSON or is too large to outline. */
function excerpt(body: Buffer, fault: BodyFault | undefined): Content {
  const offset = fault?.offset ?? 0;
  const from = characterStart(body, offset - BYTES_AROUND_A_FAULT);
  const to = characterStart(body, offset + BYTES_AROUND_A_FAULT);
  const part = (start: number, end: number) => visible(textOf(body.subarray(start, end)));
  if (!fault) return [row(part(from, to)), omitted(body.length - to, 'byte')];
  const [character = ''] = body.toString('utf8', offset, offset + 4);
  const end = offset + (character === '\ufffd' ? 1 : Buffer.byteLength(character));
  const marked = html`<mark>${character.trim() === '' && '␣'}${part(offset, end)}</mark>`;
  return [
    omitted(from, 'byte'),
    row([part(from, offset), marked, part(end, to)]),
    omitted(body.length - to, 'byte'),
    caption(fault),
  ];
}

function hexadecimal(body: Buffer, fault: BodyFault | undefined): Content {
  const around = ROWS_AROUND_A_FAULT * BYTES_IN_A_ROW;
  const offset = fault?.offset ?? 0;
  const from = Math.max(0, offset - (offset % BYTES_IN_A_ROW) - around);
  const to = Math.min(body.length, from + 2 * around);
  const rows: Content[] = [];
  for (let start = from; start < to; start += BYTES_IN_A_ROW) {
    const bytes = body.subarray(start, start + BYTES_IN_A_ROW);
    const pairs = Array.from(bytes, (byte, at) => {
      const pair = byte.toString(16).padStart(2, '0');
      return start + at === fault?.offset ? html`<mark>${pair}</mark> ` : `${pair} `;
    });
    const padding = '   '.repeat(BYTES_IN_A_ROW - bytes.length);
    rows.push(row([pairs, padding, ' ', bytes.toString('latin1').replace(/[^ -~]/g, '.')]));
  }
  return [omitted(from, 'byte'), rows, omitted(body.length - to, 'byte'), fault && caption(fault)];
}
