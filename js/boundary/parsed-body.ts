const LONG_NUMBER = /\d{16}/;
const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|[\d.eE+-]+/g;

/**
 * Serialises a body that a broker's client has already parsed. Parsing may have rounded an integer
 * beyond 2^53. Such an integer is written with `.0`, so that no contract takes it for an exact big
 * integer.
 */
export function textOfParsed(value: unknown): string {
  const text = JSON.stringify(value);
  if (!LONG_NUMBER.test(text)) return text;
  return text.replace(STRING_OR_NUMBER, (token) =>
    /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token)) ? `${token}.0` : token,
  );
}
