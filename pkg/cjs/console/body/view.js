"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.bodyView = bodyView;
// A message's body with its faults marked. However large it is, the page stays small.
const markup_js_1 = require("../markup.js");
const characters_js_1 = require("./characters.js");
const outline_js_1 = require("./outline.js");
const FIRST_LINES = 200;
const LINES_AROUND_A_FAULT = 5;
const LONGEST_VALUE = 400;
const BYTES_AROUND_A_FAULT = 2048;
const BYTES_IN_A_ROW = 8;
const ROWS_AROUND_A_FAULT = 16;
function bodyView(body, faults) {
    const lines = (0, outline_js_1.outline)(body);
    const fault = faults.find(({ offset }) => offset !== undefined && offset <= body.length);
    const rows = lines
        ? outlined(lines, faults)
        : ((0, characters_js_1.looksBinary)(body) ? hexadecimal : excerpt)(body, fault);
    return (0, markup_js_1.html) `<pre class="source">${rows}</pre>`;
}
const row = (content) => (0, markup_js_1.html) `<span>${content}</span>`;
const faultyRow = (content) => (0, markup_js_1.html) `<span class="faulty">${content}</span>`;
const remark = (text) => (0, markup_js_1.html) `  <b class="fault">← ${text}</b>`;
const omitted = (count, noun) => count > 0 && row((0, markup_js_1.html) `<i>… ${(0, markup_js_1.counted)(count, noun)} not shown</i>`);
function caption({ path, offset, message }) {
    const where = !/ at byte \d/.test(message) && ` at byte ${offset}`;
    return faultyRow((0, markup_js_1.html) `<b class="fault">${path || 'The message'} ${message}${where}</b>`);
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
            const field = (0, markup_js_1.html) `${(0, outline_js_1.indent)(line.depth + 1)}<mark>${JSON.stringify(missing)}</mark>`;
            rows.push(faultyRow([field, remark(`${message}, and missing`)]));
        }
        next = at + 1;
    }
    const lost = placed.filter(({ at }) => at < 0).map(({ path }) => path || 'the message');
    const hint = `Not found here: ${lost.join(', ')}. If this is an envelope, give the console the consumer's envelope.`;
    return [rows, lost.length > 0 && row((0, markup_js_1.html) `<i>${hint}</i>`)];
}
/** The line must agree with the path too: inside an envelope, offsets count from the inner message. */
function place(lines, { path, offset = 0 }) {
    const at = offset === 0 ? 0 : lines.findLastIndex((line) => line.offset <= offset);
    const keys = path.split('/').slice(1);
    const last = keys.at(-1)?.replaceAll('~1', '/').replaceAll('~0', '~') ?? '*';
    const { depth, key, value } = lines[at] ?? {};
    // A path's keys are cut at 64 characters.
    const isNamed = !key || last === '*' || JSON.parse(key).startsWith(last.slice(0, 32));
    if (depth === keys.length && isNamed)
        return { at, missing: undefined };
    if (depth === keys.length - 1 && value[0] === '{')
        return { at, missing: last };
    return { at: -1, missing: undefined };
}
function lineRow({ depth, key, value, comma }, faults) {
    const name = key && (0, markup_js_1.html) `<span class="key"><bdi dir="ltr">${shortened(key)}</bdi></span>: `;
    const text = (0, markup_js_1.html) `<bdi dir="ltr">${shortened(value)}</bdi>`;
    if (faults.length === 0)
        return row([(0, outline_js_1.indent)(depth), name, text, comma]);
    const why = remark(faults.map(({ message }) => message).join('; '));
    return faultyRow([(0, outline_js_1.indent)(depth), name, (0, markup_js_1.html) `<mark>${text}</mark>`, comma, why]);
}
function shortened(token) {
    if (token.length <= LONGEST_VALUE)
        return (0, characters_js_1.visible)(token);
    const start = token.slice(0, LONGEST_VALUE).replace(/\p{Cs}$/u, '');
    return [(0, characters_js_1.visible)(start), (0, markup_js_1.html) `<i>… ${(0, markup_js_1.figure)(Buffer.byteLength(token))} bytes in all</i>`];
}
/** Text that is not JSON, or too much of it, as it is. */
function excerpt(body, fault) {
    const offset = fault?.offset ?? 0;
    const from = (0, characters_js_1.characterStart)(body, offset - BYTES_AROUND_A_FAULT);
    const to = (0, characters_js_1.characterStart)(body, offset + BYTES_AROUND_A_FAULT);
    const part = (start, end) => (0, characters_js_1.visible)((0, characters_js_1.textOf)(body.subarray(start, end)));
    if (!fault)
        return [row(part(from, to)), omitted(body.length - to, 'byte')];
    const [character = ''] = body.toString('utf8', offset, offset + 4);
    const end = offset + (character === '\ufffd' ? 1 : Buffer.byteLength(character));
    const marked = (0, markup_js_1.html) `<mark>${character.trim() === '' && '␣'}${part(offset, end)}</mark>`;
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
            return start + at === fault?.offset ? (0, markup_js_1.html) `<mark>${pair}</mark> ` : `${pair} `;
        });
        const padding = '   '.repeat(BYTES_IN_A_ROW - bytes.length);
        rows.push(row([pairs, padding, ' ', bytes.toString('latin1').replace(/[^ -~]/g, '.')]));
    }
    return [omitted(from, 'byte'), rows, omitted(body.length - to, 'byte'), fault && caption(fault)];
}
