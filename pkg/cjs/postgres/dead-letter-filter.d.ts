import { type Subject } from './subject.js';
/** Selects the dead letters that match every member given. */
export interface DeadLetterFilter {
    readonly ids?: readonly string[] | undefined;
    readonly consumer?: string | undefined;
    readonly reason?: string | undefined;
    /** The first issue's path, as the summary shows it. */
    readonly path?: string | undefined;
    readonly version?: number | undefined;
    readonly subject?: Subject | undefined;
    /** On when it first became a dead letter: from `since`, and before `until`. */
    readonly since?: Date | undefined;
    readonly until?: Date | undefined;
}
/** Over `dead_letters letter`, with `filterParameters`. */
export declare const MATCHES_FILTER = "\n  ($ids::text[] is null or letter.id = any ($ids::text[]::bigint[]))\n  and ($consumer::text is null or letter.consumer = $consumer)\n  and ($reason::text is null or letter.reason = $reason)\n  and ($path::text is null or letter.path = $path)\n  and ($version::bigint is null or letter.version = $version)\n  and ($subjectHash::bytea is null or letter.subject_hash = $subjectHash)\n  and ($since::timestamptz is null or letter.created_at >= $since)\n  and ($until::timestamptz is null or letter.created_at < $until)";
export declare function filterParameters(filter: DeadLetterFilter): {
    ids: string[] | undefined;
    consumer: string | undefined;
    reason: string | undefined;
    path: string | undefined;
    version: number | undefined;
    subjectHash: Buffer<ArrayBufferLike> | undefined;
    since: Date | undefined;
    until: Date | undefined;
};
export declare function checkId(id: string): string;
