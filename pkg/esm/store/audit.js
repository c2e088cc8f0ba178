/** A store keeps no more of a message's id. A job's type comes to it cut already. */
export const MAX_LABEL_LENGTH = 256;
/** Cuts between characters: half of one would not come back from a URL or a terminal as it went. */
export function asLabel(text) {
    return text?.slice(0, MAX_LABEL_LENGTH).replace(/\p{Cs}$/u, '');
}
/** A claim's attempt and reason are known only from its answer. */
export function auditEntryOf(command) {
    switch (command.type) {
        case 'claim':
            return { event: 'claimed' };
        case 'complete': {
            const { attempt, error } = command;
            return { event: 'completed', attempt, reason: error && 'RESULT_NOT_STORED', error };
        }
        case 'retry': {
            const { attempt, delayMs, error } = command;
            return { event: 'retry', attempt, delayMs, error };
        }
        case 'deadLetter': {
            const { attempt, reason, error, letter } = command;
            const paths = letter.issues?.map((issue) => issue.path);
            return { event: 'dead-lettered', attempt, reason, error, paths };
        }
        default: {
            const { attempt, reason, delayMs, error } = command;
            const event = command.type === 'note' ? command.status : 'deferred';
            return { event, attempt, reason, delayMs, error };
        }
    }
}
/** For a name that is compared with the stored one. A database's text may hold neither of these. */
export function asStoredName(name) {
    return /[\0\p{Cs}]/u.test(name) ? JSON.stringify(name).slice(1, -1) : name;
}
