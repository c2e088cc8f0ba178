import { readFile } from 'node:fs/promises';
import { CorrectionError } from '../../entries/postgres.js';
import { fileError, refuseOtherEncodings } from '../../files/file-errors.js';
import { InvalidMessageError } from '../../index.js';
import { pathText } from '../../store/wording.js';
import { defineCommand, EXIT, UsageError } from '../command.js';
import { fileHint } from '../file-hints.js';
import { CATALOG_HELP, CONTRACT_OPTIONS, loadReader } from '../load-contract.js';
import { ACTION_OPTIONS, actionOf, envelopeOf } from './arguments.js';
import { loadConsumer } from './load-module.js';
import { STORE_OPTIONS, withStore } from './open-store.js';
import { namingFile, TARGET_OPTIONS, targetOf } from './redrive.js';

export const correct = defineCommand({
  name: 'dead-letters correct',
  summary: 'Redrive a dead letter with a corrected body',
  operands: ['ID', 'FILE'],
  options: {
    contract: { type: 'string', placeholder: 'CONTRACT', help: 'What the body must pass' },
    envelope: {
      type: 'string',
      placeholder: 'NAME|JSON',
      help: 'With --contract: what the message is in, such as sns',
    },
    for: {
      type: 'string',
      placeholder: 'MODULE',
      help: 'In place of those: a module that exports the consumer or router',
    },
    ...CONTRACT_OPTIONS,
    ...TARGET_OPTIONS,
    ...ACTION_OPTIONS,
    ...STORE_OPTIONS,
  },
  details: [
    "FILE is the whole message, with any envelope. It must keep the job's key and subject, unless",
    'they were at fault. Exits with 1 if it is refused.',
    '',
    ...CATALOG_HELP,
    '',
    'Example: queue-contract dead-letters show 42 --out body.json, edit that, and then',
    '         queue-contract dead-letters correct 42 body.json --contract invoice.json --to queue.js',
  ],
  async run({ operands: [id, file], options, output }) {
    const { contract, envelope, for: module } = options;
    if (module === undefined ? contract === undefined : (contract ?? envelope) !== undefined) {
      throw new UsageError('Give either --contract, with any --envelope, or --for');
    }
    const to = await targetOf(options);
    const body = await readBody(file);
    const reader =
      contract === undefined
        ? { consumer: await loadConsumer(module as string) }
        : { ...(await loadReader(contract, options)), envelope: envelopeOf(envelope) };
    const action = actionOf(options);
    const { dryRun } = action;
    try {
      await withStore(options, (store) =>
        store.deadLetters
          .correct(id, { ...reader, ...action, body, to })
          .catch(namingFile(options)),
      );
    } catch (error) {
      const isInvalid = error instanceof InvalidMessageError;
      if (!isInvalid && !(error instanceof CorrectionError)) throw error;
      const { code, message } = error;
      const issues = isInvalid ? error.issues : undefined;
      const hint = isInvalid ? (fileHint(body, error) ?? error.hint) : undefined;
      const faults = issues?.map((issue) => `${code} at ${pathText(issue.path)}: ${issue.message}`);
      await output.result({ id, corrected: false, code, message, issues, hint, dryRun }, [
        ...(faults ?? [`${code}: ${message}`]),
        ...(hint ? [`  hint: ${hint}`] : []),
      ]);
      return EXIT.findings;
    }
    const text = `${dryRun ? 'Would redrive' : 'Redrove'} dead letter ${id} with the corrected body.`;
    await output.result({ id, corrected: true, dryRun }, [text]);
    return EXIT.fine;
  },
});

/** Reads a corrected body, without the BOM and the final line end that an editor may add. */
async function readBody(file: string): Promise<Buffer> {
  const saved = await readFile(file).catch((error) => {
    throw fileError(file, error);
  });
  refuseOtherEncodings(saved, file);
  return Buffer.from(saved.toString('latin1').replace(/^\xef\xbb\xbf|\r?\n$/g, ''), 'latin1');
}
