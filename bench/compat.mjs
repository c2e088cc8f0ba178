// How many everyday changes the compatibility check decides, and how long it takes.
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { hardChanges } from '../js-tests/compat/hard-changes.mjs';
import {
  changeToEveryEvent,
  OCTOKIT,
  octokitChanges,
} from '../js-tests/compat/octokit-changes.mjs';
import { judge } from '../js-tests/compat/verdict.mjs';
import { zodChanges } from '../js-tests/compat/zod-changes.mjs';
import { missing } from '../js-tests/support/suites.mjs';
import { api, packageFolder } from './subject.mjs';
import { printTable } from './table.mjs';

const EDITS = 380;

process.removeAllListeners('warning');
const compat = await import(pathToFileURL(join(packageFolder, 'pkg/esm/entries/compat.js')).href);

function row(name, changes) {
  const verdicts = [...changes].map((change) => judge({ ...api, ...compat }, change));
  const times = verdicts.map(({ ms }) => ms);
  return {
    Changes: name,
    Decided: `${verdicts.filter(({ isDecided }) => isDecided).length}/${verdicts.length}`,
    'Slowest, ms': Math.max(...times),
    'All, s': times.reduce((sum, ms) => sum + ms) / 1000,
  };
}

const rows = [row('zod', zodChanges)];
if (missing(OCTOKIT)) {
  console.log(missing(OCTOKIT));
} else {
  rows.push(
    row('Octokit, seeded edits', octokitChanges(EDITS)),
    row('Octokit, `common/user`', changeToEveryEvent()),
  );
}
rows.push(row('Contrived', hardChanges()));
printTable('Compatibility', rows);
