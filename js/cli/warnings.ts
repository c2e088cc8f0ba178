import type { Output } from './output.js';

let mutesContracts = false;

/**
 * Prints each process warning once, escaped. Node would print a contract's warnings unescaped, and
 * again for each derived contract.
 */
export function printWarnings(output: Output): void {
  const warned = new Set<string>();
  process.removeAllListeners('warning').on('warning', ({ name, message }) => {
    if (warned.has(message) || (mutesContracts && name === 'ContractWarning')) return;
    output.warn(`warning: ${message}`);
    warned.add(message);
  });
}

/** Hides contract warnings. In a whole folder, hundreds of them would bury the result. */
export function muteContractWarnings(): void {
  mutesContracts = true;
}
