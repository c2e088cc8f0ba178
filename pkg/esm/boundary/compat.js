import { instantiate } from '../../wasm/compat.cjs';
import { bindingOf } from './contract/contract.js';
let prover;
/** Finds the order in which a change can be deployed. What cannot be proved counts as breaking. */
export function checkCompatibility(deployed, proposed) {
    const [from, to] = [bindingOf(deployed).file, bindingOf(proposed).file];
    prover ??= instantiate();
    try {
        return JSON.parse(prover.api.check_compatibility(from, to));
    }
    catch (error) {
        // After a trap the instance cannot be trusted.
        prover = undefined;
        throw error;
    }
}
