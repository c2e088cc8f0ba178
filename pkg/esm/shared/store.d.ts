import { OutgoingMessage, Transaction, Transport } from './transport.js';
import { Identifiers, OffloadRecords, Offload } from './offloads.js';
import { Outcome, Consumer } from './delivery.js';
import { AnyCatalog } from './catalog-types.js';
import { Envelope } from './envelope.js';
import { Contract } from './contract-types.js';
import { MessageBody } from './checks.js';

interface TimerOptions {
    /** A background timer does not keep the process alive. */
    readonly isBackground?: boolean | undefined;
}
/** The source of time and randomness. It is injected, so that a test can control both. */
interface Clock {
    /** Epoch milliseconds, for records. It jumps when the system's clock is set. */
    now(): number;
    /** A time in milliseconds that never jumps, for measuring durations. */
    monotonic(): number;
    /** Calls `callback` once, after `ms`. Returns a function that cancels the call. */
    setTimer(ms: number, callback: () => void, options?: TimerOptions): () => void;
    /** Returns a number from 0 up to, but not including, 1. */
    random(): number;
    uuid(): string;
}

/** The options of every operator call that changes the store. */
interface ActionOptions {
    /**
     * Who takes the action, such as a user name. It is recorded in the history, and stays there even
     * after erasure. Default: no name is recorded.
     */
    readonly actor?: string | undefined;
    /** If true, the call reports what would happen and changes nothing. Default false. */
    readonly dryRun?: boolean | undefined;
}

/**
 * What may be logged about an error. The error's message may quote the payload, so it is left out.
 */
interface ErrorSummary {
    readonly name: string;
    /** The error's own code, or else that of the nearest cause that has one. */
    readonly code?: string | undefined;
    /** The error's own HTTP status, or else that of the nearest cause that has one. */
    readonly httpStatus?: number | undefined;
}
/** What a redrive sends beside the body, so that the message is the same job again. */
type Resend = Pick<OutgoingMessage, 'type' | 'jobKey' | 'redriveOptions' | 'publishedAt' | 'publishId'> & Pick<OutgoingMessage, 'groupId' | 'hasDefaultGroup' | 'hasCommonGroup'>;
/** One validation issue in a refused message. It holds no text from the payload. */
interface DeadLetterIssue {
    /** The JSON Pointer to the invalid value. An undeclared key is shown as `*`. */
    readonly path: string;
    readonly keyword: string;
    /** The byte position in the body. */
    readonly offset?: number | undefined;
}

/** One thing that happened to a message. The only payload values in it are the `identifiers`. */
interface AuditRecord {
    readonly at: Date;
    readonly consumer: string;
    /** What happened. Later releases may add values. */
    readonly event: 'claimed' | Outcome['status'];
    /** The job's hashed key, in hexadecimal. Absent if the message has no readable key. */
    readonly jobKey?: string | undefined;
    readonly identifiers: Identifiers;
    /** The message's schema version. */
    readonly version?: number | undefined;
    /** The size of the message's body. */
    readonly bytes: number;
    /** The broker's id for the message. */
    readonly messageId?: string | undefined;
    readonly attempt?: number | undefined;
    readonly reason?: string | undefined;
    /** How long the message is to wait before it is delivered again. */
    readonly delayMs?: number | undefined;
    readonly deadLetterId?: string | undefined;
    readonly error?: ErrorSummary | undefined;
    /** The paths at which a refused message is invalid. An undeclared key is shown as `*`. */
    readonly paths?: readonly string[] | undefined;
}
type OperatorEvent = 'redriven' | 'corrected' | 'discarded' | 'resolved' | 'erased';
/**
 * One entry in the audit trail of a job or a dead letter: a delivery's event, or an operator's
 * action.
 */
interface HistoryEvent extends Omit<AuditRecord, 'consumer' | 'event' | 'jobKey' | 'identifiers' | 'bytes'> {
    readonly event: AuditRecord['event'] | OperatorEvent;
    /** Who took an operator's action, if the call named an `actor`. */
    readonly actor?: string | undefined;
    readonly bytes?: number;
    /** For a `resolved` event, the step that the operator resolved. */
    readonly step?: string;
    /** For a `resolved` event, whether the operator said that the step took effect. */
    readonly resolvedAs?: 'sent' | 'not-sent';
}

/** Later releases may add states. */
declare const JOB_STATES: readonly ['running', 'waiting', 'completed', 'dead-lettered', 'erased'];
/**
 * Where a job is in its life. A `waiting` job is due for another attempt. Later releases may add
 * states.
 */
type JobState = (typeof JOB_STATES)[number];
/** Later releases may add states. */
declare const DEAD_LETTER_STATES: readonly ['open', 'redriven', 'discarded', 'erased'];
/**
 * What has been done with a dead letter. Only an `open` letter waits for an operator. Later
 * releases may add states.
 */
type DeadLetterState = (typeof DEAD_LETTER_STATES)[number];

/**
 * A time in a change: either epoch milliseconds, or `afterMs` from the moment when the database
 * writes the change.
 */
type Time = number | {
    readonly afterMs: number;
};
/** The stored state of one job. In a change, `At` is `Time`, so its times may be relative. */
interface JobRecord<At = number> {
    /** The job's hashed key, which is unique in the store. */
    readonly key: string;
    /**
     * A random whole number below 2^31. Every change to the job or to one of its steps sets a new
     * one.
     */
    revision: number;
    readonly consumer: string;
    readonly state: JobState;
    /**
     * The lease token of the last claim. It stays after the attempt ends, so that a command which is
     * repeated after a lost reply can recognize its own write.
     */
    readonly token?: string | undefined;
    /** How many attempts have counted since the first claim, or since the last redrive. */
    readonly attempts: number;
    /** How many attempts were deferred in that time, and so did not count. Snoozes are left out. */
    readonly deferrals: number;
    /** How often the job was taken over after its lease expired. */
    readonly takeovers: number;
    readonly createdAt: At;
    /**
     * When the job's age starts to count: at its first claim, or afresh after a redrive or a snooze.
     */
    readonly openedAt: At;
    readonly updatedAt: At;
    /** When the job's lease ends, or its next attempt may start. */
    readonly dueAt: At;
    readonly reason?: string | undefined;
    readonly deadLetterId?: string | undefined;
    /** The handler's encoded result. Store the text exactly as it is. */
    readonly result?: string | undefined;
    readonly message: MessageRecord;
}
/**
 * What a job records about its message. If a change leaves it as it was, `after.message` is the
 * same object as `before.message`, so an adapter can skip writing it.
 */
interface MessageRecord {
    readonly contract?: string | undefined;
    readonly type?: string | undefined;
    readonly version?: number | undefined;
    /** At most two hashes, by which a copy of the message is told from a conflicting message. */
    readonly contentHashes: readonly string[];
    /** A hash that identifies the broker's message for which the job was last claimed. */
    readonly origin?: string | undefined;
    readonly subjectHashes: readonly string[];
    readonly identifiers: Identifiers;
}
/**
 * One `ctx.once` step of a job. The step is done once it has `finishedAt`. Until then, it is
 * uncertain while any of its calls is open.
 */
