import { readFile } from 'node:fs/promises';
import { defineCatalog } from '../../boundary/contract/catalog.js';
import { fileError } from '../../files/file-errors.js';
import { defineCommand, EXIT, UsageError } from '../command.js';
import { OUT_OPTION, writeText } from '../write-text.js';
import { isSameCode, moduleText } from './module-text.js';
import { payloadsIn } from './payloads.js';
import { readType } from './read-type.js';

export const schemas = defineCommand({
  name: 'schemas',
  summary: 'Write a catalog from the TypeScript types of your jobs',
  operands: ['FILE#TYPE'],
  options: {
    ...OUT_OPTION,
    check: {
      type: 'boolean',
      help: 'Write nothing, and exit with 1 if the file of --out is stale',
    },
    name: { type: 'string', placeholder: 'NAME', help: "The catalog's name (default: the type's)" },
    tsconfig: { type: 'string', placeholder: 'FILE', help: 'Default: the nearest tsconfig.json' },
  },
  details: [
    'TYPE is an exported map of job types to payloads, or a union of { name, data }.',
    "It writes a TypeScript module, or the catalog's file if --out ends in .json.",
    'It needs the package ts-json-schema-generator.',
    '',
    'Example: queue-contract schemas src/jobs.ts#Jobs --out src/contracts.ts',
  ],
  async run({ operands: [operand], options, output }) {
    const { out, check, tsconfig } = options;
    const [, path, typeName] = /^(.+\.[cm]?tsx?)#([\w$]+)$/s.exec(operand) ?? [];
    if (!path) throw new UsageError('Name a TypeScript file and a type in it, as in jobs.ts#Jobs');
    if (check && out === undefined) throw new UsageError('--check needs --out');
    const { isUnion, contracts } = payloadsIn(await readType(path, typeName, tsconfig), typeName);
    const definition = { name: options.name ?? typeName, contracts };
    // This compiles each contract, so that no mistake waits for the first job of its type.
    const file = defineCatalog(definition).toJSON();
    const text = out?.endsWith('.json')
      ? JSON.stringify(file, null, 2)
      : moduleText(definition, { path, typeName, isUnion, out });
    const facts = { catalog: definition.name, types: Object.keys(contracts) };
    if (!check) {
      await writeText(text, { out, input: operand, facts, output });
      return EXIT.fine;
    }
    const saved = await readFile(out as string, 'utf8').catch((error) => {
      if (error.code === 'ENOENT') return '';
      throw fileError(out as string, error);
    });
    const isStale = !isSameCode(saved, text);
    await output.result({ ...facts, file: out, isStale }, [
      isStale ? `${out} is stale. Run this again without --check.` : `${out} is up to date.`,
    ]);
    return isStale ? EXIT.findings : EXIT.fine;
  },
});
