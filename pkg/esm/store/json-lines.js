import { isUtf8 } from 'node:buffer';
import { open } from 'node:fs/promises';
/** A body as JSON can hold it without changing a byte. */
export function bodyAsJson(body) {
    return isUtf8(body) ? { body: body.toString() } : { bodyBase64: body.toString('base64') };
}
/** Appends redriven messages to a file that only its owner may read. */
export class JsonLinesFile {
    #file;
    constructor(file) {
        this.#file = file;
    }
    static async open(path) {
        return new JsonLinesFile(await open(path, 'a', 0o600));
    }
    /** Resolves once the line is on disk, since the dead letter is then marked as dealt with. */
    async append({ id, consumer, reason }, { body, ...message }) {
        const line = JSON.stringify({ id, consumer, reason, ...message, ...bodyAsJson(body) });
        await this.#file.appendFile(`${line}\n`);
        if ((await this.#file.stat()).isFile())
            await this.#file.datasync();
    }
    close() {
        return this.#file.close();
    }
}
