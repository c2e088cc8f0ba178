let mutesContracts = false;
/** Node would print a contract's warnings raw, and again for each contract derived from it. */
export function printWarnings(output) {
    const warned = new Set();
    process.removeAllListeners('warning').on('warning', ({ name, message }) => {
        if (warned.has(message) || (mutesContracts && name === 'ContractWarning'))
            return;
        output.warn(`warning: ${message}`);
        warned.add(message);
    });
}
/** For a whole folder, whose hundreds of warnings would bury the result. */
export function muteContractWarnings() {
    mutesContracts = true;
}
