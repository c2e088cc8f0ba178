// Every page and form, and the rights that it needs beyond `read`.
import { checkCorrection, correct, editBody } from './actions/correct.js';
import { confirmDiscard, discard } from './actions/discard.js';
import { confirmErase, erase } from './actions/erase.js';
import { progress, stop } from './actions/progress.js';
import { confirmRedrive, redrive } from './actions/redrive.js';
import { confirmResolve, resolve } from './actions/resolve.js';
import type { ConsolePage } from './layout.js';
import { deadLetter, download, withBody } from './pages/dead-letter.js';
import { deadLetters } from './pages/dead-letters.js';
import { findJobs } from './pages/find-jobs.js';
import { job } from './pages/job.js';
import { overview } from './pages/overview.js';
import { waiting } from './pages/waiting.js';
import type { Right, Visit } from './visit.js';

type PageRoute = readonly [
  method: 'GET' | 'POST',
  page: string,
  rights: readonly Right[],
  show: (visit: Visit) => Promise<ConsolePage | Response>,
];

export const ROUTES: readonly PageRoute[] = [
  ['GET', 'overview', [], overview],
  ['GET', 'waiting', [], waiting],
  ['GET', 'dead-letters', [], deadLetters],
  ['GET', 'dead-letter', [], deadLetter],
  ['GET', 'body', ['readBodies'], withBody],
  ['GET', 'download', ['readBodies'], download],
  ['GET', 'jobs', [], findJobs],
  ['GET', 'job', [], job],

  ['GET', 'redrive', ['act'], confirmRedrive],
  ['POST', 'redrive', ['act'], redrive],
  ['GET', 'resolve', ['act'], confirmResolve],
  ['POST', 'resolve', ['act'], resolve],
  ['GET', 'discard', ['act'], confirmDiscard],
  ['POST', 'discard', ['act'], discard],
  ['GET', 'erase', ['act'], confirmErase],
  ['POST', 'erase', ['act'], erase],
  ['GET', 'edit', ['act', 'readBodies'], editBody],
  ['POST', 'edit', ['act', 'readBodies'], checkCorrection],
  ['POST', 'edit-again', ['act', 'readBodies'], editBody],
  ['POST', 'correct', ['act', 'readBodies'], correct],
  ['GET', 'progress', [], progress],
  ['POST', 'stop', ['act'], stop],
];
