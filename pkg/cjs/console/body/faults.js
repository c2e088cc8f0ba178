"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.openBody = openBody;
exports.faultsOf = faultsOf;
exports.storedFaults = storedFaults;
// Which bytes a dead letter's issues are about, and how to word them.
const errors_js_1 = require("../../boundary/errors.js");
const index_js_1 = require("../../index.js");
/** The message inside any envelope. A body whose envelope cannot be opened stands for itself. */
function openBody(body, { type }, known = {}) {
    try {
        const findRoute = Object(known.consumer)['~findRoute'];
        const { contract, envelope = [] } = findRoute?.(body, { type }) ?? known;
        return {
            message: (0, index_js_1.unwrapEnvelope)(body, envelope).body,
            contract: contract,
        };
    }
    catch {
        return { message: body, contract: undefined };
    }
}
function faultsOf(error) {
    const details = (0, errors_js_1.issueDetails)(error);
    return error.issues.map((issue, at) => ({
        ...issue,
        offset: details[at].offset ?? error.offset,
    }));
}
const KEYWORDS = new Map([
    ['required', 'is required'],
    ['type', 'has the wrong type'],
    ['additionalProperties', 'is not in the contract'],
    ['syntax', 'is not JSON'],
    ['encoding', 'is not valid UTF-8'],
    ['duplicateKey', 'appears twice'],
]);
/** The store keeps only each rule's name. The contract, if it still objects, has the whole sentence. */
function storedFaults({ issues }, message, contract) {
    const decoded = contract && (0, index_js_1.tryDecodeForConsume)(message, contract);
    const today = decoded?.ok === false ? decoded.error : undefined;
    const worded = today ? faultsOf(today) : [];
    return issues.map(({ path, keyword, offset }, at) => today?.issues[at]?.keyword === keyword && worded[at].offset === offset
        ? worded[at]
        : { path, offset, message: KEYWORDS.get(keyword) ?? `breaks the rule '${keyword}'` });
}
