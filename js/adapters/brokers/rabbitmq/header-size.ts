/**
 * amqplib writes a message's headers into a buffer of this size, and does not check that they fit.
 * Clients in other languages can send more.
 */
export const MOST_HEADER_BYTES = 65_536;

/** An upper bound on the bytes that AMQP takes for a header's value, or for a table of headers. */
export function encodedSizeOf(value: unknown): number {
  // A value has a tag and a length, or else a tag and a number of at most eight bytes.
  if (typeof value === 'string' || value instanceof Buffer) return 5 + Buffer.byteLength(value);
  if (typeof value !== 'object') return 9;
  let bytes = 5;
  for (const name in value) {
    bytes += 1 + Buffer.byteLength(name) + encodedSizeOf(value[name as keyof object]);
  }
  return bytes;
}
