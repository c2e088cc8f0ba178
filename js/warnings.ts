/** A process warning. Users listen for these by their type and `code`. */
export function emitWarning(code: string, text: string): void {
  process.emitWarning(text, { type: 'QueueContractWarning', code });
}
