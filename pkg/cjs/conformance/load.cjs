"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.conformanceTests = conformanceTests;
/**
 * The tests that every store must pass, to hand to any runner. Each calls `open` for a new store.
 *
 *     for (const { name, run } of conformanceTests(open)) test(name, run);
 */
function conformanceTests(open, options) {
    // A service that imports `createStore` must not load the suite, and Jest needs its tests defined
    // synchronously. Only `require` is both lazy and synchronous, so both builds load the CommonJS
    // suite.
    const { listTests } = require('../../cjs/conformance/suite.js');
    return listTests(open, options);
}