interface StepRecord<At = number> {
    readonly name: string;
    /** The UUIDs of the calls that were begun, and whose effect is not known. */
    readonly openCalls: readonly string[];
    readonly startedAt: At;
    readonly finishedAt?: At | undefined;
    readonly result?: string | undefined;
}
/** The stored state of one dead letter, without its content. In a change, `At` is `Time`. */
interface LetterRecord<At = number> {
    /** A whole number in decimal digits, from `Found.newLetter`. */
    readonly id: string;
    /** A random whole number below 2^31. Every change to the letter sets a new one. */
    revision: number;
    /** `consumer`, `hash` and `reason` together are unique in the store, and never change. */
    readonly consumer: string;
    readonly hash: string;
    readonly reason: string;
    readonly state: DeadLetterState;
    /** How often the message was dead-lettered for this reason. */
    readonly deliveries: number;
    readonly createdAt: number;
    readonly lastSeenAt: At;
    readonly jobKey?: string | undefined;
    readonly version?: number | undefined;
    readonly bytes: number;
    readonly error?: ErrorSummary | undefined;
    readonly issues: readonly DeadLetterIssue[];
    readonly hint?: string | undefined;
    /** Whether the letter's job has an uncertain step. */
    readonly isUncertain: boolean;
    readonly isCorrected: boolean;
    /**
     * Whether the original message named no subject. A correction that names one does not change
     * this.
     */
    readonly isOwnerless: boolean;
    readonly subjectHashes: readonly string[];
    readonly identifiers: Identifiers;
    readonly messageId?: string | undefined;
    readonly type?: string | undefined;
    readonly router?: string | undefined;
    /** What a redrive sends along with the body. */
    readonly resend?: Resend | undefined;
}
/** The large part of a dead letter, which is read only on request. */
interface LetterContent {
    readonly body?: Buffer | undefined;
    readonly correctedBody?: Buffer | undefined;
    readonly errorMessage?: string | undefined;
    readonly stack?: string | undefined;
}
/** An entry to append to the audit trail. The adapter adds the time. */
interface TrailEvent extends Omit<HistoryEvent, 'at'> {
    readonly consumer: string;
    readonly jobKey: string | undefined;
}
/** Whether a job is running or waiting. */
declare function isUnfinished({ state }: Pick<JobRecord, 'state'>): boolean;
/** Returns a job as it is once written at `now`, with its relative times made absolute. */
declare function jobAt(job: JobRecord<Time>, now: number): JobRecord;
/** Returns a step as it is once written at `now`, with its relative times made absolute. */
declare function stepAt(step: StepRecord<Time>, now: number): StepRecord;
/** Returns a dead letter as it is once written at `now`, with its relative time made absolute. */
declare function letterAt(letter: LetterRecord<Time>, now: number): LetterRecord;
/** Returns a shallow copy of the record without its undefined members. */
declare function compact<T extends object>(record: {
    [K in keyof T]: T[K] | undefined;
}): T;

/**
 * Why a message became a dead letter. Letters with equal causes form one group. A member is null if
 * the letter has no value for it.
 */
interface Cause {
    readonly consumer: string;
    readonly reason: string;
    readonly path: string | null;
    readonly version: number | null;
    readonly type: string | null;
    readonly errorName: string | null;
    readonly errorCode: string | null;
    readonly httpStatus: number | null;
    readonly router: string | null;
}
declare const OPTIONAL_MEMBERS: readonly ['path', 'version', 'type', 'errorName', 'errorCode', 'httpStatus', 'router'];
/** A group of open dead letters with the same cause, as an adapter's `groupLetters` returns it. */
interface StoredGroup extends Cause {
    readonly count: number;
    /** The earliest and the latest `createdAt`. */
    readonly oldestAt: Date;
    readonly newestAt: Date;
    /** The latest `lastSeenAt`. */
    readonly lastSeenAt: Date;
    /** The highest id. */
    readonly lastId: string;
}
type Diagnosed = Pick<LetterRecord, 'consumer' | 'reason' | 'issues' | 'version' | 'type' | 'error' | 'router'>;
/** Returns the cause by which a dead letter is grouped. Its `path` is that of the first issue. */
declare function causeOf(letter: Diagnosed): Cause;
/**
 * Groups dead letters by cause, for an adapter that cannot do so in its database. Pass the letters
 * in ascending order of id.
 */
declare function groupsOf(letters: Iterable<LetterRecord>): StoredGroup[];

/** The value of a contract's `subject` field, such as a customer's id. */
type Subject = string | number;

/** Selects the dead letters that match every member given. An empty filter selects all of them. */
interface DeadLetterFilter {
    /** Only the letters with these ids. */
    readonly ids?: readonly string[] | undefined;
    /**
     * Only letters up to and including this id. Pass a group's `lastId` to leave out the letters that
     * arrived after the summary was made.
     */
    readonly throughId?: string | undefined;
    /**
     * A consumer's or a router's name. A router's name also selects the letters of all its routes.
     */
    readonly consumer?: string | undefined;
    /** The router that passed the message to its consumer. */
    readonly router?: string | undefined;
    /** Why the message was dead-lettered, such as `SCHEMA_VIOLATION`. */
    readonly reason?: string | undefined;
    /** The first issue's path, as the summary shows it. */
    readonly path?: string | undefined;
    /** The message's schema version. */
    readonly version?: number | undefined;
    /** The job's type. */
    readonly type?: string | undefined;
    /** The error's class, such as `TypeError`. */
    readonly errorName?: string | undefined;
    /** The error's code, such as `ECONNRESET`. */
    readonly errorCode?: string | undefined;
    /** The HTTP status that the error carried. */
    readonly httpStatus?: number | undefined;
    /** Only letters that have no value for any of these members. */
    readonly without?: readonly (typeof OPTIONAL_MEMBERS)[number][] | undefined;
    /**
     * True selects the letters with a step that must be resolved before a redrive, and false the
     * rest.
     */
    readonly uncertain?: boolean | undefined;
    /** Only the letters of this subject, such as a customer's id. */
    readonly subject?: Subject | undefined;
    /** Only letters that were first dead-lettered at or after this time. */
    readonly since?: Date | undefined;
    /** Only letters that were first dead-lettered before this time. */
    readonly until?: Date | undefined;
}
type AnyCause = {
    readonly [Member in keyof Cause]?: Cause[Member] | undefined;
};
/**
 * A validated `DeadLetterFilter`, as an adapter receives it. A member that is null selects the
 * letters that have no value for it, and an undefined member matches every letter. Times are epoch
 * milliseconds. `isSelected` defines the exact meaning.
 */
