"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.checkTransaction = checkTransaction;
function checkTransaction(transaction, what) {
    // TypeORM's `query` has the same name, and returns something else.
    const isTypeorm = 'createQueryBuilder' in Object(transaction) || 'manager' in Object(transaction);
    if (typeof transaction?.query === 'function' && !isTypeorm)
        return;
    throw new TypeError(`${what} must be a pg client, or an ORM's transaction wrapped as in fromPrisma(tx).`);
}
