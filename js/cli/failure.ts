import { anyJson } from '../boundary/contract/built-in.js';
import type { InvalidMessageError } from '../boundary/errors.js';
import { issueDetails } from '../boundary/errors.js';
import { lineAndColumn } from '../files/file-errors.js';
import { fileHint } from './file-hints.js';
import type { PrintedResult } from './output.js';
import type { SavedMessage } from './read-messages.js';

/** A refused message, as `--json` prints it and as people read it. */
export function describeFailure(saved: SavedMessage, error: InvalidMessageError): PrintedResult {
  const { file, line, body, deadLetterId, messageId } = saved;
  const details = issueDetails(error);
  const issues = error.issues.map((issue, i) => ({
    ...issue,
    ...position(saved, details[i].offset ?? error.offset),
  }));
  // Only the start of an oversized message was kept, so the error's byte count is too low.
  const isCutShort = body.length > anyJson.maxBytes;
  const message = isCutShort ? 'The message is over 16 MiB' : error.message;
  const origin = deadLetterId ? `dead letter ${deadLetterId}` : messageId && `message ${messageId}`;
  const hint = (origin ? undefined : fileHint(body, error)) ?? error.hint;
  const reported =
    issues.length > 0 && !isCutShort
      ? issues
      : [{ path: '', message, ...position(saved, error.offset) }];
  return {
    data: {
      type: 'failure',
      file,
      line,
      deadLetterId,
      messageId,
      code: error.code,
      message,
      issues: reported,
      hint,
    },
    lines: [
      ...reported.map(
        (issue) =>
          `${file}:${issue.line}:${issue.column}: ${error.code}` +
          `${issue.path && ` at ${issue.path}`}: ${issue.message}${origin ? ` (${origin})` : ''}`,
      ),
      ...(hint ? [`  hint: ${hint}`] : []),
    ],
  };
}

/** Converts a byte offset in the message to a line and column in the file. */
function position(saved: SavedMessage, offset = 0) {
  const { line, column = 1, body, deadLetterId, messageId } = saved;
  // A dead letter's or SQS message's body is escaped in the file, so its offsets do not apply.
  if (deadLetterId || messageId) return { line, column: 1 };
  const within = lineAndColumn(body, offset);
  return {
    line: line + within.line - 1,
    column: within.column + (within.line === 1 ? column - 1 : 0),
  };
}
