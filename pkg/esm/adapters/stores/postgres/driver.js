import { StoreError } from '../../../errors.js';
export const LOCK_NOT_AVAILABLE = '55P03';
const PLAN_IS_LOST = ['26000', '42P05'];
const NOT_MIGRATED = ['42P01', '3F000', '42703'];
export function toStoreError(cause) {
    if (cause instanceof StoreError)
        return cause;
    const { code = '', message } = Object(cause);
    let text = `The database failed: ${message || code}`;
    if (NOT_MIGRATED.includes(code)) {
        text =
            "The store's tables are missing or out of date: call store.migrate(), or run `queue-contract migrate`.";
    }
    else if (PLAN_IS_LOST.includes(code)) {
        text = 'A pooler does not keep prepared statements: pass `preparedStatements: false`.';
    }
    return new StoreError(text, { cause, code: code || undefined });
}