interface Selection extends AnyCause, Pick<DeadLetterFilter, 'ids' | 'throughId' | 'uncertain'> {
    /** Only letters that have this hash among their `subjectHashes`. */
    readonly subjectHash?: string | undefined;
    /** Only letters that have one of these job keys. */
    readonly jobKeys?: readonly string[] | undefined;
    /** Only letters whose message named no subject. */
    readonly isOwnerless?: true | undefined;
    /** Only letters whose `lastSeenAt` is at or before this time. */
    readonly seenUntil?: number | undefined;
    readonly since?: number | undefined;
    readonly until?: number | undefined;
}
/** Which page of dead letters an adapter's `findLetters` is to return. */
interface Page {
    readonly state: DeadLetterState | 'any';
    readonly isNewestFirst: boolean;
    /** The page starts with the letter that follows this id in the page's order. */
    readonly after: string | undefined;
    /** The most letters to return. It may be `Infinity`. */
    readonly limit: number;
}
/** A page that holds every open dead letter, the oldest first. */
declare const EVERY_OPEN: Page;
/** Whether a dead letter matches a selection, for an adapter that filters in JavaScript. */
declare function isSelected(letter: LetterRecord, selection: Selection): boolean;

/** The options of `store.outcomes`. */
interface OutcomesOptions {
    /** Counts only this consumer's deliveries. Default: those of all consumers together. */
    readonly consumer?: string | undefined;
    /** The span's start, rounded down to a multiple of `stepMs`. Default: an hour before `until`. */
    readonly since?: Date | undefined;
    /** The span's end. The last step is the one that contains this time. Default: now. */
    readonly until?: Date | undefined;
    /**
     * The length of each step. It must be a whole number of minutes, and give at most 1,500 steps.
     * Default: the length that gives about 60 steps.
     */
    readonly stepMs?: number | undefined;
}
/** How many deliveries had each outcome during the interval that begins at `at`. */
interface OutcomeCounts {
    readonly at: Date;
    readonly completed: number;
    readonly duplicate: number;
    readonly retry: number;
    readonly deferred: number;
    readonly deadLettered: number;
}
/**
 * Asks an adapter to count outcomes in `steps` intervals of `stepMs` each, starting at `since` in
 * epoch milliseconds. Both are whole minutes, so an adapter may answer from counts per minute.
 */
interface OutcomesQuery {
    readonly consumer: string | undefined;
    readonly since: number;
    readonly stepMs: number;
    readonly steps: number;
}
/**
 * How many audit events of one kind fell in one interval. The first interval is step 0. An adapter
 * may return several tallies for the same event and step, and they are added up.
 */
interface OutcomeTally {
    readonly event: Outcome['status'];
    readonly step: number;
    readonly count: number;
}
/** The audit events that end a delivery, which an adapter's `outcomes` counts. */
declare const OUTCOME_EVENTS: ["completed", "duplicate", "retry", "deferred", "dead-lettered"];

/** The argument of `store.payloads.put`. */
interface NewPayload {
    /**
     * The same key always gives the same ref. The data first stored under a key stays until it
     * expires.
     */
    readonly key: string;
    /** Whose data this is, for `store.erase`. */
    readonly subject: Subject;
    /** Any JSON value, up to 16 MiB. */
    readonly data: unknown;
    /** How long the data is kept. After that, `get` rejects and `prune` removes the data. */
    readonly ttlMs: number;
}
/** The result of `store.payloads.put`. */
interface StoredPayload {
    /** What a command carries in place of the data. It reveals neither key nor subject. */
    readonly ref: string;
    /** The SHA-256 of the stored data's canonical JSON, in hexadecimal. Undefined once erased. */
    readonly contentHash: string | undefined;
    readonly expiresAt: Date;
}
/** Data that is too large, or too private, to travel in a message. */
interface Payloads {
    /** Stores the data, and returns the ref to put in a message. It is safe to repeat. */
    put(payload: NewPayload): Promise<StoredPayload>;
    /**
     * Returns the data behind a ref. A ref comes from a message and cannot be trusted, so `subject`
     * says whose data the caller expects.
     *
     * Rejects with a TerminalError whose reason is `PAYLOAD_MISSING`, `PAYLOAD_EXPIRED`,
     * `PAYLOAD_ERASED`, `PAYLOAD_CORRUPT` or `PAYLOAD_WRONG_SUBJECT`. Do not catch errors in your
     * handler: a TerminalError dead-letters the job, and a StoreError defers it.
     */
    get<Data = unknown>(ref: string, options: {
        readonly subject: Subject;
    }): Promise<Data>;
}
/** The part of a payload's record that erasure removes. */
interface PayloadContent {
    readonly subjectHash: string;
    readonly contentHash: string;
    readonly data: Buffer;
}
/**
 * The part of an adapter that keeps payloads. An erased payload keeps its record, without content,
 * until it expires. A repeated `put` therefore cannot restore it.
 */
interface PayloadRecords {
    /**
     * Stores the content unless the key has a record that has not expired. Returns what the key holds
     * afterwards.
     */
    put(keyHash: string, content: PayloadContent, ttlMs: number): Promise<{
        content: Omit<PayloadContent, 'data'> | undefined;
        expiresAt: Date;
    }>;
    /** Returns the key's record, if it has one. `content` is undefined if the payload was erased. */
    get(keyHash: string): Promise<{
        content: PayloadContent | undefined;
        hasExpired: boolean;
    } | undefined>;
    /**
     * Removes the content of the subject's payloads, and returns how many. A dry run only counts
     * them.
     */
    erase(subjectHash: string, isDryRun: boolean): Promise<number>;
}

/**
 * The part of an adapter that keeps workers' heartbeats. For each id, it keeps the latest text and
 * the time at which that was written.
 */
interface PulseRecords {
    /** Replaces the text for this id, and stamps it with the database's time. */
    put(id: string, text: string): Promise<void>;
    /** Returns every pulse, and the database's current time. Times are epoch milliseconds. */
    list(): Promise<{
        now: number;
        pulses: {
            id: string;
            text: string;
            at: number;
        }[];
    }>;
    remove(ids: readonly string[]): Promise<void>;
}
/** What a consumer may be doing. Later releases may add values. */
declare const CONDITIONS: readonly ['working', 'failing', 'paused', 'rate-limited', 'absent'];
type Condition = (typeof CONDITIONS)[number];
/** What is happening to a consumer now, as its workers have reported it in the last seconds. */
interface Activity {
    /** The consumer's overall state. `absent` means that its workers have stopped or gone silent. */
    readonly condition: Condition;
    /** When the failures began. Present only while every attempt fails. */
    readonly failingSince?: Date;
    /** Recent failed attempts by error, the most frequent first. */
    readonly failures: readonly {
        readonly error: ErrorSummary;
        readonly count: number;
        readonly since: Date;
        readonly lastAt: Date;
    }[];
    readonly workers: {
        readonly alive: number;
        /** How many of the live workers are paused by their circuit breaker. */
        readonly paused: number;
        /** How many of the live workers are waiting for a rate limit to end. */
        readonly rateLimited: number;
        readonly lastSeenAt: Date;
    };
    /** The largest number of tenants whose jobs any one worker is holding back. */
    readonly pausedTenants: number;
}

