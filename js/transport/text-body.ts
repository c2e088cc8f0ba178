// For a broker that takes text, a producer encodes straight to a string. Such a message gets its
// `body` only when something uses it, such as a user's wrapper around the transport.
import { isUtf8 } from 'node:buffer';
import type { OutgoingMessage } from './transport.js';

interface TextBody {
  readonly text: string;
  /** The size of the text in UTF-8. */
  readonly bytes: number;
}

const textBodies = new WeakMap<OutgoingMessage, TextBody>();

/** Whoever has the bytes may change them, so the text no longer counts once they exist. */
function replaceText(message: OutgoingMessage, body: Buffer): Buffer {
  textBodies.delete(message);
  Object.defineProperty(message, 'body', { value: body, writable: true });
  return body;
}

/** It is an own, enumerable member, so that a copy of the message has a body too. */
const BODY_ON_DEMAND: PropertyDescriptor & ThisType<OutgoingMessage> = {
  enumerable: true,
  configurable: true,
  get() {
    return replaceText(this, Buffer.from(textBodies.get(this)?.text as string));
  },
  set(body: Buffer) {
    replaceText(this, body);
  },
};

/** Adds the body to a message, in place. */
export function withBody<Fields extends Omit<OutgoingMessage, 'body'>>(
  fields: Fields,
  body: Buffer | string,
): Fields & { body: Buffer } {
  const message = fields as Fields & { body: Buffer };
  if (typeof body === 'string') {
    textBodies.set(message, { text: body, bytes: Buffer.byteLength(body) });
    Object.defineProperty(message, 'body', BODY_ON_DEMAND);
  } else message.body = body;
  return message;
}

export function bodySizeOf(message: OutgoingMessage): number {
  return textBodies.get(message)?.bytes ?? message.body.length;
}

/**
 * Returns undefined unless the body is UTF-8. A redriven body may hold any bytes, and decoding it
 * would silently replace the invalid ones.
 */
export function bodyTextOf(message: OutgoingMessage): string | undefined {
  const text = textBodies.get(message)?.text;
  return text ?? (isUtf8(message.body) ? message.body.toString() : undefined);
}
