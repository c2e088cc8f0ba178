// The boundary's hints are about producers. These are about how a file was saved.
import { anyJson } from '../boundary/contract/built-in.js';
import { type InvalidMessageError, tryDecodeForConsume } from '../index.js';

export const LIST_HINT =
  "This array is read as one message. If it is a list of them, pipe it through jq -c '.[]'.";

export function looksLikeList(body: Buffer): boolean {
  return /^\s*\[\s*\{/.test(body.toString('latin1', 0, 64));
}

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
  if (found === '```') return 'This is a Markdown fence. Save the JSON alone.';
  if (/^(#|\/[/*])/.test(found)) return 'JSON has no comments.';
  if (/^[{[,]/.test(found) && tryDecodeForConsume(body.subarray(0, offset), anyJson).ok) {
    return 'Save one message a line, with LF or CRLF between them and no commas.';
  }
  return undefined;
}
