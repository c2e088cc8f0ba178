// The memory store's records. They stand as rows would, so that both stores answer alike.
import { asLabel, auditEntryOf } from '../../store/audit.js';
export const hex = (hash) => hash.toString('hex');
export const isUncertain = (step) => step.finishedAt === undefined && step.openCalls.size > 0;
export const subjectsOf = ({ personal }) => [
    ...(personal.subjects ?? []),
    ...(personal.addedSubjects ?? []),
];
/** A copy, without the members that say nothing. */
export function compact(record) {
    const members = Object.entries(record).filter(([, value]) => value !== undefined);
    return Object.fromEntries(members);
}
export class Tables {
    constructor(now) {
        this.jobs = new Map();
        /** By id, in rising order. */
        this.letters = new Map();
        this.lettersByHash = new Map();
        this.payloads = new Map();
        /** When each was left. */
        this.tombstones = new Map();
        this.trail = [];
        this.lastLetterId = 0;
        this.now = now;
    }
    /** A job with no content yet, which is due now. */
    addJob(key, consumer, state) {
        const now = this.now();
        const job = {
            key,
            consumer,
            state,
            steps: new Map(),
            attempts: 0,
            deferrals: 0,
            takeovers: 0,
            createdAt: now,
            openedAt: now,
            updatedAt: now,
            dueAt: now,
            contentHashes: [],
            subjects: [],
            identifiers: {},
            result: null,
        };
        this.jobs.set(key, job);
        return job;
    }
    /** A conflicting message has a job's key, but is not that job's letter. */
    jobOf(letter) {
        const job = this.jobs.get(letter.jobKey ?? '');
        return job?.deadLetterId === letter.id ? job : undefined;
    }
    audit(command, changes = {}) {
        const { consumer, key, version, bytes } = command.message;
        const messageId = asLabel(command.message.messageId);
        const event = { ...auditEntryOf(command), version, bytes, messageId, ...changes };
        this.addToTrail({ consumer, jobKey: key && hex(key) }, event);
    }
    addToTrail({ consumer, jobKey }, event) {
        this.trail.push({ consumer, jobKey, event: compact({ at: new Date(this.now()), ...event }) });
    }
}
