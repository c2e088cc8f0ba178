// Shows bytes as text in which nothing is hidden: invisible characters and invalid bytes become
// escapes.

import { printable } from '../../printable.js';
import { type Content, html, verbatim } from '../markup.js';

/**
 * In bytes that were read as Latin-1, matches one well-formed non-ASCII UTF-8 character, or else
 * one stray byte.
 */
const BEYOND_ASCII =
  /([\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2})|[\x80-\xff]/g;

/**
 * Decodes UTF-8, and writes an invalid byte as an escape such as `\xe9`. That escape is not valid
 * JSON, so a correction cannot pass with the byte silently replaced.
 */
export function textOf(bytes: Buffer): string {
  return bytes
    .toString('latin1')
    .replace(BEYOND_ASCII, (found, character) =>
      character
        ? Buffer.from(found, 'latin1').toString()
        : `\\x${found.charCodeAt(0).toString(16)}`,
    );
}

/**
 * Escapes invisible characters and tints them, to tell them from an escape that is in the body
 * itself.
 */
export function visible(text: string): Content {
  return text.split(/([^\t\n -~])/u).map((part, at) => {
    const isHidden = at % 2 === 1 && printable(part) !== part;
    return isHidden ? html`<span class="escape">${part}</span>` : verbatim(part);
  });
}

/** The start of the character that holds this byte. */
export function characterStart(bytes: Buffer, offset: number): number {
  let start = Math.max(0, Math.min(offset, bytes.length));
  while (start > 0 && offset - start < 3 && (bytes[start] & 0xc0) === 0x80) start -= 1;
  return start;
}

export function looksBinary(bytes: Buffer): boolean {
  const sample = new TextDecoder().decode(bytes.subarray(0, 1024));
  const odd = sample.match(/[^\P{Cc}\t\r\n]|\ufffd/gu) ?? [];
  return odd.length > Math.max(3, sample.length / 5);
}