interface OutboxEntry {
    readonly body: Buffer;
    /** The message's other members, encoded as a `StoredResult`. */
    readonly envelope: Buffer;
    /** How long to delay the message. In an entry from `take`, this is the delay that remains. */
    readonly delayMs: number;
    /** The subject as it was sent, and as the handler will see it if that differs. */
    readonly subjectHashes: readonly string[];
}
/** One relay's lease on an outbox. Relays take turns, so that only one sends at a time. */
interface Turn {
    readonly name: string;
    readonly token: string;
    readonly leaseMs: number;
}
interface OutboxRecords {
    /**
     * Appends entries, and commits at once if there is no transaction. Unlike the other methods, it
     * rejects with a TransportError.
     */
    add(name: string, entries: readonly OutboxEntry[], transaction?: Transaction): Promise<void>;
    /**
     * Returns the first entries that are not held back, or none if it is another relay's turn. The
     * caller's turn then lasts for at least three quarters of `leaseMs`.
     */
    take(turn: Turn, most: {
        count: number;
        bytes: number;
    }): Promise<(OutboxEntry & {
        id: string;
        createdAt: number;
    })[]>;
    endTurn(turn: Turn): Promise<void>;
    remove(ids: readonly string[]): Promise<void>;
    /** Hides each entry from `take` for `forMs`. The entry then rejoins the outbox at its end. */
    holdBack(entries: readonly {
        id: string;
        forMs: number;
    }[]): Promise<void>;
    /**
     * Removes a subject's entries, and any entry without a subject that has the same body as one of
     * these dead letters. Returns how many.
     */
    erase(subjectHash: string, letterIds: readonly string[], isDryRun: boolean): Promise<number>;
}

/** The options of `store.status`. */
interface StatusOptions {
    /** Reports only on this consumer, or on this router and its routes. Default: all consumers. */
    readonly consumer?: string | undefined;
    /** How long past its time an unfinished job must be to count as overdue. Default 5 minutes. */
    readonly overdueAfterMs?: number | undefined;
}
/** An unfinished job that is long past the end of its lease or its backoff. */
interface OverdueJob {
    readonly jobKey: string;
    readonly identifiers: Identifiers;
    readonly state: JobState;
    readonly dueAt: Date;
}
/** One consumer's entry in the result of `store.status`. */
interface ConsumerStatus {
    readonly consumer: string;
    /** How many jobs are in each state. */
    readonly jobs: Record<JobState, number>;
    readonly openDeadLetters: number;
    /** Unfinished jobs that no delivery has come back for: the broker may have dropped them. */
    readonly overdue: number;
    /** The ten overdue jobs that have waited longest. */
    readonly oldestOverdue: OverdueJob[];
    /** When each schema version was last delivered. Refused messages and duplicates count too. */
    readonly versions: {
        readonly version: number;
        readonly lastSeenAt: Date;
    }[];
    /** What is happening now. Present once a worker has reported on this consumer. */
    readonly activity?: Activity;
    /** Present while messages wait in the outbox of this name. */
    readonly outbox?: {
        readonly backlog: number;
        readonly oldestAt: Date;
        /** Whether the oldest message has waited for longer than `overdueAfterMs`. */
        readonly isOverdue: boolean;
    };
}
/** The options of `store.health`. */
interface HealthOptions extends StatusOptions {
    /**
     * Limits a store that would otherwise read every job to this many of the newest, counted over all
     * consumers. The result may then have `isPartial`. Default: no limit.
     */
    readonly newestJobs?: number | undefined;
}
/** The part of a status that says whether something needs attention now. */
interface ConsumerHealth extends Omit<ConsumerStatus, 'jobs' | 'versions'> {
    readonly running: number;
    readonly waiting: number;
    /** Present if `newestJobs` left jobs out, so that more may be running, waiting or overdue. */
    readonly isPartial?: true;
}
/** The most jobs that an adapter lists in a status's `oldestOverdue`. */
declare const MOST_OVERDUE_SHOWN = 10;
/** What an adapter's `status` is asked for. */
interface StatusQuery {
    /** The consumer to report on, or undefined for all. */
    readonly consumer: string | undefined;
    /** How long past its `dueAt` an unfinished job must be to count as overdue. */
    readonly overdueAfterMs: number;
    /** Whether `versions`, and the counts of jobs that have ended, may be left out to save time. */
    readonly isBrief: boolean;
    /**
     * Allows the adapter to read only this many of the newest jobs. It may ignore this. If it does
     * leave older jobs out, it adds `isPartial: true` to each status.
     */
    readonly newestJobs?: number | undefined;
}
type Tally = {
    -readonly [K in keyof ConsumerStatus]: ConsumerStatus[K];
};
/** Helps an adapter to add up the status of each consumer. */
declare class StatusSheet {
    #private;
    /** Returns the consumer's status for the adapter to fill in. All its counts start at zero. */
    of(consumer: string): Tally;
    /** Returns every status, sorted by the consumer's name. */
    byName(): ConsumerStatus[];
}

/** Selects the dead letters that belong to any of `consumers` and have any of `hashes`. */
interface LetterPlaces {
    readonly consumers: readonly string[];
    readonly hashes: readonly string[];
}
/** One request to an adapter's `read`. Each member asks for something, and all are optional. */
interface Wanted {
    /** Asks for the job with this key. */
    readonly key?: string | undefined;
    /** Asks for that job's steps too. They must be read from the same snapshot as the job. */
    readonly steps?: boolean | undefined;
    /** Asks for the dead letter with this id. */
    readonly letterId?: string | undefined;
    /** Asks for the dead letters with these consumers and hashes. */
    readonly lettersAt?: LetterPlaces | undefined;
    /** Asks when the latest of these tombstones was written. A tombstone marks an erased subject. */
    readonly tombstones?: readonly string[] | undefined;
    /** Asks for an id and a creation time for a dead letter that may be added. */
    readonly newLetter?: boolean | undefined;
    /** Asks when the database server started. */
    readonly startedAt?: boolean | undefined;
}
/** The answer to a `Wanted`. A member is left out if it was not asked for or does not exist. */
interface Found {
    /** The current time by the database's clock, in epoch milliseconds. */
    readonly now: number;
    readonly job?: JobRecord | undefined;
    readonly steps?: readonly StepRecord[] | undefined;
    /** The dead letters that `letterId` and `lettersAt` selected, in any order. */
    readonly letters?: readonly LetterRecord[] | undefined;
    /** When the latest of the requested tombstones was written. */
    readonly erasedAt?: number | undefined;
    /**
     * An id for a new dead letter, which is higher than every id given out so far. Its `createdAt` is
     * no earlier than that of any earlier letter.
     */
    readonly newLetter?: Pick<LetterRecord, 'id' | 'createdAt'> | undefined;
    /** When the database server started. An in-process database leaves it out. */
    readonly startedAt?: number | undefined;
}
/**
 * A set of writes that take effect together or not at all. The adapter must refuse the change
 * unless each `before` record still has its `revision` in the database.
 *
 * A job or a dead letter without `before` is an insert. The adapter must refuse it if the job's key
 * is taken, or if a letter with the same consumer, hash and reason exists. One change never inserts
 * both a job and a letter.
 */
