import {
  DeleteObjectCommand,
  GetObjectCommand,
  PutObjectCommand,
  type S3Client,
} from '@aws-sdk/client-s3';
import { checkName, optionalType, refuseUnknown } from '../../../options.js';
import {
  type ObjectHome,
  type Offload,
  Offloader,
  type OffloadOptions,
  offloadRecordsOf,
} from '../../../store/offloads.js';
import type { ConsumerStore } from '../../../store/store.js';
import { TransportError } from '../../../transport/transport.js';

export interface S3OffloadOptions extends OffloadOptions {
  readonly bucket: string;
  /** What each object's key starts with. No pointer is followed to any other key. Default: none. */
  readonly prefix?: string | undefined;
  /** Records each object, so that `prune` and `erase` can delete it. Default: none, and nothing is deleted. */
  readonly store?: ConsumerStore | undefined;
}

const POINTER_CLASSES = [
  'software.amazon.payloadoffloading.PayloadS3Pointer',
  'com.amazon.sqs.javamessaging.MessageS3Pointer',
];
/** The SDK has no deadline of its own. */
const CALL_MS = 60_000;
const inTime = () => ({ abortSignal: AbortSignal.timeout(CALL_MS) });

/** Keeps large messages in S3, behind the pointers that AWS's extended clients for SQS use. */
export function s3Offload(client: S3Client, options: S3OffloadOptions): Offload {
  if (typeof client?.send !== 'function') {
    throw new TypeError('The first argument must be an S3Client, from @aws-sdk/client-s3.');
  }
  const { bucket: Bucket, prefix = '', store, thresholdBytes, ...rest } = { ...options };
  refuseUnknown(rest, 's3Offload');
  checkName(Bucket, 'bucket');
  optionalType(prefix, 'string', 'prefix');
  if (hasDotSegment(prefix)) throw new TypeError('prefix must not have "." or ".." as a folder.');
  const at = (name: string) => ({ Bucket, Key: prefix + name });

  const home: ObjectHome = {
    id: `s3://${Bucket}/${prefix}`,
    pointerClasses: POINTER_CLASSES,
    addressOf: (name) => ({ s3BucketName: Bucket, s3Key: prefix + name }),
    nameAt({ s3BucketName, s3Key: key }) {
      if (s3BucketName !== Bucket || typeof key !== 'string' || hasDotSegment(key))
        return undefined;
      return (key.startsWith(prefix) && key.slice(prefix.length)) || undefined;
    },
    async read(name, mostBytes) {
      const command = new GetObjectCommand({ ...at(name), Range: `bytes=0-${mostBytes}` });
      try {
        const { Body } = await client.send(command, inTime());
        return Buffer.from((await Body?.transformToByteArray()) ?? []);
      } catch (error) {
        const { name: code } = Object(error);
        if (code === 'NoSuchKey' || code === 'KeyTooLongError') return undefined;
        // An empty object has no byte 0.
        if (code === 'InvalidRange') return Buffer.alloc(0);
        throw error;
      }
    },
    async write(name, Body) {
      const command = new PutObjectCommand({ ...at(name), Body, ContentType: 'application/json' });
      await client.send(command, inTime()).catch((cause) => {
        if (![403, 404].includes(cause.$metadata?.httpStatusCode)) throw cause;
        const text = `S3 did not take the message for "${Bucket}": ${cause.name}.`;
        throw new TransportError('BROKER_REJECTED', text, { cause, blamesMessage: false });
      });
    },
    remove: async (name) => void (await client.send(new DeleteObjectCommand(at(name)), inTime())),
  };
  return { '~offload': new Offloader(home, store && offloadRecordsOf(store), thresholdBytes) };
}

/** A proxy, or another maker's S3, may resolve one, and so leave the prefix. */
const hasDotSegment = (key: string) => /(^|[/\\])\.\.?([/\\]|$)/.test(key);
