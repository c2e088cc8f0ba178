// Public test data, which is not part of this project. CONTRIBUTING.md says where to get it.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { filesUnder } from '../../scripts/files.mjs';
import { root } from '../../scripts/shell.mjs';

const named = process.env.QUEUE_CONTRACT_SUITES;
const suites = named ?? join(root, '../shared/suites');

export const suitePath = (...parts) => join(suites, ...parts);
export const readJson = (...parts) => JSON.parse(readFileSync(suitePath(...parts), 'utf8'));

/** For node:test's `skip`: why a suite cannot be used, or false if it can. */
export function missing(suite) {
  if (existsSync(suitePath(suite))) return false;
  // Where suites were provided, a skip would let CI pass on a misspelled or renamed one.
  if (process.env.CI && (named || existsSync(dirname(suites)))) {
    throw new Error(`CI needs ${suitePath(suite)}.`);
  }
  return `${suite} is not there: set QUEUE_CONTRACT_SUITES`;
}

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
