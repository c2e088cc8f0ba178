/**
 * Holds what a run left behind against its plan. `mails` are those that left, `completed` has the
 * ids of the completed jobs, and `letters` are the open dead letters with their bodies as `text`.
 * Every count must be zero.
 */
export function countFailures({ commands, poisons }, { mails, completed, letters }) {
  const mailsTo = countBy(mails, ({ to }) => to);
  const lettersOf = countBy(letters, ({ text }) => text);
  const reasons = new Map(letters.map(({ text, reason }) => [text, reason]));
  const customers = new Set(commands.map(({ customer_id }) => customer_id));
  const count = (items, holds) => items.filter(holds).length;
  return {
    lost: count(commands, (job) => !mailsTo.has(job.customer_id) || !completed.has(job.job_id)),
    'sent twice': count([...mailsTo.values()], (sent) => sent > 1),
    'poison mailed': count(mails, ({ to }) => !customers.has(to)),
    'poison not filed once': count(
      poisons,
      ({ text, reason }) => lettersOf.get(text) !== 1 || reasons.get(text) !== reason,
    ),
    'stray dead letters': count(letters, ({ text }) => !poisons.some((p) => p.text === text)),
  };
}

function countBy(items, keyOf) {
  const counts = new Map();
  for (const key of items.map(keyOf)) counts.set(key, (counts.get(key) ?? 0) + 1);
  return counts;
}
