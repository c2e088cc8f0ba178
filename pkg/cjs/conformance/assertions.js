"use strict";
var __importDefault = (this && this.__importDefault) || function (mod) {
    return (mod && mod.__esModule) ? mod : { "default": mod };
};
Object.defineProperty(exports, "__esModule", { value: true });
exports.mistaken = void 0;
exports.assertSame = assertSame;
exports.assertHas = assertHas;
const strict_1 = __importDefault(require("node:assert/strict"));
const node_v8_1 = require("node:v8");
/** Jest runs tests in a realm of their own, where a driver's equal objects have other prototypes. */
const inOneRealm = (value) => (0, node_v8_1.deserialize)((0, node_v8_1.serialize)(value));
function assertSame(actual, expected) {
    strict_1.default.deepEqual(inOneRealm(actual), inOneRealm(expected));
}
/** Asserts the members that `expected` has, and ignores the rest. */
function assertHas(actual, expected) {
    const members = Object.keys(expected).map((name) => [name, Object(actual)[name]]);
    assertSame(Object.fromEntries(members), expected);
}
/** For an argument that the types forbid, and that a JavaScript caller can still pass. */
const mistaken = (value) => value;
exports.mistaken = mistaken;
