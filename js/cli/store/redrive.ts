import { counted } from '../../store/wording.js';
import { defineCommand, EXIT, UsageError } from '../command.js';
import { fileError } from '../file-errors.js';
import { SELECTION_OPTIONS, selectionOf } from './arguments.js';
import { loadTransport } from './load-module.js';
import { STORE_OPTIONS, withStore } from './open-store.js';
import { checkSelection } from './selection.js';

export const redrive = defineCommand({
  name: 'dead-letters redrive',
  summary: 'Send dead letters again, to a queue or a JSON Lines file',
  operands: ['[ID...]'],
  options: {
    to: { type: 'string', placeholder: 'MODULE', help: 'A module that exports a transport' },
    out: { type: 'string', short: 'o', placeholder: 'FILE', help: 'Append JSON Lines to this' },
    ...SELECTION_OPTIONS,
    ...STORE_OPTIONS,
  },
  details: [
    'MODULE is queue.js for its default export, or queue.js#digests for a named one. Exits with 1',
    'if a dead letter had to be skipped.',
    '',
    'Example: queue-contract dead-letters redrive --reason UNSUPPORTED_VERSION --to queue.js',
  ],
  async run({ operands, options, output }) {
    const filter = selectionOf(options, operands);
    const { out, 'dry-run': dryRun = false } = options;
    const targets = [options.to, out].filter((target) => target !== undefined).length;
    if (targets > 1 || (targets === 0 && !dryRun)) {
      throw new UsageError('Give one of --to and --out, or try it with --dry-run');
    }
    const file = out === undefined ? undefined : { jsonLines: out };
    const to = options.to === undefined ? file : await loadTransport(options.to);
    const report = await withStore(options, async (store) => {
      await checkSelection(store, filter, output);
      return store.deadLetters.redrive(filter, { to, dryRun }).catch((error) => {
        throw out !== undefined && error.path === out ? fileError(out, error) : error;
      });
    });
    const skipped = report.skipped.map(
      ({ id, reason, detail }) => `Skipped ${id}: ${reason}${detail ? ` (${detail})` : ''}`,
    );
    const count = counted(report.redriven.length, 'dead letter');
    const total = `${dryRun ? 'Would redrive' : 'Redrove'} ${count}.`;
    await output.result({ ...report, dryRun }, [...skipped, total]);
    return skipped.length > 0 ? EXIT.findings : EXIT.fine;
  },
});
