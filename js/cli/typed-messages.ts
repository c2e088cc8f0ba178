// Finds the job type of a saved message, so that a catalog can check it.
import { unwrapEnvelope } from '../boundary/envelope.js';
import { lineAndColumn } from '../files/file-errors.js';
import type { SavedMessage } from './read-messages.js';

export const TYPES_HELP =
  'With a catalog, each message is a job of the form { "name": TYPE, "data": ... }, unless --type is given.';

/** Unwraps a saved `{ name, data }` job into its payload and type. Other messages are unchanged. */
export function asJob(saved: SavedMessage): SavedMessage {
  if (saved.deadLetterId !== undefined || saved.messageId !== undefined) return saved;
  try {
    const { body, type } = unwrapEnvelope(saved.body, { payload: '/data', type: '/name' });
    const { line, column } = lineAndColumn(saved.body, Math.max(0, saved.body.indexOf(body)));
    const start = line === 1 ? (saved.column ?? 1) - 1 : 0;
    return { ...saved, body, type, line: saved.line + line - 1, column: start + column };
  } catch {
    return saved;
  }
}
