/** The reason of the dead letter that each kind of bad job must leave. */
export const REASONS = {
  invalid: 'SCHEMA_VIOLATION',
  terminal: 'TEMPLATE_GONE',
  killer: 'RETRIES_EXHAUSTED',
};

/** Holds what a world left behind against its jobs. Returns a `{ job, fault }` for each fault. */
export function findFaults({ jobs, provider, tables, broker }) {
  const records = new Map(
    [...tables.jobs.values()].map((job) => [job.message.identifiers.job_id, job]),
  );
  const letters = [...tables.letters.values()].filter(({ state }) => state === 'open');
  const named = namesIn(tables);
  const faults = [];
  for (const { name, kind, steps, results, isToBeErased } of jobs.values()) {
    const check = (fault, isSound) => isSound || faults.push({ job: name, fault });
    const receipts = steps.map((step) => provider.receiptsFor(name, step));
    const reasons = letters
      .filter(({ identifiers }) => identifiers.job_id === name)
      .map(({ reason }) => reason);
    check(
      'doubled',
      receipts.every(({ length }) => length <= 1),
    );
    check('completed twice', new Set(results.map(({ run }) => run)).size <= 1);
    check(
      'wrong result',
      results.every((result) => `${result.receipts}` === `${receipts}`),
    );
    if (isToBeErased) {
      check('kept after erasure', !named.has(name));
    } else if (kind === 'good') {
      const isCompleted = records.get(name)?.state === 'completed';
      check('lost', isCompleted && receipts.every(({ length }) => length > 0));
    } else {
      check('not dead-lettered', reasons.includes(REASONS[kind]));
    }
  }
  const isUnfinished = ({ state }) => state === 'running' || state === 'waiting';
  if (broker.unsettled > 0 || [...tables.jobs.values()].some(isUnfinished)) {
    faults.push({ fault: 'never ended' });
  }
  return faults;
}

/** Every job whose name stands anywhere in the store. */
function namesIn({ jobs, letters, contents, trail }) {
  const texts = [
    ...[...jobs.values()].flatMap(({ message, result }) => [message.identifiers.job_id, result]),
    JSON.stringify([...letters.values()]),
    ...[...contents.values()].flatMap(Object.values),
    ...trail.map(({ event }) => event.messageId),
  ];
  return new Set(texts.join().match(/job-\d+-/g));
}
