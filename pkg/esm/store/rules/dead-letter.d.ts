import type { DeadLetterCommand } from '../commands.js';
import type { DeadLettered } from '../records.js';
import { type Known } from './decision.js';
/** All of a letter that erasure removes, beside its content. */
export declare const IMPERSONAL: {
    readonly isOwnerless: false;
    readonly isCorrected: false;
    readonly isUncertain: false;
    readonly subjectHashes: readonly [];
    readonly identifiers: {};
    readonly messageId: undefined;
    readonly type: undefined;
    readonly resend: undefined;
};
/** The answer is undefined if the command's lease is lost. */
export declare function deadLetter(known: Known, command: DeadLetterCommand): {
    readonly needs: import("../adapter.js").Wanted;
} | {
    readonly answer: DeadLettered | undefined;
    readonly change?: import("../adapter.js").Change | undefined;
    readonly ifLocked?: DeadLettered | undefined;
    readonly ifRefused?: import("../adapter.js").Wanted;
};
