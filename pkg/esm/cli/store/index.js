import { discard, list, resolve, show, summary } from './dead-letters.js';
import { history } from './history.js';
import { redrive } from './redrive.js';
import { status } from './status.js';
import { erase, migrate, prune } from './upkeep.js';
export const storeCommands = [
    migrate,
    status,
    history,
    summary,
    list,
    show,
    resolve,
    redrive,
    discard,
    erase,
    prune,
];
