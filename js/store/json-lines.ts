import { isUtf8 } from 'node:buffer';
import { type FileHandle, open } from 'node:fs/promises';
import type { OutgoingMessage } from '../transport/transport.js';
import type { DeadLetter } from './dead-letters.js';

/**
 * Puts a body into JSON without changing a byte: as text if it is UTF-8, and otherwise as base64.
 */
export function bodyAsJson(body: Buffer): { body: string } | { bodyBase64: string } {
  return isUtf8(body) ? { body: body.toString() } : { bodyBase64: body.toString('base64') };
}

/** Appends redriven messages to a file that only its owner may read. */
export class JsonLinesFile {
  readonly #file: FileHandle;

  private constructor(file: FileHandle) {
    this.#file = file;
  }

  static async open(path: string): Promise<JsonLinesFile> {
    return new JsonLinesFile(await open(path, 'a', 0o600));
  }

  /** Resolves once the line is on disk, since the dead letter is then marked as dealt with. */
  async append({ id, consumer, reason }: DeadLetter, outgoing: OutgoingMessage) {
    const { body, hasDefaultGroup: _isDefault, hasCommonGroup: _isCommon, ...message } = outgoing;
    const line = JSON.stringify({ id, consumer, reason, ...message, ...bodyAsJson(body) });
    await this.#file.appendFile(`${line}\n`);
    if ((await this.#file.stat()).isFile()) await this.#file.datasync();
  }

  close(): Promise<void> {
    return this.#file.close();
  }
}