interface Change {
    /**
     * The job as it was read, and as it is to be written. Without `after`, only the job's revision is
     * checked, but the change must still commit as durably as any other.
     */
    readonly job?: {
        readonly before?: JobRecord | undefined;
        readonly after?: JobRecord<Time>;
    };
    /** A step to add to the job. It replaces any step of the same name. */
    readonly step?: StepRecord<Time> | undefined;
    readonly letter?: LetterChange | undefined;
    /** An event to append to the audit trail. */
    readonly event?: TrailEvent | undefined;
    /**
     * Removes `messageId`, `step` and `resolvedAs` from the earlier events of the job or of the dead
     * letter, since they may hold personal data. `'job'` also removes the job's steps.
     */
    readonly forgets?: 'job' | 'letter' | undefined;
    /**
     * The adapter must refuse the change if one of these tombstones exists, or if `lettersAt` selects
     * an erased dead letter. An adapter that cannot check this exactly may refuse when in doubt.
     */
    readonly unlessErased?: Pick<Wanted, 'tombstones' | 'lettersAt'> | undefined;
}
/** The part of a `Change` that inserts, updates or removes a dead letter. */
interface LetterChange {
    /** The letter as it was read. It is absent for an insert. */
    readonly before?: LetterRecord | undefined;
    /**
     * The letter as it is to be written. If this is absent, the letter is removed, along with its
     * content, and each of its events for which no job record exists. Such an event may have a `jobKey`.
     */
    readonly after?: LetterRecord<Time> | undefined;
    /** Replaces all of the letter's content. If this is absent, the content is unchanged. */
    readonly content?: LetterContent | undefined;
    /** A corrected body to add to the letter's content. */
    readonly correctedBody?: Buffer | undefined;
}
/**
 * The result of one change: the database's time if it took effect, or undefined if it was refused.
 */
type Written = number | undefined;
/**
 * The two calls that every job needs. Each returns one result for each item, in the same order.
 * Each must end in bounded time, and reject with a StoreError if the database fails. `isShared` is
 * true if the items may come from many callers, as a consumer's do, and false if from one call.
 */
interface Records {
    /** Reads the records that each request asks for. */
    read(wanted: readonly Wanted[], isShared: boolean): Promise<Found[]>;
    /**
     * Applies each change, and resolves once the changes would survive a crash or a failover. If a
     * change's record is locked, the adapter refuses that change rather than wait. No two changes in
     * one call are about the same record.
     */
    write(changes: readonly Change[], isShared: boolean): Promise<(Written | Promise<Written>)[]>;
}
interface TransactionLimits {
    /** When this signal aborts, the transaction is rolled back. It aborts within `timeoutMs`. */
    readonly signal: AbortSignal;
    readonly timeoutMs: number;
    readonly leaseMs: number;
}
/**
 * Passes the transaction to the handler's code. Once `task` has ended, the transaction refuses any
 * further statement from that code.
 */
type Lend = <T>(task: (transaction: Transaction) => Promise<T>) => Promise<T>;
/**
 * Lets a job's completion commit with the handler's own writes. Only a store in the user's own
 * database can offer this.
 */
interface Transactions {
    /** True if an open transaction leaves no other connection on which to renew a lease. */
    readonly blocksRenewals: boolean;
    /** Runs `work` in a transaction. The handler's writes and those to `records` commit together. */
    run(work: (lend: Lend, records: Records) => Promise<void>, limits: TransactionLimits): Promise<void>;
    /**
     * Returns records that are read and written in a transaction that the caller owns. Errors from
     * the caller's database library are passed on unchanged.
     */
    join(transaction: Transaction, leaseMs: number): Promise<Records>;
}
/** The three searches that an adapter's `findJobs` must support. */
type JobQuery = 
/** A subject's jobs, the newest first. */
{
    readonly subjectHash: string;
    readonly limit: number | undefined;
}
/** A consumer's jobs that are waiting, the soonest due first. */
 | {
    readonly waitingOf: string;
    readonly limit: number;
}
/**
 * The jobs created at or before `createdUntil`, ordered by `createdAt` and then by key. The page
 * starts after the job `after`.
 */
 | {
    readonly createdUntil: number;
    readonly after: JobRecord | undefined;
    readonly limit: number;
};
/** How far `store.migrate` has come: `done` of `total` parts of the work are finished. */
interface MigrationProgress {
    /** What is being done, in a few words. */
    readonly task: string;
    readonly done: number;
    readonly total: number;
}
/** Tells an adapter's `removeExpired` what is old enough to remove. */
interface Expiry {
    /** How long a tombstone is kept. */
    readonly tombstonesMs: number;
    /** How long to keep any precomputed counts of events, if the adapter has them. */
    readonly countsMs: number;
    /** The most records to remove in one statement. */
    readonly batchSize: number;
}
/**
 * What you implement to keep a store in your own kind of database. Pass it to `createStore`. The
 * arguments of every method have already been validated. Take all times from the database's clock.
 */
interface StoreAdapter extends Records {
    /**
     * The most concurrent reads, or changes, that may be batched into one call of `read` or `write`.
     * Default 1, which turns batching off.
     */
    readonly mostInABatch?: number;
    /** The records behind `store.payloads`. */
    readonly payloads: PayloadRecords;
    /** The records of offloaded messages. */
    readonly offloads: OffloadRecords;
    /** The workers' heartbeats. */
    readonly pulses: PulseRecords;
    /**
     * Present only for a store in the user's own database. `ctx.transaction` and `ctx.completeIn`
     * need it.
     */
    readonly transactions?: Transactions;
    /** Present only for a store in the user's own database. `store.outbox` needs it. */
    readonly outbox?: OutboxRecords;
    /** Creates or updates the schema, and returns the numbers of the migrations that it applied. */
    migrate(onProgress: (progress: MigrationProgress) => void): Promise<number[]>;
    /** Resolves if the database accepts writes, and rejects otherwise. */
    probe(): Promise<void>;
    /** Finds the jobs that match the query. The adapter may leave out each job's `result`. */
    findJobs(query: JobQuery): Promise<JobRecord[]>;
    /** Returns one page of the selected dead letters, ordered by id. */
    findLetters(selection: Selection, page: Page): Promise<LetterRecord[]>;
    /** Returns the ids of the selected dead letters that are open, in any order. */
    findLetterIds(selection: Selection): Promise<string[]>;
    /**
     * Returns the keys of the jobs that have `text` as an identifier's value, or as the `messageId`
     * of an event, the newest first. The adapter need search only the `most` newest jobs.
     */
    findMentions(text: string, most: number): Promise<string[]>;
    /** Groups the selected dead letters that are open by their cause. Any order will do. */
    groupLetters(selection: Selection): Promise<StoredGroup[]>;
    /** Returns each dead letter's content, in the order of the ids. A missing letter gets `{}`. */
    readContents(letterIds: readonly string[]): Promise<LetterContent[]>;
    /** Returns the audit events of a job or of a dead letter, in the order they were written. */
    readTrail(of: {
        readonly jobKey: string;
    } | LetterRecord): Promise<HistoryEvent[]>;
    /** Returns each consumer's counts. `StatusSheet` helps to add them up. */
    status(query: StatusQuery): Promise<ConsumerStatus[]>;
    /** Counts the audit events of each outcome in each interval of the query. */
    outcomes(query: OutcomesQuery): Promise<OutcomeTally[]>;
    /** Writes a tombstone with the current time, to record that a subject has been erased. */
    leaveTombstone(hash: string): Promise<void>;
    /**
     * Removes each of these jobs that still has its revision, along with its steps and events.
     * Returns how many jobs were removed.
     */
    removeJobs(jobs: readonly JobRecord[]): Promise<number>;
    /**
     * Removes old tombstones, old counts and expired payloads. Returns how many payloads were
     * removed.
     */
    removeExpired(expiry: Expiry): Promise<number>;
}

