// Lets a Date that was read from a sender's text be encoded as that same text. A Date drops any
// digits beyond the millisecond, and those may be all that tells two jobs' keys apart.

/** A global symbol, so that a Date that was read through `import` also works through `require`. */
const SENT = Symbol.for('queue-contract.sent-date');

interface SentDate {
  readonly text: string;
  readonly time: number;
}

export function withSentText(date: Date, text: string): Date {
  const value: SentDate = { text, time: date.getTime() };
  return Object.defineProperty(date, SENT, { value });
}

/** Returns the text that the Date was read from, unless it has since been set to another `time`. */
export function sentTextOf(date: object, time: number): string | undefined {
  const sent = (date as { [SENT]?: SentDate })[SENT];
  return sent?.time === time ? sent.text : undefined;
}
