"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.toStored = toStored;
exports.fromStored = fromStored;
const built_in_js_1 = require("../boundary/built-in.js");
const index_js_1 = require("../index.js");
/** A value that is not JSON is stored as none, with the `problem`: the work is done all the same. */
function toStored(value) {
    try {
        return { stored: value === undefined ? null : (0, index_js_1.encodeForPublish)(value, built_in_js_1.anyJson) };
    }
    catch (problem) {
        return { stored: null, problem };
    }
}
function fromStored(stored) {
    return stored === null ? undefined : (0, index_js_1.decodeForConsume)(stored, built_in_js_1.anyJson);
}
