import { join } from 'node:path';
import { tryDecodeForConsume } from 'queue-contract';
import { loadContract } from 'queue-contract/files';
import { project } from '../support/command-line.mjs';

/** A temporary folder with `files`, whose `load` takes paths from there. */
export function folder(t, files) {
  const { cwd, write } = project(t, files);
  const load = (location, { refs = [], ...options } = {}) =>
    loadContract(join(cwd, location), { refs: refs.map((name) => join(cwd, name)), ...options });
  return { cwd, write, load };
}

export const verdicts = (contract, ...values) =>
  values.map((value) => tryDecodeForConsume(JSON.stringify(value), contract).ok);

export const objectWith = (properties) => ({ type: 'object', properties });
