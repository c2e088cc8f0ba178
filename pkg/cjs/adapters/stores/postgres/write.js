"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.write = write;
const binary_array_js_1 = require("./binary-array.js");
const write_columns_js_1 = require("./write-columns.js");
const write_statement_js_1 = require("./write-statement.js");
/** By shape. `alike` are the columns that are not a change's own. */
const layouts = new Map();
function layoutFor(shape) {
    const columns = (0, write_columns_js_1.columnsOf)(shape);
    const statements = { none: new Map(), own: new Map(), all: new Map() };
    const layout = {
        columns,
        alike: columns.filter(({ isOwn }) => !isOwn),
        statement(arrays, guard) {
            const byGuard = statements[arrays];
            if (!byGuard.has(guard))
                byGuard.set(guard, (0, write_statement_js_1.writeStatement)(shape, arrays, guard));
            return byGuard.get(guard);
        },
    };
    layouts.set(shape, layout);
    return layout;
}
function arraysFor(changes, alike) {
    if (changes.length === 1)
        return 'none';
    for (const { of } of alike) {
        const first = of(changes[0], 0);
        for (let at = 1; at < changes.length; at++)
            if (of(changes[at], at) !== first)
                return 'all';
    }
    return 'own';
}
/** The server fills a short array up with nulls. */
function arrayOf({ type, of }, changes) {
    const items = changes.map(of);
    return new binary_array_js_1.BinaryArray(type, items.some((item) => item !== undefined) ? items : []);
}
/** Nothing is written unless `guard` holds. */
async function write(query, changes, guard) {
    let shape = 0;
    for (const change of changes)
        shape |= (0, write_columns_js_1.shapeOf)(change);
    const { columns, alike, statement } = layouts.get(shape) ?? layoutFor(shape);
    const arrays = arraysFor(changes, alike);
    const parameters = shape & write_columns_js_1.HAS.newJob ? signsIn(changes) : {};
    for (const column of columns) {
        parameters[column.name] = (0, write_statement_js_1.isArray)(column, arrays)
            ? arrayOf(column, changes)
            : (0, binary_array_js_1.plainItem)(column.type, column.of(changes[0], 0));
    }
    const [{ now, done } = { now: 0, done: '[]' }] = await query(statement(arrays, guard), parameters);
    const written = changes.map(() => undefined);
    for (const place of JSON.parse(done))
        written[place] = Number(now);
    return written;
}
function signsIn(changes) {
    const consumers = new Set();
    const [hashes, tombstones] = [[], []];
    for (const { unlessErased } of changes) {
        for (const consumer of unlessErased?.lettersAt?.consumers ?? [])
            consumers.add(consumer);
        for (const hash of unlessErased?.lettersAt?.hashes ?? [])
            hashes.push(hash);
        for (const hash of unlessErased?.tombstones ?? [])
            tombstones.push(hash);
    }
    return {
        consumers: new binary_array_js_1.BinaryArray('text', [...consumers]),
        hashes: new binary_array_js_1.BinaryArray('hash', hashes),
        tombstones: new binary_array_js_1.BinaryArray('hash', tombstones),
    };
}
