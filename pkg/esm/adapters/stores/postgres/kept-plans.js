const STATEMENTS_BETWEEN_CHECKS = 256;
/**
 * From a hundred pages on, every plan uses an index. A table that was never analyzed counts as ten
 * pages, and only those that are asked for many keys at once are scanned at that size.
 */
const OUTGROWN_TABLES = `
  select from pg_class
  where oid in ('queue_contract.jobs'::regclass, 'queue_contract.steps'::regclass,
      'queue_contract.dead_letters'::regclass, 'queue_contract.tombstones'::regclass)
    and (reltuples >= 0 or relname in ('dead_letters', 'tombstones')) and relpages < 100
    and pg_relation_size(oid) / current_setting('block_size')::integer > 4 * greatest(relpages, 8)`;
export class KeptPlans {
    constructor() {
        this.#statements = 0;
        /** False from when a table is seen to have outgrown its statistics, until it has new ones. */
        this.areFit = true;
    }
    #statements;
    /** Counts a statement, and says whether `check` should come before it. */
    isCheckDue() {
        return ++this.#statements % STATEMENTS_BETWEEN_CHECKS === 0;
    }
    async check(query) {
        this.areFit = (await query(OUTGROWN_TABLES)).length === 0;
    }
}
