import type { Subcommand } from '../command.js';
import { correct } from './correct.js';
import { discard, list, show, summary } from './dead-letters.js';
import { history } from './history.js';
import { redrive } from './redrive.js';
import { resolve } from './resolve.js';
import { status } from './status.js';
import { erase, migrate, prune } from './upkeep.js';

export const storeCommands: Subcommand[] = [
  migrate,
  status,
  history,
  summary,
  list,
  show,
  resolve,
  redrive,
  correct,
  discard,
  erase,
  prune,
];
