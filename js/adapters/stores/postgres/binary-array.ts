interface BinaryFormat<Item> {
  readonly id: number;
  mostBytes(item: Item): number;
  /** Writes one item at `at`, and returns the number of bytes written. */
  write(bytes: Buffer, item: Item, at: number): number;
}

/**
 * The index of each pair of hex digits in a UUID's text. Removing the hyphens first is far slower.
 */
const UUID_BYTES_AT = [0, 2, 4, 6, 9, 11, 14, 16, 19, 21, 24, 26, 28, 30, 32, 34];

function hexDigit(text: string, at: number): number {
  const code = text.charCodeAt(at);
  return (code & 0xf) + (code > 0x39 ? 9 : 0);
}

const AS_UTF8 = {
  mostBytes: (item: string) => 3 * item.length,
  write: (bytes: Buffer, item: string, at: number) => bytes.write(item, at),
};

const FORMATS = {
  /** A SHA-256 hash, given in hexadecimal and stored as `bytea`. */
  hash: {
    id: 17,
    mostBytes: () => 32,
    write: (bytes: Buffer, item: string, at: number) => bytes.write(item, at, 'hex'),
  },
  /** Text that is kept as bytes. */
  bytea: { id: 17, ...AS_UTF8 },
  text: { id: 25, ...AS_UTF8 },
  uuid: {
    id: 2950,
    mostBytes: () => 16,
    write(bytes: Buffer, item: string, at: number) {
      for (let byte = 0; byte < 16; byte++) {
        const digit = UUID_BYTES_AT[byte];
        bytes[at + byte] = 16 * hexDigit(item, digit) + hexDigit(item, digit + 1);
      }
      return 16;
    },
  },
  integer: {
    id: 23,
    mostBytes: () => 4,
    write: (bytes: Buffer, item: number, at: number) => bytes.writeInt32BE(item, at) - at,
  },
  bigint: {
    id: 20,
    mostBytes: () => 8,
    write(bytes: Buffer, item: number, at: number) {
      bytes.writeInt32BE(Math.floor(item / 2 ** 32), at);
      return bytes.writeUInt32BE(item >>> 0, at + 4) - at;
    },
  },
  float8: {
    id: 701,
    mostBytes: () => 8,
    write: (bytes: Buffer, item: number, at: number) => bytes.writeDoubleBE(item, at) - at,
  },
} satisfies Record<string, BinaryFormat<never>>;

export type ItemType = keyof typeof FORMATS;

const NULL_LENGTH = -1;

/** Converts one item to a plain parameter value, which every client library accepts. */
export function plainItem(type: ItemType, item: unknown): unknown {
  if (item === undefined || (type !== 'hash' && type !== 'bytea')) return item ?? null;
  return Buffer.from(item as string, type === 'hash' ? 'hex' : 'utf8');
}

/**
 * An array parameter that `pg` sends in PostgreSQL's binary format, which neither side has to
 * parse.
 */
export class BinaryArray {
  readonly type: ItemType;
  readonly items: readonly unknown[];

  constructor(type: ItemType, items: readonly unknown[]) {
    this.type = type;
    this.items = items;
  }

  toPostgres(): Buffer {
    const { items } = this;
    const { id, mostBytes, write }: BinaryFormat<unknown> = FORMATS[this.type];
    // The header: the number of dimensions, whether nulls may occur, the items' type id, the number
    // of items, and the index of the first item.
    const header = [1, 1, id, items.length, 1];
    let size = 4 * header.length;
    for (const item of items) size += 4 + (item === undefined ? 0 : mostBytes(item));
    const bytes = Buffer.allocUnsafe(size);
    let at = 0;
    for (const number of header) at = bytes.writeInt32BE(number, at);
    for (const item of items) {
      const length = item === undefined ? NULL_LENGTH : write(bytes, item, at + 4);
      at = bytes.writeInt32BE(length, at) + Math.max(length, 0);
    }
    return bytes.subarray(0, at);
  }
}

export const withPlainArray = (value: unknown) =>
  value instanceof BinaryArray ? value.items.map((item) => plainItem(value.type, item)) : value;
