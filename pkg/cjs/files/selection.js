"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.selectNothing = void 0;
exports.select = select;
exports.copySelected = copySelected;
// Copies the parts of a document that a contract needs, with new values for some keywords.
const document_js_1 = require("./document.js");
const drafts_js_1 = require("./drafts.js");
const kinds_js_1 = require("./kinds.js");
const repository_js_1 = require("./repository.js");
const selectNothing = () => ({ isWhole: false, members: new Map() });
exports.selectNothing = selectNothing;
/** Returns false if that part was selected already. */
function select(top, pointer) {
    const part = (0, document_js_1.keysOf)(pointer).reduce((outer, key) => (0, repository_js_1.cached)(outer.members, key, exports.selectNothing), top);
    if (part.isWhole)
        return false;
    part.isWhole = true;
    return true;
}
function copySelected(top, selection, edits) {
    function copy(value, needed, isInWhole) {
        if (typeof value !== 'object' || value === null)
            return value;
        const isWhole = isInWhole || needed?.isWhole === true;
        if (isWhole && !edits.mayChange(value))
            return value;
        if (Array.isArray(value)) {
            return value.map((item, index) => {
                const part = needed?.members.get(String(index));
                return isWhole || part ? copy(item, part, isWhole) : {};
            });
        }
        const changes = edits.keywords.get(value);
        const dropsDefinitions = changes && !edits.keepsDefinitions;
        const members = [];
        for (const [key, member] of Object.entries(changes ? { ...value, ...changes } : value)) {
            const part = needed?.members.get(key);
            const isKept = isWhole && !(dropsDefinitions && kinds_js_1.DEFINITIONS.includes(key));
            if (member !== undefined && (isKept || part || (key === '$schema' && (0, drafts_js_1.draftOf)(value)))) {
                members.push([key, copy(member, part, isKept)]);
            }
        }
        return Object.fromEntries(members);
    }
    return copy(top, selection, false);
}
