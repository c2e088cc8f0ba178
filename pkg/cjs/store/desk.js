"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.Desk = void 0;
exports.inChunks = inChunks;
const ledger_js_1 = require("./ledger.js");
const PAGE = 200;
class Desk {
    constructor(adapter, clock) {
        this.adapter = adapter;
        this.clock = clock;
        this.ledger = new ledger_js_1.Ledger(adapter, clock, { most: adapter.mostInABatch, isPatient: true });
    }
    async letter(letterId) {
        return (await this.ledger.read({ letterId })).letters?.[0];
    }
    /** All the selected letters, a page at a time, the oldest first. */
    async *pages(selection, state, limit = PAGE) {
        for (let after;;) {
            const page = { state, isNewestFirst: false, after, limit };
            const letters = await this.adapter.findLetters(selection, page);
            if (letters.length > 0)
                yield letters;
            if (letters.length < limit)
                return;
            after = letters[limit - 1].id;
        }
    }
    async letters(selection, state) {
        const all = [];
        for await (const page of this.pages(selection, state))
            all.push(...page);
        return all;
    }
}
exports.Desk = Desk;
/** Works on a few items at a time, so that they share batches and yet fill no pool. */
async function inChunks(items, work, size = 64) {
    const results = [];
    for (let from = 0; from < items.length; from += size) {
        results.push(...(await Promise.all(items.slice(from, from + size).map(work))));
    }
    return results;
}
