// Text into and out of the module's memory. Buffer's own methods take a third of the time that the
// web's do on a small message, so they are used wherever there are any.

/** Positions count bytes of the memory. */
export interface TextAccess {
  /** One character for each byte, which is the right one for ASCII. */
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

/** Node's global is a getter, which is slow to read for each message. */
const NodeBuffer: typeof Buffer | undefined = globalThis.Buffer;

/** A bundler's stand-in for Buffer has none of those methods. */
export function textAccess(buffer: ArrayBuffer): TextAccess {
  return NodeBuffer?.prototype.ucs2Write
    ? (NodeBuffer.from(buffer) as unknown as TextAccess)
    : new WebText(buffer);
}

export function utf8Length(text: string): number {
  return NodeBuffer ? NodeBuffer.byteLength(text) : new TextEncoder().encode(text).length;
}

/** Not filled with zeros. Where there is no Buffer, it is a plain Uint8Array. */
export function allocate(length: number): Buffer {
  return NodeBuffer ? NodeBuffer.allocUnsafe(length) : (new Uint8Array(length) as Buffer);
}

export function utf8Of(text: string): Buffer {
  const bytes = NodeBuffer ? NodeBuffer.from(text) : (new TextEncoder().encode(text) as Buffer);
  restoreLoneSurrogates(text, bytes);
  return bytes;
}

/**
 * Encoders write U+FFFD for a lone surrogate, which would pass as a repair. This puts the
 * surrogate's own three bytes in its place, which are not valid UTF-8.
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
