"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.readForm = readForm;
// Reads a posted form, whether or not a body parser got to it first.
const outline_js_1 = require("./body/outline.js");
const refusal_js_1 = require("./refusal.js");
/** Room for the largest body that can be edited, indented and percent-encoded. */
const MAX_FORM_BYTES = 8 * outline_js_1.MAX_OUTLINED_BYTES;
async function readForm(request, parsed) {
    if (typeof parsed === 'string' || Buffer.isBuffer(parsed)) {
        return new URLSearchParams(parsed.toString());
    }
    if (parsed)
        return new URLSearchParams(Object.entries(parsed));
    if (request.bodyUsed) {
        throw new refusal_js_1.Refusal(500, 'The server has read this form already. Give the console a clone of the request.');
    }
    const chunks = [];
    let size = 0;
    for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
        size += chunk.length;
        if (size > MAX_FORM_BYTES)
            throw new refusal_js_1.Refusal(413, 'A form may hold up to 8 MiB.');
        chunks.push(chunk);
    }
    return new URLSearchParams(Buffer.concat(chunks).toString());
}
