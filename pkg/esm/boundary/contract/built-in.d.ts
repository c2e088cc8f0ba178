import type { Contract } from './contract-types.js';
interface WeeklyDigestFields {
    schema_version: 1;
    job_id: string;
    customer_id: string;
    /** Names the digest's data, which is stored elsewhere. */
    digest_ref: string;
}
/** Asks for one customer's weekly digest. Other fields are kept, and count toward the size. */
export type WeeklyDigest = WeeklyDigestFields | (WeeklyDigestFields & {
    [field: string]: unknown;
});
/** Asks for one reminder. Other fields are refused. */
export interface UserReminder {
    schema_version?: 1;
    reminder_id: string;
    user_id: string;
    template_id: string;
    event_id: string;
    attachment_ids?: string[];
    template_version?: number;
}
export declare const weeklyDigest: Contract<WeeklyDigest, 'schema_version'>;
export declare const userReminder: Contract<UserReminder, 'schema_version'>;
/** Applies the wire rules alone. Our other modules use it for canonical bytes to hash or store. */
export declare const anyJson: Contract<unknown, string, unknown, boolean, boolean>;
/** The same, with a name that says in an error that the fault is not the inner message's. */
export declare const anyEnvelope: Contract<unknown, string, unknown, boolean, boolean>;
export {};
