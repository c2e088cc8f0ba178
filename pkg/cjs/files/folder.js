"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.EXTENSIONS = void 0;
exports.listFiles = listFiles;
// Lists the files of a folder that may hold contracts.
const promises_1 = require("node:fs/promises");
const node_path_1 = require("node:path");
const file_errors_js_1 = require("./file-errors.js");
exports.EXTENSIONS = ['.json', '.yaml', '.yml'];
/** A lock file takes long to parse. */
const NEVER_A_CONTRACT = /^(\..*|node_modules|(package|pnpm)-lock\.\w+)$/;
/** TypeScript's settings have comments. But the schema of those settings has the same name. */
const TYPESCRIPT_SETTINGS = /^[jt]sconfig(\..*)?\.json$/;
/** Snowplow names a schema after its version, as in `1-0-2`, and Wikimedia as in `1.0.2`. */
const HAS_NO_EXTENSION = /^[^.]*$|\.\d+$/;
const SNIFFED_BYTES = 4096;
/** In the order of their names. A file that links lead to as well is listed once. */
async function listFiles(folder, isExcluded = () => false) {
    const listed = [];
    const links = [];
    const seen = new Set();
    async function enter(prefix, path) {
        const entries = await (0, promises_1.readdir)(path, { withFileTypes: true });
        for (const entry of entries.sort(byName)) {
            const found = { name: prefix + entry.name, path: (0, node_path_1.join)(path, entry.name) };
            if (NEVER_A_CONTRACT.test(entry.name) || isExcluded(found.name))
                continue;
            if (entry.isSymbolicLink())
                links.push(found);
            else
                await add(found, entry);
        }
    }
    async function add(found, is) {
        if (seen.has(found.path))
            return;
        seen.add(found.path);
        if (is.isFile() && (await mayHoldContracts(found)))
            listed.push(found);
        if (!is.isDirectory())
            return;
        await enter(`${found.name}/`, found.path).catch((error) => {
            listed.push({ ...found, error: (0, file_errors_js_1.fileError)((0, node_path_1.join)(folder, found.name), error) });
        });
    }
    try {
        const top = await (0, promises_1.realpath)(folder);
        seen.add(top);
        await enter('', top);
    }
    catch (error) {
        throw (0, file_errors_js_1.fileError)(folder, error);
    }
    // Links come last, so that a file is known by its own name.
    for (const link of links) {
        const path = await (0, promises_1.realpath)(link.path).catch(() => undefined);
        if (path)
            await add({ ...link, path }, await (0, promises_1.stat)(path));
        else if (hasExtension(link.name))
            listed.push(link);
    }
    return listed.sort(byName);
}
const byName = (a, b) => (a.name < b.name ? -1 : 1);
const hasExtension = (name) => exports.EXTENSIONS.some((end) => name.toLowerCase().endsWith(end));
async function mayHoldContracts({ name, path }) {
    const fileName = name.slice(name.lastIndexOf('/') + 1);
    const mayBeSettings = TYPESCRIPT_SETTINGS.test(fileName);
    if (!mayBeSettings && !HAS_NO_EXTENSION.test(fileName))
        return hasExtension(name);
    const file = await (0, promises_1.open)(path).catch(() => undefined);
    if (!file)
        return false;
    const { buffer } = await file.read(Buffer.alloc(SNIFFED_BYTES)).finally(() => file.close());
    const start = mayBeSettings
        ? /"(\$id|id|properties|definitions|\$defs)"\s*:|\/json-schema\.org\//
        : /^\s*\{\s*"/;
    return start.test(new TextDecoder().decode(buffer));
}
