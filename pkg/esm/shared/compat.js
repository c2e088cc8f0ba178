import { instantiate } from '../../wasm/compat.cjs';
import { bindingOf } from './boundary.js';

let prover;
/**
 * Compares the deployed contract with a proposed one, and finds the order in which producers and
 * consumers can be deployed. A change that cannot be proved safe counts as breaking.
 */
function checkCompatibility(deployed, proposed) {
    const [from, to] = [bindingOf(deployed).file, bindingOf(proposed).file];
    prover ??= instantiate();
    try {
        return JSON.parse(prover.api.check_compatibility(from, to));
    }
    catch (error) {
        // After a WebAssembly trap, the instance's state cannot be trusted.
        prover = undefined;
        throw error;
    }
}

export { checkCompatibility };
