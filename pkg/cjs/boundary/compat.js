"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.checkCompatibility = checkCompatibility;
const compat_cjs_1 = require("../../wasm/compat.cjs");
const contract_js_1 = require("./contract/contract.js");
let prover;
/** Finds the order in which a change can be deployed. What cannot be proved counts as breaking. */
function checkCompatibility(deployed, proposed) {
    const [from, to] = [(0, contract_js_1.bindingOf)(deployed).file, (0, contract_js_1.bindingOf)(proposed).file];
    prover ??= (0, compat_cjs_1.instantiate)();
    try {
        return JSON.parse(prover.api.check_compatibility(from, to));
    }
    catch (error) {
        // After a trap the instance cannot be trusted.
        prover = undefined;
        throw error;
    }
}
