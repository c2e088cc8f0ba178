// Takes objects from the user's own modules, named as `queue.js` or `queue.js#digests`.
import { pathToFileURL } from 'node:url';
export function loadTransport(operand) {
    return loadExport(operand, 'transport', 'send');
}
export function loadConsumer(operand) {
    return loadExport(operand, 'consumer or router', 'process');
}
async function loadExport(operand, kind, method) {
    const [, path, name = 'default'] = /^(.*?)(?:#([\w$]+))?$/s.exec(operand);
    const exported = await import(pathToFileURL(path).href).catch((cause) => {
        throw new Error(`${path} could not be loaded: ${cause?.message ?? cause}`, { cause });
    });
    // Node finds only some of a CommonJS module's exports by name; all are on its default export.
    const found = await (exported[name] ?? exported.default?.[name]);
    if (typeof found?.[method] === 'function')
        return found;
    throw new Error(`${path} has no ${kind} as its export '${name}'`);
}
