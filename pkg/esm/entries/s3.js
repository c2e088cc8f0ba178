import { DeleteObjectCommand, PutObjectCommand, GetObjectCommand } from '@aws-sdk/client-s3';
import { abortAtDeadline } from '../shared/basics.js';
import { refuseUnknown, checkName, optionalType } from '../shared/boundary.js';
import { Offloader, offloadRecordsOf } from '../shared/store.js';
import { codeOfRefusal, TransportError, unconfiguredClient, throwWithoutToken } from '../shared/transport.js';

const POINTER_CLASSES = [
    'software.amazon.payloadoffloading.PayloadS3Pointer',
    'com.amazon.sqs.javamessaging.MessageS3Pointer',
];
/** The deadline for each call to S3. The SDK has none of its own. */
const CALL_TIMEOUT_MS = 60_000;
const missed = () => new Error(`S3 has not answered for ${CALL_TIMEOUT_MS} ms.`);
const withinTimeout = (call) => abortAtDeadline((abortSignal) => call({ abortSignal }).catch(throwWithoutToken), CALL_TIMEOUT_MS, missed);
/**
 * Keeps large messages in S3, and sends a pointer through the broker instead. The pointers have the
 * format that AWS's extended clients for SQS use.
 */
function s3Offload(client, options) {
    if (typeof client?.send !== 'function') {
        throw new TypeError('The first argument must be an S3Client, from @aws-sdk/client-s3.');
    }
    const { bucket: Bucket, prefix = '', store, thresholdBytes, ...rest } = { ...options };
    refuseUnknown(rest, 's3Offload');
    checkName(Bucket, 'bucket');
    optionalType(prefix, 'string', 'prefix');
    if (hasDotSegment(prefix))
        throw new TypeError('prefix must not have "." or ".." as a folder.');
    const objectAt = (name) => ({ Bucket, Key: prefix + name });
    const home = {
        id: `s3://${Bucket}/${prefix}`,
        pointerClasses: POINTER_CLASSES,
        addressOf: (name) => ({ s3BucketName: Bucket, s3Key: prefix + name }),
        nameAt({ s3BucketName, s3Key: key }) {
            if (s3BucketName !== Bucket || typeof key !== 'string' || hasDotSegment(key))
                return undefined;
            return (key.startsWith(prefix) && key.slice(prefix.length)) || undefined;
        },
        async read(name, mostBytes) {
            const command = new GetObjectCommand({ ...objectAt(name), Range: `bytes=0-${mostBytes}` });
            try {
                return await withinTimeout(async (options) => {
                    const { Body } = await client.send(command, options);
                    return Buffer.from((await Body?.transformToByteArray()) ?? []);
                });
            }
            catch (error) {
                const { name: code } = Object(error);
                if (code === 'NoSuchKey' || code === 'KeyTooLongError')
                    return undefined;
                // S3 refuses any byte range of an empty object.
                if (code === 'InvalidRange')
                    return Buffer.alloc(0);
                throw error;
            }
        },
        async write(name, Body) {
            const command = new PutObjectCommand({
                ...objectAt(name),
                Body,
                ContentType: 'application/json',
            });
            await withinTimeout((options) => client.send(command, options)).catch((cause) => {
                const code = codeOfRefusal(cause.name, cause.$metadata?.httpStatusCode);
                const text = `S3 did not take the message for "${Bucket}": ${cause.name}.`;
                throw (unconfiguredClient(cause, 'S3') ??
                    new TransportError(code, text, { cause, blamesMessage: false }));
            });
        },
        async remove(name) {
            const command = new DeleteObjectCommand(objectAt(name));
            await withinTimeout((options) => client.send(command, options)).catch((cause) => {
                const problem = `S3 did not delete an object from "${Bucket}" (${cause}).`;
                const cure = "The store's own records are dealt with. Run it again to delete the objects.";
                throw new Error(`${problem} ${cure}`, { cause });
            });
        },
    };
    return { '~offload': new Offloader(home, store && offloadRecordsOf(store), thresholdBytes) };
}
/**
 * Whether a key has `.` or `..` as a folder. A proxy or an S3-compatible server may resolve such a
 * segment, and so reach an object outside the prefix.
 */
const hasDotSegment = (key) => /(^|[/\\])\.\.?([/\\]|$)/.test(key);

export { s3Offload };
