const LONG_NUMBER = /\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|[\d.eE+-]+/g;

/**
 * The text of a body that a broker's client has parsed already. An integer beyond 2^53 may have been
 * rounded there, so it gets a fraction, with which no contract takes it for an exact one.
 */
export function textOfParsed(value: unknown): string {
  const text = JSON.stringify(value);
  if (!LONG_NUMBER.test(text)) return text;
  return text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `${token}.0` : token,
  );
}
