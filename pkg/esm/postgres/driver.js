import { StoreError } from '../consumer/errors.js';
const NOT_MIGRATED = ['42P01', '3F000', '42703'];
export function toStoreError(cause) {
    if (cause instanceof StoreError)
        return cause;
    const { code, message } = Object(cause);
    const text = NOT_MIGRATED.includes(code ?? '')
        ? "The store's tables are missing or out of date: call store.migrate(), or run `queue-contract migrate`."
        : `The database failed: ${message || code}`;
    return new StoreError(text, { cause, code });
}
const drivers = new WeakMap();
/** One for each client, since stores that share a client compete for its connections. */
export function driverFor(client, create) {
    const driver = drivers.get(client) ?? create(client);
    drivers.set(client, driver);
    return driver;
}
