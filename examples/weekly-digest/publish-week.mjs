import { weeklyDigest } from 'queue-contract';
import { createProducer } from 'queue-contract/producer';
import { weeklyActivity } from './customers.mjs';

const THIRTY_DAYS_MS = 30 * 24 * 60 * 60 * 1000;

/**
 * Publishes a digest command for each active customer, and returns a result for each.
 *
 * After a crash, run it again. A week and a customer always give the same job id and the same
 * reference, so the consumer recognises the duplicates.
 */
export async function publishWeek({ db, store, transport, onAudit }, week) {
  // Naming a week in two ways would give it two sets of job ids, and send every mail twice.
  if (!isMonday(week)) throw new Error('A week is named by its Monday, as in 2026-08-10.');

  async function* commands() {
    for (const { id, titles } of await weeklyActivity(db, week)) {
      const jobId = `digest-${week}-${id}`;
      // The data stays in the store. Only its reference crosses the queue.
      const { ref } = await store.payloads.put({
        key: jobId,
        subject: id,
        data: { week, titles },
        ttlMs: THIRTY_DAYS_MS,
      });
      yield { schema_version: 1, job_id: jobId, customer_id: id, digest_ref: ref };
    }
  }

  return createProducer({ contract: weeklyDigest, transport, onAudit }).publishAllSettled(
    commands(),
  );
}

function isMonday(text) {
  const date = new Date(text);
  return date.getUTCDay() === 1 && date.toISOString().slice(0, 10) === text;
}
