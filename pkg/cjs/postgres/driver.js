"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.toStoreError = toStoreError;
exports.driverFor = driverFor;
const errors_js_1 = require("../consumer/errors.js");
const NOT_MIGRATED = ['42P01', '3F000', '42703'];
function toStoreError(cause) {
    if (cause instanceof errors_js_1.StoreError)
        return cause;
    const { code, message } = Object(cause);
    const text = NOT_MIGRATED.includes(code ?? '')
        ? "The store's tables are missing or out of date: call store.migrate(), or run `queue-contract migrate`."
        : `The database failed: ${message || code}`;
    return new errors_js_1.StoreError(text, { cause, code });
}
const drivers = new WeakMap();
/** One for each client, since stores that share a client compete for its connections. */
function driverFor(client, create) {
    const driver = drivers.get(client) ?? create(client);
    drivers.set(client, driver);
    return driver;
}
