import type { CompleteCommand, Lease } from '../../store/commands.js';
import type { Commit, Transaction } from '../../store/records.js';
import type { Database, Query } from './database.js';
/** How long a transaction may keep its completed job locked, and so from being taken over. */
export declare const LEASES_TO_COMMIT = 3;
/** On a pool or in autocommit, each statement has a transaction id of its own. */
export declare const IS_SAME_TRANSACTION = "txid_current()::text = $transactionId::text";
export declare const IN_NO_TRANSACTION = "This handle is in no transaction. Pass the one that your library gives to the transaction's function.";
/**
 * Runs a statement that ends in a SELECT, casts every parameter, and writes only under
 * IS_SAME_TRANSACTION. Libraries convert values and rename columns in ways of their own, so values
 * cross as text, and a column's name must be one word. Errors stay the library's.
 */
export declare function writeIn<Row>({ schema }: Database, transaction: Transaction, sql: string, parameters: object): Promise<Row>;
export declare function completeIn(database: Database, transaction: Transaction, command: CompleteCommand): Promise<void>;
export declare function findCommit(query: Query, lease: Lease): Promise<Commit>;
