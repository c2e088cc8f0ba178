import type { JobRecords } from '../../consumer/records.js';
import { LeaseLostError } from '../../errors.js';
import { claim, hasEnded, renew } from './claims.js';
import type { Database } from './database.js';
import { complete, giveUp, IS_HELD, note, release, setAside } from './settlements.js';
import { beginStep, cancelStep, finishStep } from './steps.js';

/** It changes nothing, yet fails on a replica, or without the tables or the right to write. */
const PROBE = 'update queue_contract.jobs set updated_at = now() where false';
const LOCK = `select from queue_contract.jobs where ${IS_HELD} for update`;

export function jobRecords(database: Database): JobRecords {
  const query = database.prepared;
  // With no second connection to renew a lease on, the row's lock keeps other processes off.
  const needsLock = database.hasOneConnection && !database.isEmbedded;
  return {
    probe: async () => void (await query(PROBE)),
    claim: claim.bind(null, query, database.isEmbedded),
    renew: renew.bind(null, query),
    complete: complete.bind(null, query),
    release: release.bind(null, query),
    giveUp: giveUp.bind(null, query),
    setAside: setAside.bind(null, query),
    hasEnded: hasEnded.bind(null, query),
    note: note.bind(null, query),
    beginStep: beginStep.bind(null, query),
    finishStep: finishStep.bind(null, query),
    cancelStep: cancelStep.bind(null, query),
    transact: (lease, work, signal) =>
      database.handlerTransaction(async (connection, queryWithin) => {
        if (needsLock && (await queryWithin(LOCK, lease)).length === 0) throw new LeaseLostError();
        const completion = await work({
          query: (text, values) => connection.query(text, values) as never,
        });
        if (!(await complete(queryWithin, lease, completion))) throw new LeaseLostError();
      }, signal),
  };
}
