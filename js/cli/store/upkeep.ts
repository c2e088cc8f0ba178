import { migrationScript } from '../../adapters/stores/postgres/migration-script.js';
import type { Erased, MigrationProgress, Pruned } from '../../entries/postgres.js';
import { counted, notDeletedText, notSearchedText } from '../../store/wording.js';
import { defineCommand, EXIT } from '../command.js';
import { ACTION_OPTIONS, actionOf, durationMs, integer } from './arguments.js';
import { STORE_OPTIONS, withStore } from './open-store.js';

export const migrate = defineCommand({
  name: 'migrate',
  summary: "Create or update the store's tables",
  operands: [],
  options: {
    sql: { type: 'boolean', help: 'Print the migrations as SQL, and connect to nothing' },
    'accept-data-loss': { type: 'boolean', help: 'Do not refuse a Redis that could lose records' },
    ...STORE_OPTIONS,
  },
  async run({ options, output }) {
    if (options.sql) {
      const sql = migrationScript(options.schema);
      await output.result({ sql }, sql.split('\n'));
      return EXIT.fine;
    }
    const onProgress = ({ task, done, total }: MigrationProgress) =>
      output.warn(`[${done + 1}/${total}] ${task}`);
    const opening = { mayCreate: true, checksSettings: !options['accept-data-loss'] };
    const applied = await withStore(options, (store) => store.migrate({ onProgress }), opening);
    const lines = applied.map((number) => `Applied migration ${number}.`);
    await output.result({ applied }, lines.length > 0 ? lines : ['The tables are up to date.']);
    return EXIT.fine;
  },
});

export const erase = defineCommand({
  name: 'erase',
  summary: "Remove a subject's data and identifiers from the store",
  operands: ['SUBJECT'],
  options: { ...ACTION_OPTIONS, ...STORE_OPTIONS },
  details: [
    "SUBJECT is a value of the contract's subject field, such as a customer's id. This cannot be",
    'undone. `queue-contract history --subject SUBJECT` shows the jobs that it concerns.',
    "Dead letters that may be the subject's, but cannot be searched, are counted and left to you.",
  ],
  async run({ operands: [subject], options, output }) {
    const action = actionOf(options);
    const erased = await withStore(options, (store) => store.erase(subject, action));
    const [verb, remove] = action.dryRun ? ['Would erase', 'Would remove'] : ['Erased', 'Removed'];
    const unsent = erased.outbox ? [`${remove} ${counted(erased.outbox, 'unsent message')}.`] : [];
    await output.result({ ...erased, ...(action.dryRun && { dryRun: true }) }, [
      `${verb} ${recordsText(erased)}.`,
      ...unsent,
      ...(erased.notDeleted ? [notDeletedText(erased.notDeleted)] : []),
      ...(erased.notSearched ? [notSearchedText(erased.notSearched)] : []),
    ]);
    return EXIT.fine;
  },
});

export const prune = defineCommand({
  name: 'prune',
  summary: 'Remove expired payloads, and records past their retention',
  operands: [],
  options: {
    jobs: { type: 'string', placeholder: 'AGE', help: 'Keep jobs this long', default: '30d' },
    'dead-letters': {
      type: 'string',
      placeholder: 'AGE',
      help: 'Keep closed dead letters this long',
      default: '30d',
    },
    'open-dead-letters': {
      type: 'string',
      placeholder: 'AGE',
      help: 'Keep open dead letters and their jobs this long (default: for ever)',
    },
    'batch-size': {
      type: 'string',
      placeholder: 'N',
      help: 'Records removed in one statement',
      default: '1000',
    },
    ...STORE_OPTIONS,
  },
  details: [
    'A message that arrives after its record was pruned is a new job, so keep jobs for longer than',
    'the broker keeps messages.',
  ],
  async run({ options, output }) {
    const open = options['open-dead-letters'];
    const retention = {
      openDeadLettersMs: open === undefined ? undefined : durationMs(open, '--open-dead-letters'),
      jobsMs: durationMs(options.jobs, '--jobs'),
      deadLettersMs: durationMs(options['dead-letters'], '--dead-letters'),
      batchSize: integer(options['batch-size'], '--batch-size'),
    };
    const pruned = await withStore(options, (store) => store.prune(retention));
    await output.result(pruned, [`Removed ${recordsText(pruned)}.`]);
    return EXIT.fine;
  },
});

function recordsText({ jobs, deadLetters, payloads }: Erased | Pruned): string {
  const letters = counted(deadLetters, 'dead letter');
  return `${counted(jobs, 'job')}, ${letters} and ${counted(payloads, 'payload')}`;
}
