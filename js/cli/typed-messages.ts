// Finds the job type of a saved message, so that a catalog can check it.
import { unwrapEnvelope } from '../boundary/envelope.js';
import { InvalidMessageError } from '../boundary/errors.js';
import { lineAndColumn } from '../files/file-errors.js';
import type { SavedMessage } from './read-messages.js';

export const TYPES_HELP =
  'With a catalog, each message is a job of the form { "name": TYPE, "data": ... }, unless --type is given.';

export interface SavedJob extends SavedMessage {
  /** Set if the job around the payload is broken. `body` is then the whole job. */
  fault?: InvalidMessageError;
}

/** Unwraps a saved `{ name, data }` job into its payload and type. Other messages are unchanged. */
export function asJob(saved: SavedMessage): SavedJob {
  if (saved.deadLetterId !== undefined || saved.messageId !== undefined) return saved;
  try {
    const { body: unwrapped, type } = unwrapEnvelope(saved.body, JOB);
    const { offset, quotedLength } = locateData(saved.body);
    // An envelope takes a string for a message's JSON text, but a job's string is the message.
    const body = quotedLength ? saved.body.subarray(offset, offset + quotedLength) : unwrapped;
    const { line, column } = lineAndColumn(saved.body, offset);
    const start = line === 1 ? (saved.column ?? 1) - 1 : 0;
    return { ...saved, body, type, line: saved.line + line - 1, column: start + column };
  } catch (fault) {
    if (!(fault instanceof InvalidMessageError)) throw fault;
    return lacksName(saved.body) ? saved : { ...saved, fault };
  }
}

const JOB = { payload: '/data', type: '/name' };

/** Whether this is JSON without a `name`, which is more likely a bare payload than a broken job. */
function lacksName(body: Buffer): boolean {
  try {
    return unwrapEnvelope(body, { ...JOB, payload: '' }).type === undefined;
  } catch {
    return false;
  }
}

/** Finds the value of `data` in a well-formed job. `quotedLength` is 0 unless it is a string. */
function locateData(job: Buffer): { offset: number; quotedLength: number } {
  // Latin-1 has one character for each byte, so an index in the text is an offset in the job.
  const text = job.toString('latin1');
  let depth = 0;
  let key = '';
  let offset = 0;
  for (; offset < text.length; offset++) {
    const char = text[offset];
    if (char === '"') {
      key = text.slice(offset, endOfString(text, offset));
      offset += key.length - 1;
    } else if (char === '{' || char === '[') depth++;
    else if (char === '}' || char === ']') depth--;
    else if (char === ':' && depth === 1 && JSON.parse(key) === 'data') break;
  }
  offset += 1 + text.slice(offset + 1).search(/\S/);
  return { offset, quotedLength: text[offset] === '"' ? endOfString(text, offset) - offset : 0 };
}

/** A regular expression would run out of stack on a string with millions of escapes. */
function endOfString(text: string, start: number): number {
  let at = start + 1;
  while (at < text.length && text[at] !== '"') at += text[at] === '\\' ? 2 : 1;
  return at + 1;
}
