/** What a worker's memory may grow by, as its code is compiled and its caches fill. */
const MOST_GROWTH = 1_000_000;

/**
 * Holds what a run left behind against its plan. `mails` are those that left, and `rows` those in the
 * service's table. `completed` has the ids of the completed jobs, `named` those that stand anywhere in
 * the store, and `letters` are the open dead letters with their bodies as `text`. `erased` says, by
 * id, how many mails had left when the job was erased. Every count must be zero.
 */
export function countFailures({ commands, poisons }, found) {
  const { mails, rows, completed, named, letters, erased } = found;
  const mailsTo = countBy(mails, ({ to }) => to);
  const rowsOf = countBy(rows, ({ job_id }) => job_id);
  const lettersOf = countBy(letters, ({ text }) => text);
  const reasons = new Map(letters.map(({ text, reason }) => [text, reason]));
  const receipts = new Map(mails.map(({ to }, index) => [`mail_${index + 1}`, to]));
  const ids = new Set(commands.map(({ job_id }) => job_id));
  const kept = commands.filter(({ job_id }) => !erased.has(job_id));
  const count = (items, holds) => [...items].filter(holds).length;
  return {
    lost: count(
      kept,
      ({ job_id: id, writes_row }) =>
        !mailsTo.has(id) || !completed.has(id) || (writes_row && !rowsOf.has(id)),
    ),
    'sent twice': count(kept, ({ job_id }) => mailsTo.get(job_id) > 1),
    'written twice': count(rowsOf.values(), (written) => written > 1),
    'wrong receipt': count(rows, ({ job_id, receipt }) => receipts.get(receipt) !== job_id),
    'ran after erasure': count(
      erased,
      ([id, before]) => (mailsTo.get(id) ?? 0) > before.mails || rowsOf.has(id),
    ),
    'stored after erasure': count(erased.keys(), (id) => named.has(id)),
    'poison mailed': count(mails, ({ to }) => !ids.has(to)),
    'poison not dead-lettered once': count(
      poisons,
      ({ text, reason }) => lettersOf.get(text) !== 1 || reasons.get(text) !== reason,
    ),
    'stray dead letters': count(letters, ({ text }) => !poisons.some((p) => p.text === text)),
  };
}

/**
 * Compares the second quarter of one worker's samples with the last, since the first is its warm-up.
 * Each counts by its least sample: the others also hold the jobs that were in flight.
 */
export function memoryTrend(samples) {
  const quarter = Math.floor(samples.length / 4);
  const early = Math.min(...samples.slice(quarter, 2 * quarter));
  const late = Math.min(...samples.slice(-quarter));
  return { early, late, isFlat: late - early <= MOST_GROWTH };
}

function countBy(items, keyOf) {
  const counts = new Map();
  for (const key of items.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}
