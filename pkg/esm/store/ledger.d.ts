import { type Clock } from '../clock.js';
import type { Records, Wanted } from './adapter.js';
import { type AnswerTo, type AnyCommand } from './rules/decide.js';
import { type Known } from './rules/decision.js';
/** What the last command about a job has left known, so that the next one need not read. */
export interface Memory {
    known: Known;
}
interface Sharing {
    readonly most?: number | undefined;
    readonly isShared?: boolean;
    readonly isPatient?: boolean;
}
export declare class Ledger {
    #private;
    constructor(records: Records, clock: Clock, { most, isShared, isPatient }?: Sharing);
    read(wanted: Wanted): Promise<Known>;
    run<Command extends AnyCommand>(command: Command, memory?: Memory): Promise<AnswerTo<Command>>;
}
export {};
