import { type Cause } from '../../store/cause.js';
import type { DeadLetterCommand, LetterAddresses } from '../../store/commands.js';
import type { DeadLetter } from '../../store/dead-letters.js';
import { type DescribedStep } from './jobs.js';
import { type List, type Sealed } from './script.js';
export declare const HAS_ERASED_LETTER = "\n  local function hasErasedLetter(addresses)\n    for _, hash in ipairs(addresses.hashes) do\n      for _, id in ipairs(redis.call('HVALS', root .. 'letters:hashed:' .. hash)) do\n        local letter = unpacked(redis.call('HGET', root .. 'letter:' .. id, 'record'))\n        if letter and letter.state == 'erased' and contains(addresses.consumers, letter.consumer) then\n          return true\n        end\n      end\n    end\n    return false\n  end";
/** The parts of a script that reads or writes dead letters. */
export declare const WITH_LETTERS: string[];
export declare const addressesOf: ({ consumers, hashes }: LetterAddresses) => {
    consumers: readonly string[];
    hashes: string[];
};
/** Each member as JSON, which is how Lua compares them. */
export declare function sealCause(cause: {
    readonly [Member in keyof Cause]?: unknown;
}): {
    [k: string]: Sealed<unknown> | undefined;
};
export declare function causeNamed(name: string): Cause;
/** What a command says of its letter. */
export declare function letterOf({ message, letter, letters, reason, error }: DeadLetterCommand): {
    consumer: string;
    reason: string;
    hash: string;
    jobKey: string | undefined;
    bytes: number;
    cause: {
        [k: string]: Sealed<unknown> | undefined;
    };
    diagnosis: Sealed<{
        error: import("../../store/commands.js").ErrorSummary | undefined;
        issues: readonly import("../../store/commands.js").DeadLetterIssue[];
        hint: string | undefined;
    }>;
    subjects: string[];
    personal: Sealed<{
        identifiers: Readonly<Record<string, string | number | boolean>>;
        messageId: string | undefined;
    }>;
    resend: Sealed<import("../../store/commands.js").Resend>;
    failure: Sealed<{
        errorMessage: string | undefined;
        stack: string | undefined;
    }>;
};
export interface StoredLetter extends Pick<DeadLetter, 'id' | 'consumer' | 'reason' | 'state' | 'bytes' | 'deliveries'> {
    jobKey?: string;
    createdAt: number;
    lastSeenAt: number;
    cause: {
        version: Sealed<number | null>;
        type: Sealed<string | null>;
    };
    diagnosis: Sealed<Pick<DeadLetter, 'error' | 'issues' | 'hint'>>;
    personal?: Sealed<Pick<DeadLetter, 'identifiers' | 'messageId'>>;
    isCorrected?: true;
    uncertainSteps?: List<DescribedStep>;
}
export declare function toDeadLetter(letter: StoredLetter): DeadLetter;
