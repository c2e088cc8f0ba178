import { defineCatalog, isCatalog } from '../boundary/contract/catalog.js';
import { defineContract } from '../boundary/contract/contract.js';
import { defineCommand, EXIT } from './command.js';
import { CATALOG_HELP, CONTRACT_OPTIONS, loadContractOrCatalog } from './load-contract.js';
import { OUT_OPTION, writeContract } from './write-text.js';

export const exportContract = defineCommand({
  name: 'export',
  summary: 'Write the contract file, for services in other languages',
  operands: ['CONTRACT'],
  options: { ...OUT_OPTION, ...CONTRACT_OPTIONS },
  details: [
    ...CATALOG_HELP,
    '',
    'Example: queue-contract export contracts.js#invoice --out invoice.json',
  ],
  async run({ operands: [operand], options, output }) {
    const contract = await loadContractOrCatalog(operand, options);
    // Defining each contract from its file warns of the rules that the file lacks.
    if (isCatalog(contract)) defineCatalog(contract.toJSON()).toJSON();
    else defineContract(contract.toJSON());
    const facts = { contract: contract.name };
    await writeContract(contract, { out: options.out, input: operand, facts, output });
    return EXIT.fine;
  },
});
