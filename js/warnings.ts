/**
 * Emits a process warning, which users can filter by `type` and `code`. Where there is no
 * `process`, as in a browser, it writes to the console instead.
 */
export function emitWarning(code: string, text: string, type = 'QueueContractWarning'): void {
  if (typeof globalThis.process?.emitWarning === 'function')
    process.emitWarning(text, { type, code });
  else console.warn(`[${code}] ${type}: ${text}`);
}
