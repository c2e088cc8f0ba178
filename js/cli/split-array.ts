// Splits a streamed JSON array into its items. Like `MessageSplitter`, it only counts brackets.
// Whether an item is valid JSON is decided when the item is decoded.
import { Collector, isVisible, type SplitMessage } from './split-messages.js';

const [LF, QUOTE, BACKSLASH, COMMA] = Buffer.from('\n"\\,');
const [OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = Buffer.from('{}[]');
const BOM = Buffer.from('\ufeff');
const isLaterByteOfCharacter = (byte: number) => (byte & 0xc0) === 0x80;

export class ArraySplitter {
  readonly #file: string;
  #line = 1;
  #column = 0;
  /** The bracket depth: 0 outside the array, and 1 between its items. */
  #depth = 0;
  #inString = false;
  #isEscaped = false;
  #item: { line: number; column: number; text: Collector } | undefined;
  #isEmpty = true;

  constructor(file: string) {
    this.#file = file;
  }

  push(chunk: Buffer): SplitMessage[] {
    const finished: SplitMessage[] = [];
    let start = 0;
    for (let at = 0; at < chunk.length; at++) {
      const byte = chunk[at];
      if (this.#depth === 0 && BOM.includes(byte)) continue;
      if (!isLaterByteOfCharacter(byte)) this.#column += 1;
      if (byte === LF) {
        this.#line += 1;
        this.#column = 0;
        // A line end closes any string, so that a missing quote does not affect later lines.
        this.#inString = false;
      } else if (this.#inString) {
        this.#inString = byte !== QUOTE || this.#isEscaped;
        this.#isEscaped = byte === BACKSLASH && !this.#isEscaped;
      } else if (this.#depth === 0) {
        if (byte === OPEN_ARRAY) this.#depth = 1;
        else if (isVisible(byte))
          throw this.#fault('--array needs a JSON array, which starts with [');
      } else if (this.#depth === 1 && (byte === COMMA || byte === CLOSE_ARRAY)) {
        this.#item?.text.add(chunk.subarray(start, at));
        finished.push(...this.#endItem());
        if (byte === CLOSE_ARRAY) this.#depth = 0;
      } else if (isVisible(byte)) {
        if (!this.#item) start = at;
        this.#item ??= { line: this.#line, column: this.#column, text: new Collector() };
        if (byte === QUOTE) this.#inString = true;
        else if (byte === OPEN_OBJECT || byte === OPEN_ARRAY) this.#depth += 1;
        else if (this.#depth > 1 && (byte === CLOSE_OBJECT || byte === CLOSE_ARRAY))
          this.#depth -= 1;
      }
    }
    this.#item?.text.add(chunk.subarray(start));
    return finished;
  }

  end(): SplitMessage[] {
    // A truncated array may have lost many messages, so it fails the run and not just one message.
    if (this.#depth > 0) {
      const from = this.#item ? `, in the item from line ${this.#item.line}` : '';
      throw this.#fault(`the array is cut short${from}`);
    }
    return this.#isEmpty ? [{ line: 1, body: Buffer.alloc(0) }] : [];
  }

  #endItem(): SplitMessage[] {
    if (!this.#item) return [];
    const { line, column, text } = this.#item;
    const bytes = text.bytes();
    this.#item = undefined;
    this.#isEmpty = false;
    return [{ line, column, body: bytes.subarray(0, bytes.findLastIndex(isVisible) + 1) }];
  }

  #fault(reason: string): Error {
    return new Error(`${this.#file}:${this.#line}: ${reason}`);
  }
}
