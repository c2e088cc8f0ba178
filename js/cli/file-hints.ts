// Says what is wrong with the way that a file of messages was saved.
import { tryDecodeForConsume } from '../boundary/codec/calls.js';
import { anyJson } from '../boundary/contract/built-in.js';
import type { InvalidMessageError } from '../boundary/errors.js';
import { strayTextHint } from '../files/file-errors.js';

export const LIST_HINT = 'This array is read as one message. If it is a list of them, add --array.';

export function looksLikeList(body: Buffer): boolean {
  return /^\s*\[\s*(\{|"\{)/.test(body.toString('latin1', 0, 64));
}

/** Returns a hint about how the file was saved. The error's own hint is about the producer. */
export function fileHint(body: Buffer, error: InvalidMessageError): string | undefined {
  const { code, issues, offset = 0 } = error;
  if (code === 'EMPTY_MESSAGE') return 'The file is empty.';
  if (code === 'MALFORMED_JSON') return syntaxHint(body, offset);
  const isAboutTheWhole =
    code === 'MESSAGE_TOO_LARGE' || (code === 'SCHEMA_VIOLATION' && issues[0]?.path === '');
  return isAboutTheWhole && looksLikeList(body) ? LIST_HINT : undefined;
}

function syntaxHint(body: Buffer, offset: number): string | undefined {
  const found = body.toString('latin1', offset, offset + 3);
  if (/^[{[,]/.test(found) && tryDecodeForConsume(body.subarray(0, offset), anyJson).ok) {
    return 'Save one message a line, with LF or CRLF between them and no commas.';
  }
  return strayTextHint(body, offset);
}
