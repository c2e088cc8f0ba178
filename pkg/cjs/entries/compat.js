'use strict';

var compat_cjs = require('../../wasm/compat.cjs');
var boundary = require('../shared/boundary.js');

let prover;
/**
 * Compares the deployed contract with a proposed one, and finds the order in which producers and
 * consumers can be deployed. A change that cannot be proved safe counts as breaking.
 */
function checkCompatibility(deployed, proposed) {
    const [from, to] = [boundary.bindingOf(deployed).file, boundary.bindingOf(proposed).file];
    prover ??= compat_cjs.instantiate();
    try {
        return JSON.parse(prover.api.check_compatibility(from, to));
    }
    catch (error) {
        // After a WebAssembly trap, the instance's state cannot be trusted.
        prover = undefined;
        throw error;
    }
}

exports.checkCompatibility = checkCompatibility;
