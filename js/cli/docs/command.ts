import { statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { compileAll, type FindOptions, findSources } from '../../files/find-contracts.js';
import { defineCommand, EXIT } from '../command.js';
import { existingSource, FOLDER_OPTIONS, findInCatalog, findOptions } from '../load-contract.js';
import { count } from '../output.js';
import { muteContractWarnings } from '../warnings.js';
import { OUT_OPTION, writeText } from '../write-text.js';

export const docs = defineCommand({
  name: 'docs',
  summary: 'Write one HTML page about the contracts of a folder or a catalog',
  operands: ['DIR|CATALOG'],
  options: {
    ...OUT_OPTION,
    title: {
      type: 'string',
      placeholder: 'TEXT',
      help: "The page's title (default: the folder's name)",
    },
    ...FOLDER_OPTIONS,
  },
  details: [
    'It reads every contract file, catalog, JSON Schema and AsyncAPI document under DIR.',
    'It exits with 1 if one cannot be read, and writes the page of the others.',
    '',
    'Example: queue-contract docs contracts --out contracts.html',
  ],
  async run({ operands: [folder], options, output }) {
    muteContractWarnings();
    const found = await compileAll(
      await find(folder, {
        ...findOptions(options, [folder]),
        onFile: (done, total) => output.progress(`${count(done)} of ${count(total)} files read`),
      }),
    );
    const contracts = [];
    const unreadable = [];
    for (const one of found) {
      if (one.error) {
        unreadable.push(one.location);
        for (const line of `error: ${one.error.message}`.split('\n')) output.warn(line);
      } else {
        contracts.push({
          location: one.location,
          isShared: one.isShared,
          file: one.contract.toJSON(),
        });
      }
    }
    if (contracts.length === 0) throw new Error(`${folder} holds no contract that can be read`);

    const { renderPage } = await import('./page.js');
    const title = options.title ?? basename(resolve(folder));
    const facts = { contracts: contracts.length, unreadable };
    const page = renderPage(title, contracts, unreadable);
    await writeText(page, { out: options.out, input: folder, facts, output });
    return unreadable.length > 0 ? EXIT.findings : EXIT.fine;
  },
});

async function find(operand: string, options: FindOptions) {
  const isFile = statSync(operand.split('#')[0], { throwIfNoEntry: false })?.isFile();
  const inCatalog =
    isFile && (await findInCatalog(await existingSource(operand), operand, options));
  if (!inCatalog) return findSources(operand, options);
  return inCatalog.map((found) => ({ ...found, location: found.location.slice('#'.length) }));
}
