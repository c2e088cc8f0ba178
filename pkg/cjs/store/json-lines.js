"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.JsonLinesFile = void 0;
exports.bodyAsJson = bodyAsJson;
const node_buffer_1 = require("node:buffer");
const promises_1 = require("node:fs/promises");
/** A body as JSON can hold it without changing a byte. */
function bodyAsJson(body) {
    return (0, node_buffer_1.isUtf8)(body) ? { body: body.toString() } : { bodyBase64: body.toString('base64') };
}
/** Appends redriven messages to a file that only its owner may read. */
class JsonLinesFile {
    #file;
    constructor(file) {
        this.#file = file;
    }
    static async open(path) {
        return new JsonLinesFile(await (0, promises_1.open)(path, 'a', 0o600));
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
exports.JsonLinesFile = JsonLinesFile;
