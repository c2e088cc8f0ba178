import { type Clock } from '../clock.js';
import { type Transport } from '../transport/transport.js';
import { type Worker } from '../transport/worker.js';
import type { JobRecords, OutboxRecords } from './records.js';
export interface RelayOptions {
    /** How often an idle relay looks for messages. Default 50 ms. */
    readonly pollMs?: number | undefined;
    /** How long the others wait for a relay that has died or is stuck. Default 10 s. */
    readonly leaseMs?: number | undefined;
    /** Told of each pause and each dead letter; the relay carries on. Default: `process.emitWarning`. */
    readonly onError?: ((error: Error) => void) | undefined;
}
interface Route {
    readonly records: OutboxRecords;
    readonly jobs: JobRecords;
    readonly name: string;
    readonly transport: Transport;
    readonly clock: Clock;
    readonly batchBytes: number;
}
export declare function startRelay(route: Route, options?: RelayOptions): Promise<Worker>;
export {};
