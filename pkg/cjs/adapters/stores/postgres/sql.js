"use strict";
// How values cross between JavaScript and the store's statements.
Object.defineProperty(exports, "__esModule", { value: true });
exports.ONE_ROW_EXPECTED = void 0;
exports.interval = interval;
exports.epochMs = epochMs;
exports.base64 = base64;
exports.recordsOf = recordsOf;
exports.asJson = asJson;
exports.withoutNul = withoutNul;
exports.bytea = bytea;
exports.byteArray = byteArray;
exports.asText = asText;
exports.checkSchema = checkSchema;
/** A number of milliseconds, as an interval. */
function interval(expression) {
    return `(${expression}::float8 * interval '1 millisecond')`;
}
/** A time or an interval as a number, since the text of either depends on the session's settings. */
function epochMs(expression) {
    return `(date_part('epoch', ${expression}) * 1000)`;
}
/** Bytes as text, since their own form depends on `bytea_output`. */
function base64(expression) {
    return `encode(${expression}, 'base64')`;
}
/**
 * This limit lets every row through, but the planner takes it to let through a tenth. Expecting few
 * rows, it then looks each one up by an index, and never scans a table that may since have grown.
 */
exports.ONE_ROW_EXPECTED = 'limit (select null::bigint)';
/** SQL for the rows in a parameter that `asJson` has made. */
function recordsOf(parameter, columns) {
    return `select * from json_to_recordset(${parameter}::text::json) as given (${columns})
    ${exports.ONE_ROW_EXPECTED}`;
}
/** PostgreSQL's text holds no NUL and no half of a character, so the first is spelled out. */
function asJson(rows) {
    const json = JSON.stringify(rows);
    if (!json.includes('\\u'))
        return json;
    return json.replace(/\\\\|\\u(?:0000|d[89a-f]..)/g, (escaped) => {
        if (escaped === '\\\\')
            return escaped;
        return escaped === '\\u0000' ? `\\${escaped}` : '\ufffd';
    });
}
function withoutNul(text) {
    return text?.replaceAll('\0', '\\u0000');
}
function bytea(hex) {
    return hex === undefined ? undefined : `\\x${hex}`;
}
function byteArray(hexes) {
    return hexes.length === 0 ? '{}' : `{\\\\x${hexes.join(',\\\\x')}}`;
}
/** A parameter in PostgreSQL's own text form, which no client library converts further. */
function asText(value) {
    if (value === undefined || value === null)
        return null;
    if (Buffer.isBuffer(value))
        return `\\x${value.toString('hex')}`;
    if (!Array.isArray(value))
        return String(value);
    const quoted = (text) => text === null ? 'null' : `"${text.replace(/["\\]/g, '\\$&')}"`;
    return `{${value.map((item) => quoted(asText(item)))}}`;
}
/** The name is written into statements. */
function checkSchema(schema) {
    if (typeof schema !== 'string' || !/^[a-z_][a-z0-9_]{0,62}$/.test(schema)) {
        throw new TypeError('schema must be up to 63 lower-case letters, digits and underscores, and not start with a digit.');
    }
}
