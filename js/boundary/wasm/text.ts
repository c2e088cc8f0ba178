// Copies text into and out of WebAssembly memory. Buffer's methods are used where they exist, since
// on a small message they take a third of the time of TextEncoder and TextDecoder.

/** All positions are byte offsets into the memory. */
export interface TextAccess {
  /** Reads one character for each byte, which is correct for ASCII. */
  latin1Slice(start: number, end: number): string;
  ucs2Slice(start: number, end: number): string;
  utf8Slice(start: number, end: number): string;
  ucs2Write(text: string, start: number, length: number): void;
  /** A lone surrogate is written as U+FFFD. Returns how many bytes it has written. */
  utf8Write(text: string, start: number, length: number): number;
}

class WebText implements TextAccess {
  readonly #bytes: Uint8Array;
  readonly #units: Uint16Array;
  readonly #latin1 = new TextDecoder('latin1');
  readonly #utf16 = new TextDecoder('utf-16le', { ignoreBOM: true });
  readonly #utf8 = new TextDecoder('utf-8', { ignoreBOM: true });

  constructor(buffer: ArrayBuffer) {
    this.#bytes = new Uint8Array(buffer);
    this.#units = new Uint16Array(buffer);
  }

  latin1Slice(start: number, end: number): string {
    return this.#latin1.decode(this.#bytes.subarray(start, end));
  }

  ucs2Slice(start: number, end: number): string {
    return this.#utf16.decode(this.#bytes.subarray(start, end));
  }

  utf8Slice(start: number, end: number): string {
    return this.#utf8.decode(this.#bytes.subarray(start, end));
  }

  ucs2Write(text: string, start: number): void {
    for (let index = 0; index < text.length; index++) {
      this.#units[start / 2 + index] = text.charCodeAt(index);
    }
  }

  utf8Write(text: string, start: number, length: number): number {
    return new TextEncoder().encodeInto(text, this.#bytes.subarray(start, start + length)).written;
  }
}

/** Cached, because Node's global `Buffer` is a getter that is too slow to call for each message. */
const NodeBuffer: typeof Buffer | undefined = globalThis.Buffer;

/** Tests for `ucs2Write`, because a bundler's Buffer polyfill lacks these methods. */
export function textAccess(buffer: ArrayBuffer): TextAccess {
  return NodeBuffer?.prototype.ucs2Write
    ? (NodeBuffer.from(buffer) as unknown as TextAccess)
    : new WebText(buffer);
}

export function utf8Length(text: string): number {
  return NodeBuffer ? NodeBuffer.byteLength(text) : new TextEncoder().encode(text).length;
}

/** Allocates bytes that may be uninitialised. Without Buffer, the result is a plain Uint8Array. */
export function allocate(length: number): Buffer {
  return NodeBuffer ? NodeBuffer.allocUnsafe(length) : (new Uint8Array(length) as Buffer);
}

export function utf8Of(text: string): Buffer {
  const bytes = NodeBuffer ? NodeBuffer.from(text) : (new TextEncoder().encode(text) as Buffer);
  restoreLoneSurrogates(text, bytes);
  return bytes;
}

/**
 * Encoders replace a lone surrogate with U+FFFD, which would let the damaged text pass as valid.
 * This writes the surrogate's own three bytes instead. Those are not valid UTF-8, so the message is
 * refused.
 */
export function restoreLoneSurrogates(text: string, utf8: Uint8Array, start = 0): void {
  if (text.isWellFormed()) return;
  let [index, offset] = [0, start];
  for (const match of text.matchAll(/\p{Surrogate}/gu)) {
    offset += utf8Length(text.slice(index, match.index));
    index = match.index;
    const unit = text.charCodeAt(index);
    utf8.set([0xed, 0x80 | ((unit >> 6) & 0x3f), 0x80 | (unit & 0x3f)], offset);
  }
}
