"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.Memory = void 0;
/** What `toString('latin1')` calls. Going straight there saves a twentieth of a small decode. */
const latin1Slice = Buffer.prototype.latin1Slice;
class Memory {
    #exports;
    #results;
    constructor(exports) {
        this.bytes = Buffer.alloc(0);
        this.words = new Int32Array(0);
        this.doubles = new Float64Array(0);
        /** Where a message is written, and how long it may be before `makeRoom` must be called. */
        this.input = 0;
        this.room = 0;
        this.#exports = exports;
        this.#results = exports.results() >> 2;
    }
    /** Any call may grow the memory, which empties the views of it. */
    refresh() {
        if (this.words[0] !== undefined)
            return;
        const { buffer } = this.#exports.memory;
        this.bytes = Buffer.from(buffer);
        this.words = new Int32Array(buffer);
        this.doubles = new Float64Array(buffer);
    }
    makeRoom(length) {
        if (length > this.room) {
            this.input = this.#exports.reserve(length);
            this.room = length;
        }
        this.refresh();
    }
    inputAsLatin1(start, end) {
        return latin1Slice.call(this.bytes, this.input + start, this.input + end);
    }
    /** One of the addresses and lengths that the last call left behind. */
    result(position) {
        return this.words[this.#results + position];
    }
}
exports.Memory = Memory;
