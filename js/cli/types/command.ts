import { defineCommand, EXIT } from '../command.js';
import { CATALOG_HELP, CONTRACT_OPTIONS, loadContractOrCatalog } from '../load-contract.js';
import { OUT_OPTION, writeText } from '../write-text.js';
import { declarationsOf } from './declarations.js';

export const types = defineCommand({
  name: 'types',
  summary: "Write TypeScript declarations for a contract's messages",
  operands: ['CONTRACT'],
  options: { ...OUT_OPTION, ...CONTRACT_OPTIONS },
  details: [
    ...CATALOG_HELP,
    'It needs the package json-schema-to-typescript.',
    '',
    'Example: queue-contract types invoice.yaml --out invoice.d.ts',
  ],
  async run({ operands: [operand], options, output }) {
    const contract = await loadContractOrCatalog(operand, options);
    const { compile } = await import('json-schema-to-typescript').catch((cause) => {
      if (cause.code !== 'ERR_MODULE_NOT_FOUND') throw cause;
      throw new Error(
        'types needs a package that is not installed: npm install --save-dev json-schema-to-typescript',
      );
    });
    const text = await declarationsOf(contract.toJSON(), compile);
    const facts = { contract: contract.name };
    await writeText(text, { out: options.out, input: operand, facts, output });
    return EXIT.fine;
  },
});
