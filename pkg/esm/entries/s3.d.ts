import { S3Client } from '@aws-sdk/client-s3';
import { Offload } from '../shared/offloads.js';
import { OffloadOptions } from './store.js';
import { ConsumerStore } from '../shared/store.js';
import '../shared/transport.js';
import '../shared/delivery.js';
import '../shared/contract-types.js';
import '../shared/checks.js';
import '../shared/errors.js';
import '../shared/catalog-types.js';
import '../shared/envelope.js';

/** The options of `s3Offload`. */
interface S3OffloadOptions extends OffloadOptions {
    /** The bucket that holds the messages. A consumer refuses a pointer to any other bucket. */
    readonly bucket: string;
    /**
     * The start of each object's key. A consumer refuses a pointer to a key without this prefix.
     * Default: no prefix, so pointers are followed anywhere in the bucket.
     */
    readonly prefix?: string | undefined;
    /**
     * A store in which to record each object, so that `prune` and `erase` can delete it. Default: no
     * store, and objects are never deleted.
     */
    readonly store?: ConsumerStore | undefined;
}
/**
 * Keeps large messages in S3, and sends a pointer through the broker instead. The pointers have the
 * format that AWS's extended clients for SQS use.
 */
declare function s3Offload(client: S3Client, options: S3OffloadOptions): Offload;

export { Offload, s3Offload };
export type { S3OffloadOptions };
