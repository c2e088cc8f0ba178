// A prepared statement keeps its plan until its tables are analyzed again. A plan that scans a small
// table would scan it all through a burst, so for that time statements are planned one by one.
import type { Query } from './sql.js';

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
  #statements = 0;
  /** False from when a table is seen to have outgrown its statistics, until it has new ones. */
  areFit = true;

  /** Counts a statement, and says whether `check` should come before it. */
  isCheckDue(): boolean {
    return ++this.#statements % STATEMENTS_BETWEEN_CHECKS === 0;
  }

  async check(query: Query): Promise<void> {
    this.areFit = (await query(OUTGROWN_TABLES)).length === 0;
  }
}
