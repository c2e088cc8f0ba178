// Packs the ids of the confirmed dead letters into one form field.
import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { PageRefusal } from '../refusal.js';

/** Limits what a posted field can inflate to. It is enough for millions of ids. */
const MOST_UNPACKED_BYTES = 32 * 1024 * 1024;

/**
 * Deflates the differences between neighbouring ids. They compress so well that 100,000 ids fit
 * within a body parser's usual size limit.
 */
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
    // `text` stays empty, which is refused below.
  }
  let id = 0;
  return text.split(',').map((distance) => {
    if (!/^[1-9]\d{0,14}$/.test(distance))
      throw new PageRefusal(400, 'This action has not been confirmed.');
    id += Number(distance);
    return String(id);
  });
}
