/** SQL that stores an action by `$actor` on each row of `source`: its `consumer`, `job_key` and `id`. */
export declare function insertOperatorAudit(event: string, source: string, detail?: string): string;
