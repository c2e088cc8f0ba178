"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.hashOfSubject = hashOfSubject;
const keys_js_1 = require("../consumer/keys.js");
function hashOfSubject(subject) {
    if ((typeof subject === 'string' && subject !== '') || Number.isFinite(subject)) {
        return (0, keys_js_1.subjectHash)(subject);
    }
    throw new TypeError('subject must be a non-empty string or a number.');
}
