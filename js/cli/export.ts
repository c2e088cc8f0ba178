import { writeFile } from 'node:fs/promises';
import { fileError } from '../files/file-errors.js';
import { defineCommand, EXIT } from './command.js';
import { CONTRACT_HELP, CONTRACT_OPTIONS, loadContract } from './load-contract.js';

export const exportContract = defineCommand({
  name: 'export',
  summary: 'Write the contract file, for services in other languages',
  operands: ['CONTRACT'],
  options: {
    out: { type: 'string', short: 'o', placeholder: 'FILE', help: 'Write to this file' },
    ...CONTRACT_OPTIONS,
  },
  details: [
    ...CONTRACT_HELP,
    '',
    'Example: queue-contract export contracts.js#invoice --out invoice.json',
  ],
  async run({ operands: [operand], options, output }) {
    const { out } = options;
    const contract = await loadContract(operand, options);
    const text = JSON.stringify(contract, null, 2);
    if (out === undefined) {
      await output.result(contract, text.split('\n'));
      return EXIT.fine;
    }
    await writeFile(out, `${text}\n`).catch((error) => {
      throw fileError(out, error);
    });
    await output.result({ contract: contract.name, file: out }, [`Wrote ${out}`]);
    return EXIT.fine;
  },
});
