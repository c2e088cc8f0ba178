// Says what is wrong with a file: one that cannot be opened, or was saved in the wrong form.
import { getSystemErrorMap } from 'node:util';
import { ContractDefinitionError } from '../boundary/errors.js';

export interface Position {
  file: string;
  line?: number | undefined;
  column?: number | undefined;
}

/** A fault in a file of contracts. Its message starts with the position, as a compiler's does. */
export class FileFault extends ContractDefinitionError {
  readonly position: Position;

  constructor(position: Position, reason: string, options?: ErrorOptions) {
    const { file, line, column } = position;
    super(`${[file, line, column].filter(Boolean).join(':')}: ${reason}`, options);
    this.position = position;
  }
}

/**
 * Rewords a file system error. Node's message adds a code and a system call, and may omit the file.
 */
export function fileError(file: string, cause: NodeJS.ErrnoException): Error {
  const reason = getSystemErrorMap().get(cause.errno ?? 0)?.[1];
  return reason ? new FileFault({ file }, reason, { cause }) : cause;
}

const SIGNATURES: Record<string, string> = {
  fffe: 'is UTF-16, as Windows PowerShell writes by default: save it as UTF-8',
  feff: 'is UTF-16: save it as UTF-8',
  '1f8b': 'is compressed with gzip: pipe it through gunzip',
};

/** Refuses a UTF-16 or gzip file as a whole. Otherwise each of its "lines" would get an error. */
export function refuseOtherEncodings(start: Buffer, file: string): void {
  const fault = SIGNATURES[start.toString('hex', 0, 2)];
  if (fault) throw new ContractDefinitionError(`${file} ${fault}`);
}

const utf8 = new TextDecoder();

/** The line and column of a byte, from 1. Columns count characters, as editors do. */
export function lineAndColumn(bytes: Uint8Array, offset = 0): { line: number; column: number } {
  const lines = utf8.decode(bytes.subarray(0, offset)).split('\n');
  let column = 1;
  for (const _ of lines[lines.length - 1]) column += 1;
  return { line: lines.length, column };
}

/**
 * Returns a hint for non-JSON text, such as a comment, at the `offset` where the scanner stopped.
 */
export function strayTextHint(bytes: Buffer, offset: number): string | undefined {
  const found = bytes.toString('latin1', offset, offset + 7);
  if (found.startsWith('```')) return 'This is a Markdown fence. Save the JSON alone.';
  if (/^(#|\/[/*])/.test(found)) return 'JSON has no comments.';
  return found === '<<<<<<<' ? 'This is an unresolved merge conflict.' : undefined;
}
