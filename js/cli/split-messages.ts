// Finds where one saved message ends and the next begins. It only counts brackets, and leaves it to
// decode to say whether a message is valid JSON. A broken message must not swallow the messages
// next to it.
import { anyJson } from '../boundary/contract/built-in.js';

export interface SplitMessage {
  /** The line on which the message starts, counted from 1. */
  line: number;
  /** Set for an item of an array, which need not start its line. */
  column?: number | undefined;
  /** The message's bytes, without a leading BOM or a trailing line end. */
  body: Buffer;
}

const [TAB, LF, CR, SPACE, QUOTE, BACKSLASH] = Buffer.from('\t\n\r "\\');
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = Buffer.from('{}[]');
const STARTS_A_LATER_LINE = Buffer.from(' \t"}],');
const COMES_BEFORE_A_VALUE = Buffer.from('[,:');
const COMES_AFTER_A_VALUE = Buffer.from(',]}');
const BOM = Buffer.from('\ufeff');
/**
 * Parts are joined once there are this many, since a Buffer view is far larger than a short line.
 */
const MOST_LOOSE_PARTS = 1024;

/** Collects bytes up to just past the size that any contract allows, and drops the rest. */
export class Collector {
  #parts: Buffer[] = [];
  /** How many parts at the front have been joined from small ones. */
  #joined = 0;
  #room = anyJson.maxBytes + BOM.length + 2;

  add(bytes: Buffer): void {
    if (this.#room <= 0) return;
    this.#parts.push(bytes.length > this.#room ? bytes.subarray(0, this.#room) : bytes);
    this.#room -= bytes.length;
    if (this.#parts.length - this.#joined < MOST_LOOSE_PARTS) return;
    this.#joined = this.#parts.push(Buffer.concat(this.#parts.splice(this.#joined)));
  }

  bytes(): Buffer {
    return this.#parts.length === 1 ? this.#parts[0] : Buffer.concat(this.#parts);
  }
}

interface OpenMessage {
  line: number;
  text: Collector;
  depth: number;
  /** Whether the message's first line is a lone bracket, as pretty-printers write it. */
  isPretty: boolean;
  lastByte: number;
  lineCount: number;
}

export class MessageSplitter {
  readonly #oneALine: boolean;
  #lineNumber = 0;
  #line = new Collector();
  #open: OpenMessage | undefined;
  /**
   * A message's second line, if it is a complete value on its own. The third line shows whether it
   * continues the first line or is a new message.
   */
  #undecided: { text: Collector; number: number } | undefined;
  #finished: SplitMessage[] = [];
  #isEmpty = true;

  constructor(oneALine: boolean) {
    this.#oneALine = oneALine;
  }

  push(chunk: Buffer): SplitMessage[] {
    let start = 0;
    for (let end = chunk.indexOf(LF); end !== -1; end = chunk.indexOf(LF, start)) {
      this.#line.add(chunk.subarray(start, end + 1));
      this.#endLine();
      start = end + 1;
    }
    if (start < chunk.length) this.#line.add(chunk.subarray(start));
    return this.#finished.splice(0);
  }

  end(): SplitMessage[] {
    this.#endLine();
    this.#decide(false);
    this.#endMessage();
    return this.#isEmpty ? [{ line: 1, body: Buffer.alloc(0) }] : this.#finished;
  }

  #endLine(): void {
    let line = this.#line.bytes();
    this.#line = new Collector();
    this.#lineNumber += 1;
    // Files that were joined with `cat` have a BOM further down too.
    if (line[0] === BOM[0] && line.indexOf(BOM) === 0) line = line.subarray(BOM.length);
    const first = line.findIndex(isVisible);
    if (first === -1) {
      (this.#undecided ?? this.#open)?.text.add(line);
      return;
    }
    this.#decide(COMES_AFTER_A_VALUE.includes(line[first]));
    if (this.#open?.lineCount === 1 && isWhole(line, first)) {
      this.#undecided = { text: new Collector(), number: this.#lineNumber };
      this.#undecided.text.add(line);
      return;
    }
    if (this.#open && !continues(this.#open, line[0])) this.#endMessage();
    this.#addLine(line, this.#lineNumber);
  }

  #decide(belongsToTheOpenMessage: boolean): void {
    if (!this.#undecided) return;
    const { text, number } = this.#undecided;
    this.#undecided = undefined;
    if (!belongsToTheOpenMessage) this.#endMessage();
    this.#addLine(text.bytes(), number);
  }

  #addLine(line: Buffer, number: number): void {
    const last = line.findLastIndex(isVisible);
    this.#open ??= {
      line: number,
      text: new Collector(),
      depth: 0,
      isPretty: line.findIndex(isVisible) === last,
      lastByte: 0,
      lineCount: 0,
    };
    this.#open.text.add(line);
    this.#open.lastByte = line[last];
    this.#open.lineCount += 1;
    if (!this.#oneALine) this.#open.depth += depthChange(line);
    if (this.#open.depth <= 0) this.#endMessage();
  }

  #endMessage(): void {
    if (!this.#open) return;
    const text = this.#open.text.bytes();
    const end = text.findLastIndex((byte) => byte !== LF && byte !== CR) + 1;
    this.#finished.push({ line: this.#open.line, body: text.subarray(0, end) });
    this.#open = undefined;
    this.#isEmpty = false;
  }
}

export function isVisible(byte: number): boolean {
  return byte !== SPACE && byte !== LF && byte !== CR && byte !== TAB;
}

/** Whether a line continues the unclosed message above it. If not, that message was truncated. */
function continues(open: OpenMessage, firstByte: number): boolean {
  if (!open.isPretty) return STARTS_A_LATER_LINE.includes(firstByte);
  return firstByte !== OPEN_OBJECT || COMES_BEFORE_A_VALUE.includes(open.lastByte);
}

function isWhole(line: Buffer, first: number): boolean {
  const [opens, closes] = [line[first], line[line.findLastIndex(isVisible)]];
  const isObject = opens === OPEN_OBJECT && closes === CLOSE_OBJECT;
  return (isObject || (opens === OPEN_ARRAY && closes === CLOSE_ARRAY)) && depthChange(line) === 0;
}

function depthChange(line: Buffer): number {
  const { length } = line;
  let change = 0;
  for (let i = 0; i < length; i++) {
    const byte = line[i];
    if (byte === QUOTE) {
      for (i++; i < length && line[i] !== QUOTE; i++) if (line[i] === BACKSLASH) i++;
    } else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) change += 1;
    else if (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY) change -= 1;
  }
  return change;
}
