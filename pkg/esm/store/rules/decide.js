import { findCommit, note, renew, settle } from './attempt.js';
import { claim } from './claim.js';
import { deadLetter } from './dead-letter.js';
import { actOnLetter, eraseJob } from './operator.js';
import { beginStep, endStep } from './steps.js';
export function decide(known, command) {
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
