// A prepared statement keeps its plan until its tables are analyzed again. A plan made for a small
// table may scan the whole table, and would go on doing so while a burst of jobs makes it large. So
// while a table has outgrown its statistics, statements are not prepared, and each is planned
// afresh.
import type { Query } from './sql.js';

const STATEMENTS_BETWEEN_CHECKS = 256;

/**
 * Finds the tables that are much larger than their statistics say. Once the statistics show 100
 * pages, every plan uses an index. The planner takes a table that was never analyzed to have ten
 * pages. At that size it scans only `dead_letters` and `tombstones`, which are searched for many
 * keys at once.
 */
const OUTGROWN_TABLES = `
  select from pg_class
  where oid in ('queue_contract.jobs'::regclass, 'queue_contract.steps'::regclass,
      'queue_contract.dead_letters'::regclass, 'queue_contract.tombstones'::regclass)
    and (reltuples >= 0 or relname in ('dead_letters', 'tombstones')) and relpages < 100
    and pg_relation_size(oid) / current_setting('block_size')::integer > 4 * greatest(relpages, 8)`;

export class KeptPlans {
  #statements = 0;
  /** Whether prepared plans may be used. False while a table has outgrown its statistics. */
  areFit = true;

  /** Counts a statement, and says whether `check` should come before it. */
  isCheckDue(): boolean {
    return ++this.#statements % STATEMENTS_BETWEEN_CHECKS === 0;
  }

  async check(query: Query): Promise<void> {
    this.areFit = (await query(OUTGROWN_TABLES)).length === 0;
  }
}