/**
 * A message that was refused or whose job failed for good, as the store keeps it for an operator.
 */
interface DeadLetter {
    readonly id: string;
    readonly consumer: string;
    /** The router that passed the message to that consumer, if there was one. */
    readonly router?: string;
    /** The job's type, if it had one. */
    readonly type?: string;
    /** Why the message was dead-lettered, such as `SCHEMA_VIOLATION`. */
    readonly reason: string;
    readonly state: DeadLetterState;
    /** The job's hashed key. Undefined if the message had no readable key. */
    readonly jobKey: string | undefined;
    readonly identifiers: Identifiers;
    readonly messageId: string | undefined;
    readonly version: number | undefined;
    /** The body's true size. Only its first 16 MiB are kept. */
    readonly bytes: number;
    /** How often this message was dead-lettered for this reason. */
    readonly deliveries: number;
    readonly createdAt: Date;
    readonly lastSeenAt: Date;
    readonly error: ErrorSummary | undefined;
    /** Where the message breaks its contract, if it was refused. */
    readonly issues: readonly DeadLetterIssue[];
    readonly hint: string | undefined;
    /** Steps that must be resolved before a redrive. */
    readonly uncertainSteps: readonly string[];
    /** Present while the letter has a corrected body. A redrive then sends that body. */
    readonly isCorrected?: true;
    /** Present only with `show(id, { body: true })`. Discarding or erasing the letter removes it. */
    readonly body?: Buffer;
    readonly correctedBody?: Buffer;
    /**
     * The error's message and stack are returned only with the body, since they may quote the
     * payload.
     */
    readonly errorMessage?: string;
    readonly stack?: string;
}
/** The open dead letters that share one cause, as `store.deadLetters.summary` counts them. */
interface DeadLetterGroup {
    readonly consumer: string;
    readonly router?: string;
    readonly reason: string;
    readonly path: string | undefined;
    readonly version: number | undefined;
    readonly type: string | undefined;
    readonly error: ErrorSummary | undefined;
    readonly count: number;
    /** When the group's first letter was created. */
    readonly oldestAt: Date;
    /** When the group's last letter was created. */
    readonly newestAt: Date;
    /** When any of the group's messages was last dead-lettered, including again after a redrive. */
    readonly lastSeenAt: Date;
    /** The highest id. */
    readonly lastId: string;
    /** Selects this group and no other, within the filter that the summary was given. */
    readonly filter: DeadLetterFilter;
}
/** The options of `store.deadLetters.list`: a filter, and the page to return. */
interface ListOptions extends DeadLetterFilter {
    /** Only letters in this state. Default `'open'`. */
    readonly state?: DeadLetterState | 'any' | undefined;
    /** Which letters come first. Default `'oldest'`. */
    readonly order?: 'oldest' | 'newest' | undefined;
    /** The last id of the previous page. Default: the first page is returned. */
    readonly after?: string | undefined;
    /** The most letters to return. Default 100, at most 10,000. */
    readonly limit?: number | undefined;
}

/** The options of `store.deadLetters.redrive`. */
interface RedriveOptions extends ActionOptions {
    /**
     * Where to send the messages: a transport, or a JSON Lines file to append to. Only a dry run may
     * leave it out.
     */
    readonly to?: Transport | {
        readonly jsonLines: string;
    } | undefined;
    /** The most messages to send in a second, evenly spaced. Default: no limit. */
    readonly perSecond?: number | undefined;
    /** Called before the first letter and after each. If it throws, the redrive ends with that error. */
    readonly onProgress?: ((progress: RedriveProgress) => void) | undefined;
    /**
     * Stops the redrive when it aborts. A message that is being sent gets two more seconds. The call
     * still resolves with its report.
     */
    readonly signal?: AbortSignal | undefined;
}
/** What a redrive's `onProgress` is told. */
interface RedriveProgress {
    /** How many letters were open at the start. Someone else may close some before their turn. */
    readonly total: number;
    readonly redriven: number;
    readonly skipped: number;
}
/** Why a redrive did not send a dead letter. Later releases may add values. */
type SkipReason = 'UNCERTAIN_STEP' | 'BODY_TRUNCATED' | 'REFUSED_BY_BROKER' | 'NO_LONGER_OPEN';
/** The result of `store.deadLetters.redrive`. */
interface RedriveReport {
    /** The ids of the letters that were sent, or that a dry run would send. */
    readonly redriven: string[];
    /** The letters that were not sent. They are unchanged. */
    readonly skipped: {
        readonly id: string;
        readonly reason: SkipReason;
        readonly detail?: string;
    }[];
    /** Present if `signal` ended the redrive early. The letters that it did not reach stay open. */
    readonly stopped?: true;
}

/** The options of `store.deadLetters.correct`. Give one of `consumer`, `contract` and `catalog`. */
interface Correction extends ActionOptions, Pick<RedriveOptions, 'to'> {
    /** The whole corrected message as it is to be sent to the broker, including any envelope. */
    readonly body: MessageBody;
    /**
     * The consumer or router that will receive the message. It supplies the contract, envelope and
     * key.
     */
    readonly consumer?: Consumer | undefined;
    /**
     * The contract to check the body against, in place of `consumer`. It is not enough if the router
     * itself refused the message, or if the job's key comes from a `key` function.
     */
    readonly contract?: Contract<unknown, string, unknown> | undefined;
    /** A catalog that has a contract for the dead letter's type. It is used as `contract` is. */
    readonly catalog?: AnyCatalog | undefined;
    /** The envelope around the message, for use with `contract` or `catalog`. Default: none. */
    readonly envelope?: Envelope | undefined;
    /**
     * For a letter that holds a pointer: fetches the original to compare with, and stores the new body
     * if that is too large for the broker. Default: the consumer's.
     */
    readonly offload?: Offload | undefined;
}
/** The result of `store.deadLetters.correct`. */
interface Corrected {
    /**
     * The key and subject fields that were unreadable in the original. Their corrected values were
     * accepted without a comparison.
     */
    readonly notCompared: string[];
}

/** The options of `store.erase`. */
interface EraseOptions extends ActionOptions {
    /**
     * The result of `s3Offload`, so that the subject's objects in S3 are deleted too. Default: they
     * stay until `prune` is called with this option.
     */
    readonly offload?: Offload | undefined;
}
/** The result of `store.erase`: how many records of each kind held the subject's data. */
interface Erased {
    readonly jobs: number;
    readonly deadLetters: number;
    /** Includes offloaded messages. */
    readonly payloads: number;
    /**
     * How many offloaded messages are still in S3 because `offload` was not given. Absent if none.
     */
    readonly notDeleted?: number;
    /** How many messages were removed from an outbox. Absent if none. */
    readonly outbox?: number;
    /**
     * How many dead letters were kept although they may be the subject's. Absent if none. These
     * letters name no subject, and a search of their bodies was impossible or inconclusive. Inspect
     * them, and discard any that are the subject's.
     */
    readonly notSearched?: number;
}

