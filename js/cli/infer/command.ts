import { parse } from 'node:path';
import { defineCommand, EXIT } from '../command.js';
import { describeFailure } from '../failure.js';
import { count } from '../output.js';
import { MESSAGES_HELP, MESSAGES_OPTIONS, readMessages } from '../read-messages.js';
import { writeContract } from '../write-text.js';
import { Inference } from './inference.js';

export const infer = defineCommand({
  name: 'infer',
  summary: 'Draft a contract from saved messages',
  operands: ['[FILE...]'],
  options: {
    out: { type: 'string', short: 'o', placeholder: 'FILE', help: 'Write to this new file' },
    name: {
      type: 'string',
      placeholder: 'NAME',
      help: "The contract's name (default: the first file's)",
    },
    'version-field': {
      type: 'string',
      placeholder: 'FIELD',
      help: 'Where the version is, if not in schema_version or schemaVersion',
    },
    map: {
      type: 'string',
      multiple: true,
      placeholder: 'POINTER',
      help: 'An object whose keys are data, such as /orders/*/votes',
    },
    enums: { type: 'boolean', help: 'Copy the strings of each field that has only a few' },
    ...MESSAGES_OPTIONS,
  },
  details: [
    ...MESSAGES_HELP,
    'Without --enums it copies only field names and version numbers. Read the draft before you',
    'share it: a key that is data, but reads like a name, may need --map.',
    'It exits with 1 if any message is left out.',
    '',
    'Example: queue-contract infer invoices.jsonl --out invoice.json',
  ],
  async run({ operands: files, options, output }) {
    const [first = '-'] = files;
    const inference = new Inference({
      name: options.name ?? (first === '-' ? 'message' : parse(first).name),
      versionField: options['version-field'],
      hasEnums: options.enums === true,
      maps: options.map ?? [],
    });
    let unreadable = 0;
    for await (const batch of readMessages(files, options)) {
      for (const message of batch) {
        const error = inference.add(message);
        if (!error) continue;
        unreadable++;
        // Standard output is for the draft.
        for (const line of describeFailure(message, error).lines) output.warn(line);
      }
      output.progress(`${count(inference.messages)} read`);
    }
    if (inference.messages === 0) throw new Error('There is no message to draft a contract from');

    const { file, messages, leftOut: unfit, warnings } = inference.finish();
    const leftOut = unreadable + unfit;
    for (const warning of warnings) output.warn(`warning: ${warning}`);
    output.warn(`${file.name}: ${count(messages)} read, ${count(leftOut)} left out`);
    const facts = { contract: file.name, messages, leftOut };
    // A draft is meant to be edited, so a second run must not overwrite it.
    await writeContract(file, { out: options.out, facts, output, mustBeNew: true });
    return leftOut > 0 ? EXIT.findings : EXIT.fine;
  },
});
