"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.withPlainArray = exports.BinaryArray = void 0;
const TYPE_IDS = { bytea: 17, text: 25 };
const NULL_LENGTH = -1;
/**
 * An array parameter that `pg` sends in PostgreSQL's binary format, which neither side has to escape
 * or parse. Other clients are given its `items`.
 */
class BinaryArray {
    #type;
    constructor(type, items) {
        this.#type = type;
        this.items = items;
    }
    toPostgres() {
        // Dimensions, whether nulls may occur, the items' type, their number, and the first one's index.
        const header = [1, 1, TYPE_IDS[this.#type], this.items.length, 1];
        let size = 4 * header.length;
        for (const item of this.items)
            size += 4 + (item === null ? 0 : Buffer.byteLength(item));
        const bytes = Buffer.allocUnsafe(size);
        let at = 0;
        for (const number of header)
            at = bytes.writeInt32BE(number, at);
        for (const item of this.items) {
            if (item === null)
                at = bytes.writeInt32BE(NULL_LENGTH, at);
            else {
                const length = typeof item === 'string' ? bytes.write(item, at + 4) : item.copy(bytes, at + 4);
                at = bytes.writeInt32BE(length, at) + length;
            }
        }
        return bytes;
    }
}
exports.BinaryArray = BinaryArray;
const withPlainArray = (value) => value instanceof BinaryArray ? value.items : value;
exports.withPlainArray = withPlainArray;
