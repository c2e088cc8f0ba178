// The ids that a confirmation has counted, as one field of its form.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { PageRefusal } from '../refusal.js';

/** Room for millions of ids, and no more. */
const MOST_UNPACKED_BYTES = 32 * 1024 * 1024;

/** The distances between neighbours deflate so well that 100,000 ids pass a body parser's usual limit. */
export function packIds(ascending: readonly string[]): string {
  const distances = ascending.map((id, at) => Number(id) - Number(ascending[at - 1] ?? 0));
  return deflateRawSync(distances.join()).toString('base64url');
}

export function unpackIds(packed: string | null): string[] {
  let text = '';
  try {
    const bytes = Buffer.from(packed ?? '', 'base64url');
    text = inflateRawSync(bytes, { maxOutputLength: MOST_UNPACKED_BYTES }).toString();
  } catch {
    // The empty text is refused below.
  }
  let id = 0;
  return text.split(',').map((distance) => {
    if (!/^[1-9]\d{0,14}$/.test(distance))
      throw new PageRefusal(400, 'This action has not been confirmed.');
    id += Number(distance);
    return String(id);
  });
}
