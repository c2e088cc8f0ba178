import { once } from 'node:events';
import { printable } from '../printable.js';

export interface PrintedResult {
  data: object;
  lines: string[];
}

/** All output goes through this interface, which escapes control codes to protect the terminal. */
export interface Output {
  /** Whether `--json` was given. */
  readonly json: boolean;
  /** Prints `data` as one line of JSON under `--json`, and `lines` otherwise. */
  result(data: object, lines: string[]): Promise<void>;
  /** Prints many results in one write. */
  results(all: PrintedResult[]): Promise<void>;
  /** Prints lines for people only, such as a heading. Under `--json` it prints nothing. */
  text(lines: string[]): Promise<void>;
  /** Prints a line on standard error. */
  warn(line: string): void;
  /**
   * Shows a line until the next thing is printed, if standard error is a terminal. It may be
   * called often: the line is redrawn ten times a second at most.
   */
  progress(line: string): void;
}

const PROGRESS_EVERY_MS = 100;
const ERASE_LINE = '\r\x1b[K';

export const count = new Intl.NumberFormat('en-US').format;

/** Lines up the cells of `rows` in columns. */
export function table(rows: string[][]): string[] {
  const cells = rows.map((row) => row.map(printable));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [i, cell] of row.entries()) widths[i] = Math.max(widths[i] ?? 0, cell.length);
  }
  return cells.map((row) =>
    row
      .map((cell, i) => cell.padEnd(widths[i]))
      .join('  ')
      .trimEnd(),
  );
}

/** This state is shared by all outputs, since they write to the same terminal. */
let progressShownAt: number | undefined;

export function eraseProgress(): void {
  if (progressShownAt !== undefined) process.stderr.write(ERASE_LINE);
  progressShownAt = undefined;
}

export function createOutput(json: boolean): Output {
  async function print(lines: string[]): Promise<void> {
    if (lines.length === 0) return;
    eraseProgress();
    const text = lines.map((line) => `${printable(line)}\n`).join('');
    // Wait for a slow reader, so that unwritten output does not pile up in memory.
    if (!process.stdout.write(text)) await once(process.stdout, 'drain');
  }

  return {
    json,
    result: (data, lines) => print(json ? [JSON.stringify(data)] : lines),
    results: (all) =>
      print(all.flatMap(({ data, lines }) => (json ? JSON.stringify(data) : lines))),
    text: (lines) => print(json ? [] : lines),
    warn(line) {
      eraseProgress();
      process.stderr.write(`${printable(line)}\n`);
    },
    progress(line) {
      if (!process.stderr.isTTY) return;
      if (performance.now() - (progressShownAt ?? -Infinity) < PROGRESS_EVERY_MS) return;
      // A line that wraps could not be erased.
      const width = (process.stderr.columns || 80) - 1;
      process.stderr.write(ERASE_LINE + printable(line).slice(0, width));
      progressShownAt = performance.now();
    },
  };
}