/**
 * Names a job by the values of its idempotency key, in the contract's order, or by its hashed key.
 */
type JobSelector = {
    readonly consumer: string;
    readonly key: readonly unknown[];
} | {
    readonly jobKey: string;
};
/** One `ctx.once` step of a job. */
interface StepHistory {
    readonly name: string;
    /**
     * The idempotency key that the step's function was given. Use it to ask the provider about the
     * call.
     */
    readonly key: string;
    /** A step whose call is under way is `uncertain` too. */
    readonly state: 'done' | 'uncertain' | 'not-performed';
    readonly startedAt: Date;
    readonly finishedAt?: Date;
}
type LetterBrief = Pick<LetterRecord, 'id' | 'reason' | 'state' | 'error'>;
/** Everything that the store knows about one job: its state, its steps and its audit trail. */
interface JobHistory {
    readonly consumer: string;
    readonly jobKey: string;
    readonly identifiers: Identifiers;
    /** A message that was refused before any claim counts as `dead-lettered`. */
    readonly state: JobState;
    readonly reason?: string;
    readonly version?: number;
    /** How many attempts were used since the first claim, or since the last redrive. */
    readonly attempts: number;
    /** When the job's lease ends, or its next attempt may start. Absent once the job has ended. */
    readonly dueAt?: Date;
    readonly deadLetterId?: string;
    /**
     * The dead letters with this job's key, including those of conflicting messages. Absent if none.
     */
    readonly deadLetters?: readonly LetterBrief[];
    /** What the job's handler returned. Present only with the option `result: true`. */
    readonly result?: unknown;
    readonly steps: readonly StepHistory[];
    readonly events: readonly HistoryEvent[];
}
/** The options of `store.history`. */
interface HistoryOptions {
    /** Adds what the handler returned, which may hold personal data. Default false. */
    readonly result?: boolean | undefined;
}
/** The options of `store.subjectHistory`. */
interface SubjectHistoryOptions {
    /** Only this many of the newest jobs. Default: all. */
    readonly limit?: number | undefined;
}

/** The options of `outbox.relay`. */
interface RelayOptions {
    /** How often an idle relay looks for messages. Default 50 ms. */
    readonly pollMs?: number | undefined;
    /**
     * How long other relays wait before they take over from one that has died or is stuck. Default 10
     * s.
     */
    readonly leaseMs?: number | undefined;
    /**
     * Called with the error behind each pause and each dead letter. The relay carries on. Default:
     * `process.emitWarning`.
     */
    readonly onError?: ((error: Error) => void) | undefined;
}
/** A relay that has been started. */
interface RunningRelay {
    /**
     * Stops the relay, and resolves once the send in progress has ended. It is safe to call twice.
     */
    stop(): Promise<void>;
}

/** The options of `store.outbox`. */
interface OutboxOptions<Native extends object = object> {
    /**
     * The outbox's name. Use one name for each queue. Its backlog and dead letters are shown under
     * it.
     */
    readonly name: string;
    /** The transport through which a relay sends the messages. Publishing never calls it. */
    readonly transport: Transport<Native>;
    /**
     * Where a relay stores a message that is too large for the broker. Default: such a message
     * becomes a dead letter.
     */
    readonly offload?: Offload | undefined;
}
/**
 * A transport that writes messages to your database, so that they commit with your own rows. A
 * relay then sends them to the broker.
 */
interface Outbox<Native extends object = object> extends Transport<Native> {
    /**
     * Starts a relay, which sends committed messages until it is stopped. Any number may run at once.
     */
    relay(options?: RelayOptions): Promise<RunningRelay>;
}

/** How long `store.prune` keeps each kind of record. */
interface Retention {
    /**
     * How long a job's record outlives its last change. A message that is redelivered after that is
     * a new job, so keep this above the broker's own retention. Default 30 days.
     */
    readonly jobsMs?: number | undefined;
    /** How long a closed dead letter is kept after it was last dead-lettered. Default 30 days. */
    readonly deadLettersMs?: number | undefined;
    /**
     * How long an open dead letter is kept after it was last dead-lettered. Default: the letter and
     * its job are kept for ever. An open letter may be the only copy of its message, and its job may
     * be the only record that an effect, such as an email, has already happened.
     */
    readonly openDeadLettersMs?: number | undefined;
    /** The most records to remove in one statement. Default 1,000. */
    readonly batchSize?: number | undefined;
    /**
     * The result of `s3Offload`, so that its objects are deleted `jobsMs` after they were last
     * needed. Default: objects in S3 are not deleted.
     */
    readonly offload?: Offload | undefined;
}
/**
 * The result of `store.prune`: how many records of each kind were removed. Steps and audit events
 * are removed with their job or dead letter, and are not counted.
 */
interface Pruned {
    readonly jobs: number;
    readonly deadLetters: number;
    /** Includes offloaded messages. */
    readonly payloads: number;
}

/**
 * An operator's decision about a step whose outcome is unknown, for `store.deadLetters.resolve`.
 */
interface Resolution extends Pick<ActionOptions, 'actor'> {
    /**
     * Whether the step's effect happened. After a redrive, the step's function is called again only
     * if this was `'not-sent'`.
     */
    readonly as: 'sent' | 'not-sent';
    /**
     * The step's name. Default: the job's only uncertain step. It is required if there are several.
     */
    readonly step?: string | undefined;
    /**
     * With `'sent'`, the value that `ctx.once` is to return, such as the provider's id. Default
     * undefined.
     */
    readonly result?: unknown;
    /**
     * The letter's `lastSeenAt` when you asked the provider. If the job has failed again since then,
     * the answer is about an earlier call, and is not recorded.
     */
    readonly asOf?: Date | undefined;
}
/** The result of `store.deadLetters.resolveAll`. */
interface ResolveReport {
    readonly resolved: {
        readonly id: string;
        readonly step: string;
    }[];
    /** The letters that were left unchanged. Later releases may add reasons. */
    readonly skipped: {
        readonly id: string;
        readonly reason: 'SEVERAL_STEPS' | 'NO_LONGER_UNCERTAIN' | 'FAILED_AGAIN';
        readonly detail?: string;
    }[];
}

/** Which page of jobs to return. */
interface JobPageOptions {
    /** How many jobs to skip. Default 0. */
    readonly offset?: number | undefined;
    /** The most jobs to return. Default 25, at most 1,000. */
    readonly limit?: number | undefined;
}
/** The options of `store.search`. */
interface SearchOptions extends JobPageOptions {
    /** Adds what each completed job's handler returned, which may hold personal data. Default false. */
    readonly result?: boolean | undefined;
}
/** The result of `store.search`. */
interface SearchResult {
    /**
     * What the text matched, or undefined if it matched nothing. A `mention` is one value of a key,
     * an audit field or a message id.
     */
    readonly foundAs: 'subject' | 'key' | 'mention' | undefined;
    /**
     * One page of the jobs found. A subject's unfinished jobs come first, then those with an open
     * dead letter, then the rest. Within each of these, the newest come first.
     */
    readonly jobs: JobHistory[];
    /** How many jobs were found, on all pages together. */
    readonly total: number;
    /** The newest dead letters that belong to the subject, or that mention the text. */
    readonly deadLetters: DeadLetter[];
    /** How many of the subject's messages wait in an outbox. */
    readonly inOutbox: number;
    /** When the subject was last erased, if the store still has that on record. */
    readonly erasedAt?: Date;
}

