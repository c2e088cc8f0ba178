import type { Transactions } from '../../../store/adapter.js';
import type { Transaction } from '../../../transaction.js';
import type { Database, Query } from './database.js';
/** On a pool or in autocommit, each statement has a transaction id of its own. */
export declare const IS_SAME_TRANSACTION = "txid_current()::text = $transactionId::text";
export declare const IN_NO_TRANSACTION = "This handle is in no transaction. Pass the one that your library gives to the transaction's function.";
export declare function transactions(database: Database): Transactions;
/**
 * For statements that end in a SELECT, cast every parameter, and write only under
 * IS_SAME_TRANSACTION. Libraries convert values and rename columns in ways of their own, so values
 * cross as text, and a column's name must be one word. Errors stay the library's.
 */
export declare function queryIn({ schema }: Database, transaction: Transaction): Promise<Query>;
