import { tryDecodeForConsume } from '../boundary/codec/calls.js';
import { anyJson } from '../boundary/contract/built-in.js';
import { issueDetails } from '../boundary/errors.js';
import { FileFault, lineAndColumn, strayTextHint } from './file-errors.js';

export interface ParsedFile {
  value: unknown;
  /**
   * An error that did not prevent parsing. The value still shows whether the file is a contract.
   */
  fault?: FileFault | undefined;
}

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"?|-?(?:0|[1-9]\d*)(?:\.\d+)?(?:e[+-]?\d+)?/gi;

/** Deeper files would exhaust the stack of the code that walks them. */
export const MAX_DEPTH = 500;
export const TOO_DEEP = `it is nested over ${MAX_DEPTH} levels deep`;

/** Our scanner reads the file first, because `JSON.parse` silently accepts duplicate keys. */
export function parseJson(bytes: Buffer, file: string): ParsedFile {
  const fault = firstFault(bytes, file);
  let value: unknown;
  try {
    value = JSON.parse(new TextDecoder().decode(bytes));
  } catch (cause) {
    throw fault ?? new FileFault({ file }, 'this is not JSON', { cause });
  }
  if (isDeeperThan(MAX_DEPTH, value)) throw new FileFault({ file }, TOO_DEEP);
  return { value, fault };
}

function isDeeperThan(levels: number, value: unknown): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return levels === 0 || Object.values(value).some((part) => isDeeperThan(levels - 1, part));
}

function firstFault(bytes: Buffer, file: string): FileFault | undefined {
  let scanned = tryDecodeForConsume(bytes, anyJson);
  // A schema may hold what a message may not, such as the bounds of a 64-bit integer.
  if (!scanned.ok && scanned.error.code === 'UNSAFE_NUMBER') {
    const blanked = bytes
      .toString('latin1')
      .replace(STRING_OR_NUMBER, (token) => (token[0] === '"' ? token : '0'.padEnd(token.length)));
    scanned = tryDecodeForConsume(Buffer.from(blanked, 'latin1'), anyJson);
  }
  // A schema may also be nested deeper than a message may.
  if (scanned.ok || scanned.error.code === 'TOO_DEEP') return undefined;
  const { error } = scanned;
  if (error.code === 'EMPTY_MESSAGE') return new FileFault({ file }, 'the file is empty');
  const offset = issueDetails(error)[0]?.offset ?? error.offset ?? 0;
  const { path, message } = error.issues[0] ?? { path: '', message: error.message };
  const hint = strayTextHint(bytes, offset);
  return new FileFault(
    { file, ...lineAndColumn(bytes, offset) },
    `${error.code}${path && ` at ${path}`}: ${message}${hint ? `. ${hint}` : ''}`,
  );
}