/** A store, as a consumer's `store` option takes it. Its one member is private to this package. */
interface ConsumerStore {
    readonly '~records': unknown;
}
/** An operator's calls on dead letters, as `store.deadLetters`. */
interface DeadLetters {
    /**
     * Counts the open dead letters by consumer, reason, path, version, type and error. The largest
     * group comes first.
     */
    summary(filter?: DeadLetterFilter): Promise<DeadLetterGroup[]>;
    /**
     * Returns the ids of the open dead letters, the oldest first. Pass them as a filter's `ids` to
     * act on exactly these letters, and on none that arrive later.
     */
    ids(filter?: DeadLetterFilter): Promise<string[]>;
    /** Returns one page of dead letters, without their bodies. */
    list(options?: ListOptions): Promise<DeadLetter[]>;
    /**
     * Returns one dead letter, or undefined if there is none with this id. `body: true` adds its body
     * and its error's message and stack, which may hold personal data.
     */
    show(id: string, options?: {
        readonly body?: boolean | undefined;
    }): Promise<DeadLetter | undefined>;
    /**
     * Returns a dead letter's audit trail, even if it has no job key. Empty if there is no such
     * letter.
     */
    history(id: string): Promise<HistoryEvent[]>;
    /** Closes the selected open dead letters for good, and removes their bodies. Returns how many. */
    discard(filter: DeadLetterFilter, options?: ActionOptions): Promise<number>;
    /** Records whether an uncertain step took effect, and returns the step's name. */
    resolve(id: string, resolution: Resolution): Promise<string>;
    /**
     * Does what `resolve` does for each selected open letter that has an uncertain step. With `step`,
     * only steps of that name are resolved.
     */
    resolveAll(filter: DeadLetterFilter, options: Resolution & ActionOptions): Promise<ResolveReport>;
    /**
     * Sends the selected open dead letters again. Their jobs get fresh attempts, and keep their
     * finished steps.
     */
    redrive(filter: DeadLetterFilter, options: RedriveOptions): Promise<RedriveReport>;
    /**
     * Redrives one dead letter with a corrected body, and keeps both bodies. Rejects with an
     * InvalidMessageError if the body breaks the contract, and with a CorrectionError if the body
     * could not run as the same job.
     */
    correct(id: string, correction: Correction): Promise<Corrected>;
}
/** The options of `store.migrate`. */
interface MigrateOptions {
    /**
     * Called before each part of the migration. Some parts take longer the more records there are.
     */
    readonly onProgress?: ((progress: MigrationProgress) => void) | undefined;
}
/**
 * Keeps the records of jobs, dead letters and payloads, and offers an operator's calls on them.
 * Every method rejects with a StoreError when the database fails.
 */
interface Store extends ConsumerStore {
    /**
     * Creates or updates the tables, and returns the numbers of the migrations applied. Any number of
     * processes may call it at once.
     */
    migrate(options?: MigrateOptions): Promise<number[]>;
    /** Keeps data that is too large, or too private, to travel in a message. */
    readonly payloads: Payloads;
    /** Inspects, redrives, corrects and discards dead letters. */
    readonly deadLetters: DeadLetters;
    /**
     * Makes a transport whose messages commit with your own rows. Only `postgresStore` supports it.
     */
    outbox<Native extends object = object>(options: OutboxOptions<Native>): Outbox<Native>;
    /**
     * Returns a job's state, steps and audit trail, or undefined if the store has no record of it.
     */
    history(job: JobSelector, options?: HistoryOptions): Promise<JobHistory | undefined>;
    /**
     * Finds jobs by a subject, by the values of a key, or by a hashed key. If none of those matches,
     * it looks for the text as one identifier's value or as a message id.
     */
    search(text: string, options?: SearchOptions): Promise<SearchResult>;
    /** One page of the jobs that wait for another attempt, the soonest due first. */
    waitingJobs(consumer: string, options?: JobPageOptions): Promise<JobHistory[]>;
    /** The history of each of a subject's jobs, the oldest first. */
    subjectHistory(subject: Subject, options?: SubjectHistoryOptions): Promise<JobHistory[]>;
    /**
     * Returns the counts of each consumer. It reads every record, so use `health` for frequent
     * checks.
     */
    status(options?: StatusOptions): Promise<ConsumerStatus[]>;
    /** Like `status`, but without ended jobs and versions. It is quick enough for a dashboard. */
    health(options?: HealthOptions): Promise<ConsumerHealth[]>;
    /** Counts deliveries by outcome, for each step of a span of time, the earliest first. */
    outcomes(options?: OutcomesOptions): Promise<OutcomeCounts[]>;
    /**
     * Removes a subject's data and identifiers. Hashed job keys stay, so a redelivered message does
     * not run again. A message that was published before the erasure and is still queued does not run
     * either.
     */
    erase(subject: Subject, options?: EraseOptions): Promise<Erased>;
    /**
     * Removes expired payloads, and records that are past their retention. Nothing is pruned unless
     * you call this, or give a consumer the `prune` option.
     */
    prune(retention?: Retention): Promise<Pruned>;
}
/**
 * Makes a store from an adapter for your own kind of database. The store validates its callers'
 * arguments and applies the rules that all stores share, so the adapter only keeps records.
 * Throws a TypeError if the adapter lacks a required member.
 */
declare function createStore(adapter: StoreAdapter, 
/** @internal The clock paces a redrive, and ends the default span of `outcomes`. */
clock?: Clock): Store;

export { EVERY_OPEN, MOST_OVERDUE_SHOWN, OUTCOME_EVENTS, StatusSheet, causeOf, compact, createStore, groupsOf, isSelected, isUnfinished, jobAt, letterAt, stepAt };
export type { ActionOptions, Activity, AuditRecord, Cause, Change, ConsumerHealth, ConsumerStatus, ConsumerStore, Correction, DeadLetter, DeadLetterFilter, DeadLetterGroup, DeadLetterState, Erased, Expiry, Found, HistoryEvent, JobHistory, JobQuery, JobRecord, JobState, LetterChange, LetterContent, LetterPlaces, LetterRecord, MessageRecord, MigrationProgress, Outbox, OutboxOptions, OutcomeCounts, OutcomeTally, OutcomesQuery, Page, PayloadContent, PayloadRecords, Pruned, PulseRecords, RedriveReport, RelayOptions, Resolution, ResolveReport, Retention, SearchResult, Selection, StatusQuery, StepRecord, Store, StoreAdapter, StoredGroup, Time, TrailEvent, Wanted, Written };
