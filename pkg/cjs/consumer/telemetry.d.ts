import type { AuditRecord } from '../store/audit.js';
import type { Delivery } from '../transport/delivery.js';
/** One delivery, as OpenTelemetry sees it. A fault in the SDK changes no outcome. */
export interface Observation {
    /** Runs `work` with the delivery's span active. */
    within<T>(work: () => T): T;
    /** Any record but `claimed` ends the span. */
    record(record: AuditRecord, isNewDeadLetter: boolean): void;
}
export declare function observe(consumer: string, delivery: Delivery): Observation | undefined;
