// Finds the job types that a deployed catalog has gained, also if its file has been renamed.
import type { Finding } from '../../boundary/compat.js';
import type { FoundContract, Readable } from '../../files/find-contracts.js';
import { cached } from '../../files/repository.js';
import { fragmentOf, isOfCatalog, type Pair } from './pairs.js';

const NEW_TYPE: Finding = {
  code: 'UNKNOWN_TYPE',
  breaks: 'old-consumers',
  path: '',
  message: 'the type is new, so deployed consumers do not know it',
};

/**
 * Returns a function that reports a type which its catalog's deployed consumers do not know. A new
 * catalog has no consumers to break.
 */
export function newTypesAmong(pairs: Pair[]): (proposed: Readable) => Finding[] {
  const [deployed, proposed] = [0, 1].map((side) => pairs.flatMap((pair) => pair[side] ?? []));
  const locations = new Set(deployed.map(({ location }) => location));
  const proposedFiles = new Set(proposed.map(({ name }) => name));
  const deployedTypes = deployed.filter(isOfCatalog);
  const known = new Map<string, string[]>();

  /** A catalog is recognised by its file, by its name, or else by the types that it has kept. */
  function formerFiles({ name: file, catalog }: Readable): string[] {
    const inFile = deployedTypes.filter((type) => type.name === file);
    const ofName = deployedTypes.filter((type) => type.catalog === catalog);
    const kept = pairs.flatMap(([before, after]) =>
      after?.name === file && before && !proposedFiles.has(before.name) ? before : [],
    );
    const choices: FoundContract[][] = [
      inFile.filter((type) => type.catalog === catalog),
      ofName,
      inFile,
      kept.filter(isOfCatalog),
    ];
    return [...new Set(choices.find(({ length }) => length > 0)?.map(({ name }) => name))];
  }

  return (type) => {
    const files = isOfCatalog(type) ? cached(known, type.name, () => formerFiles(type)) : [];
    return files.some((file) => !locations.has(file + fragmentOf(type))) ? [NEW_TYPE] : [];
  };
}
