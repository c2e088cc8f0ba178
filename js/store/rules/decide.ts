// The rules of a job's life, as one pure function. It takes the records, the time and a command,
// and returns the answer and the change to write. Every store uses it.
// js-tests/store/rules.test.mjs lists its cases as a table.
import type {
  BeginStepCommand,
  ConsumerCommand,
  EndStepCommand,
  FindCommitCommand,
  RenewCommand,
} from '../commands.js';
import type { EraseJobCommand, LetterCommand } from '../operator-commands.js';
import type { Claim, Commit, DeadLettered, StepDecision } from '../records.js';
import { findCommit, note, renew, settle } from './attempt.js';
import { claim } from './claim.js';
import { deadLetter } from './dead-letter.js';
import type { Decision, Known } from './decision.js';
import { type Acted, actOnLetter, eraseJob } from './operator.js';
import { beginStep, endStep } from './steps.js';

export type AnyCommand =
  | (ConsumerCommand | RenewCommand | FindCommitCommand | BeginStepCommand | EndStepCommand)
  | (LetterCommand | EraseJobCommand);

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

export function decide<Given extends AnyCommand>(
  known: Known,
  command: Given,
): Decision<AnswerTo<Given>>;
export function decide(known: Known, command: AnyCommand): Decision<unknown> {
  switch (command.type) {
    case 'claim':
      return claim(known, command);
    case 'renew':
      return renew(known, command);
    case 'complete':
    case 'retry':
    case 'defer':
      return settle(known, command);
    case 'findCommit':
      return findCommit(known, command);
    case 'note':
      return note(known, command);
    case 'deadLetter':
      return deadLetter(known, command);
    case 'beginStep':
      return beginStep(known, command);
    case 'finishStep':
    case 'cancelStep':
      return endStep(known, command);
    case 'eraseJob':
      return eraseJob(known, command);
    default:
      return actOnLetter(known, command);
  }
}
