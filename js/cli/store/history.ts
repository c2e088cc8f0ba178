import type { HistoryEvent, JobHistory, Store } from '../../entries/postgres.js';
import { verdictOf } from '../../store/verdict.js';
import {
  errorText,
  identifiersText,
  keyReadings,
  labelled,
  pathText,
  time,
} from '../../store/wording.js';
import { defineCommand, EXIT, UsageError, type Values } from '../command.js';
import { table } from '../output.js';
import { STORE_OPTIONS, withStore } from './open-store.js';

const SELECTORS = {
  consumer: { type: 'string', placeholder: 'NAME', help: 'The consumer or router of the job' },
  'job-key': { type: 'string', placeholder: 'HEX', help: 'The hashed key of an audit record' },
  subject: { type: 'string', placeholder: 'ID', help: 'Show every job of this subject' },
  'dead-letter': { type: 'string', placeholder: 'ID', help: 'Show the events of this dead letter' },
} as const;

export const history = defineCommand({
  name: 'history',
  summary: 'Show what happened to a job, attempt by attempt',
  operands: ['[KEY...]'],
  options: { ...SELECTORS, ...STORE_OPTIONS },
  details: [
    "KEY is the values of the contract's idempotencyKey, in its order. Exits with 1 if there is no",
    'such job.',
    '',
    'Example: queue-contract history --consumer digest-mailer cus_42 2026-W10',
  ],
  async run({ operands, options, output }) {
    const { subject, 'job-key': jobKey, 'dead-letter': id } = options;
    if ([operands[0], subject, jobKey, id].filter((way) => way !== undefined).length !== 1) {
      throw new UsageError('Give one of KEY, --job-key, --subject and --dead-letter');
    }
    if (id !== undefined) {
      const events = await withStore(options, (store) => store.deadLetters.history(id));
      if (events.length === 0) output.warn(`There is no dead letter ${id}.`);
      const lines = eventLines(events);
      await output.results(events.map((data, i) => ({ data, lines: [lines[i]] })));
      return events.length > 0 ? EXIT.fine : EXIT.findings;
    }
    const find = finder(operands, options);
    const jobs = (await withStore(options, find)).filter((job) => job !== undefined);
    if (jobs.length === 0) output.warn('There is no record of such a job.');
    for (const [i, job] of jobs.entries()) {
      await output.result(job, [...(i > 0 ? [''] : []), ...describe(job)]);
    }
    return jobs.length > 0 ? EXIT.fine : EXIT.findings;
  },
});

function finder(
  words: string[],
  { consumer, subject, 'job-key': jobKey }: Values<typeof SELECTORS>,
): (store: Store) => Promise<(JobHistory | undefined)[]> {
  if (jobKey !== undefined) return async (store) => [await store.history({ jobKey })];
  if (consumer === undefined) {
    if (subject === undefined) throw new UsageError('KEY needs --consumer');
    return (store) => store.subjectHistory(subject);
  }
  return async (store) => {
    const names = await withRoutes(store, consumer);
    if (subject !== undefined) {
      return (await store.subjectHistory(subject)).filter((job) => names.includes(job.consumer));
    }
    const keys = keyReadings(words);
    return Promise.all(
      names.flatMap((name) => keys.map((key) => store.history({ consumer: name, key }))),
    );
  };
}

/** A router keeps no jobs itself, so its name stands for its routes, as it does in `status`. */
async function withRoutes(store: Store, consumer: string): Promise<string[]> {
  const selected = await store.health({ consumer });
  return [...new Set([consumer, ...selected.map((it) => it.consumer)])];
}

function describe(job: JobHistory): string[] {
  const facts = labelled({
    consumer: job.consumer,
    job: identifiersText(job.identifiers),
    'job key': job.jobKey,
    state: job.reason ? `${job.state} (${job.reason})` : job.state,
    version: job.version,
    attempts: job.attempts,
    due: job.dueAt && time(job.dueAt),
    'dead letter': job.deadLetterId,
  });
  const steps = job.steps.map(({ name, state, key }) => [`step ${name}`, `${state}, key ${key}`]);
  const { headline, sentences } = verdictOf(job, Date.now());
  const verdict = [headline, ...sentences.map(({ text }) => text)].join(' ');
  return [...table([...facts, ...steps]), '', verdict, '', ...eventLines(job.events)];
}

function eventLines(events: readonly HistoryEvent[]): string[] {
  return table(events.map((event) => [time(event.at), event.event, detailsOf(event)]));
}

function detailsOf(event: HistoryEvent): string {
  const details = labelled({
    by: event.actor,
    attempt: event.attempt,
    reason: event.reason,
    error: errorText(event.error),
    at: event.paths?.map(pathText).join(' '),
    delay: event.delayMs ? `${event.delayMs} ms` : undefined,
    step: event.step && `${event.step} ${event.resolvedAs}`,
    'dead letter': event.deadLetterId,
    version: event.version,
    bytes: event.bytes,
    message: event.messageId,
  });
  return details.map((pair) => pair.join(' ')).join(', ');
}
