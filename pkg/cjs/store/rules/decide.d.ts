import type { BeginStepCommand, Command, EndStepCommand, FindCommitCommand, RenewCommand } from '../commands.js';
import type { EraseJobCommand, LetterCommand } from '../operator-commands.js';
import type { Claim, Commit, DeadLettered, StepDecision } from '../records.js';
import type { Decision, Known } from './decision.js';
import { type Acted } from './operator.js';
export type AnyCommand = (Command | RenewCommand | FindCommitCommand | BeginStepCommand | EndStepCommand) | (LetterCommand | EraseJobCommand);
interface Answers extends Record<LetterCommand['type'], Acted | undefined> {
    claim: Claim;
    renew: boolean;
    complete: boolean;
    retry: boolean;
    defer: boolean;
    findCommit: Commit;
    note: boolean;
    deadLetter: DeadLettered | undefined;
    beginStep: StepDecision;
    finishStep: undefined;
    cancelStep: undefined;
    eraseJob: boolean;
}
export type AnswerTo<Given extends AnyCommand> = Answers[Given['type']];
export declare function decide<Given extends AnyCommand>(known: Known, command: Given): Decision<AnswerTo<Given>>;
export {};
