import { fileError } from '../../files/file-errors.js';
import type { RedriveOptions, RedriveProgress } from '../../store/redrive.js';
import { counted, skippedText } from '../../store/wording.js';
import { defineCommand, EXIT, UsageError, type Values } from '../command.js';
import { actionOf, SELECTION_OPTIONS, selectionOf } from './arguments.js';
import { loadTransport } from './load-module.js';
import { STORE_OPTIONS, withStore } from './open-store.js';
import { checkSelection } from './selection.js';

export const TARGET_OPTIONS = {
  to: { type: 'string', placeholder: 'MODULE', help: 'A module that exports a transport' },
  out: { type: 'string', short: 'o', placeholder: 'FILE', help: 'Append JSON Lines to this' },
} as const;

export const redrive = defineCommand({
  name: 'dead-letters redrive',
  summary: 'Send dead letters again, to a queue or a JSON Lines file',
  operands: ['[ID...]'],
  options: {
    ...TARGET_OPTIONS,
    'per-second': { type: 'string', placeholder: 'N', help: 'Send at most this many a second' },
    ...SELECTION_OPTIONS,
    ...STORE_OPTIONS,
  },
  details: [
    'MODULE is queue.js for its default export, or queue.js#digests for a named one. Ctrl-C stops',
    'it after the message under way. Exits with 1 if it was stopped, or had to skip a dead letter.',
    '',
    'Example: queue-contract dead-letters redrive --http-status 503 --per-second 20 --to queue.js',
  ],
  async run({ operands, options, output }) {
    const filter = selectionOf(options, operands);
    const perSecond = rateOf(options['per-second']);
    const to = await targetOf(options);
    const { actor, dryRun } = actionOf(options);
    const onProgress = ({ total, redriven, skipped }: RedriveProgress) =>
      output.progress(`${redriven + skipped} of ${total}, ${skipped} skipped. Ctrl-C stops.`);
    const report = await withStore(options, async (store) => {
      await checkSelection(store, filter, output);
      return untilInterrupted((signal) =>
        store.deadLetters.redrive(filter, { to, dryRun, actor, perSecond, onProgress, signal }),
      ).catch(namingFile(options));
    });
    const count = counted(report.redriven.length, 'dead letter');
    await output.result({ ...report, dryRun }, [
      ...report.skipped.map(skippedText),
      `${dryRun ? 'Would redrive' : 'Redrove'} ${count}.`,
      ...(report.stopped ? ['Stopped. The rest are still open: run it again to go on.'] : []),
    ]);
    return report.skipped.length > 0 || report.stopped ? EXIT.findings : EXIT.fine;
  },
});

export async function targetOf(
  options: Values<typeof TARGET_OPTIONS> & { 'dry-run'?: boolean },
): Promise<RedriveOptions['to']> {
  const { to, out } = options;
  const targets = [to, out].filter((target) => target !== undefined).length;
  if (targets > 1 || (targets === 0 && !options['dry-run'])) {
    throw new UsageError('Give one of --to and --out, or try it with --dry-run');
  }
  if (to !== undefined) return loadTransport(to);
  return out === undefined ? undefined : { jsonLines: out };
}

export function namingFile({ out }: Values<typeof TARGET_OPTIONS>) {
  return (error: NodeJS.ErrnoException): never => {
    throw out !== undefined && error.path === out ? fileError(out, error) : error;
  };
}

function rateOf(text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (/^\d*\.?\d+$/.test(text) && Number(text) > 0) return Number(text);
  throw new UsageError('--per-second takes a number above 0, such as 20 or 0.5');
}

/** The first Ctrl-C aborts the signal. A second Ctrl-C ends the process as usual. */
async function untilInterrupted<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
  const stopping = new AbortController();
  const stop = () => stopping.abort();
  process.once('SIGINT', stop).once('SIGTERM', stop);
  try {
    return await work(stopping.signal);
  } finally {
    process.off('SIGINT', stop).off('SIGTERM', stop);
  }
}
