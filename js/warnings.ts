/** A process warning, or a line on the console in a browser. Users listen by `type` and `code`. */
export function emitWarning(code: string, text: string, type = 'QueueContractWarning'): void {
  if (typeof globalThis.process?.emitWarning === 'function')
    process.emitWarning(text, { type, code });
  else console.warn(`[${code}] ${type}: ${text}`);
}
