import type { HistoryEvent } from '../../store/history.js';
import { type Content } from '../markup.js';
/** `ownLetter` is the dead letter whose page this is, and so needs no link. */
export declare function timeline(events: readonly HistoryEvent[], ownLetter?: string): Content;
