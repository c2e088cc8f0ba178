import type { Clock } from '../clock.js';
import { type Transport } from '../transport/transport.js';
import type { Worker } from '../transport/worker.js';
import type { JobRecords, OutboxRecords } from './records.js';
import { type RelayOptions } from './relay.js';
export interface OutboxOptions<Native extends object = object> {
    /** One name for each queue. Its backlog and its dead letters are shown under it. */
    readonly name: string;
    /** Where a relay sends the messages. Publishing never calls it. */
    readonly transport: Transport<Native>;
}
export interface Outbox<Native extends object = object> extends Transport<Native> {
    /** Sends what has been committed, until it is stopped. Any number may run side by side. */
    relay(options?: RelayOptions): Promise<Worker>;
}
export declare function createOutbox<Native extends object>({ records, jobs, clock }: {
    records: OutboxRecords | undefined;
    jobs: JobRecords;
    clock: Clock;
}, { name, transport, ...rest }: OutboxOptions<Native>): Outbox<Native>;
