// Public test data, which is not part of this project. docs/architecture.md says where to get it.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesUnder } from '../../scripts/files.mjs';
import { root } from '../../scripts/shell.mjs';

const suites = process.env.QUEUE_CONTRACT_SUITES ?? join(root, '../shared/suites');

export const suitePath = (...parts) => join(suites, ...parts);
export const readJson = (...parts) => JSON.parse(readFileSync(suitePath(...parts), 'utf8'));

/** Why a suite cannot be used, or false if it can. */
export const missing = (suite) =>
  !existsSync(suitePath(suite)) && `${suite} is not there: set QUEUE_CONTRACT_SUITES`;

export const jsonFiles = (...parts) =>
  readdirSync(suitePath(...parts)).filter((file) => file.endsWith('.json'));

/** Each conformance event of cdevents with its schema, and the documents that those refer to. */
export function cdevents() {
  const documents = filesUnder(suitePath('cdevents/schemas/links')).map((file) =>
    readJson('cdevents/schemas/links', file),
  );
  return {
    refs: Object.fromEntries(documents.map((document) => [document.$id, document])),
    events: jsonFiles('cdevents/conformance').map((file) => ({
      file,
      event: readJson('cdevents/conformance', file),
      schema: readJson('cdevents/schemas', file.replaceAll('_', '')),
    })),
  };
}
