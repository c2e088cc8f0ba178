import crypto from 'node:crypto';

/** In hexadecimal, as every key and hash of a store is. */
export function sha256(bytes: Uint8Array | string): string {
  // Node has `hash` from 20.12. It takes a third of the time.
  return crypto.hash
    ? crypto.hash('sha256', bytes)
    : crypto.createHash('sha256').update(bytes).digest('hex');
}
