'use strict';

var clientS3 = require('@aws-sdk/client-s3');
var basics = require('../shared/basics.js');
var boundary = require('../shared/boundary.js');
var store = require('../shared/store.js');
var transport = require('../shared/transport.js');

const POINTER_CLASSES = [
    'software.amazon.payloadoffloading.PayloadS3Pointer',
    'com.amazon.sqs.javamessaging.MessageS3Pointer',
];
/** The deadline for each call to S3. The SDK has none of its own. */
const CALL_TIMEOUT_MS = 60_000;
const missed = () => new Error(`S3 has not answered for ${CALL_TIMEOUT_MS} ms.`);
const withinTimeout = (call) => basics.abortAtDeadline((abortSignal) => call({ abortSignal }).catch(transport.throwWithoutToken), CALL_TIMEOUT_MS, missed);
/**
 * Keeps large messages in S3, and sends a pointer through the broker instead. The pointers have the
 * format that AWS's extended clients for SQS use.
 */
function s3Offload(client, options) {
    if (typeof client?.send !== 'function') {
        throw new TypeError('The first argument must be an S3Client, from @aws-sdk/client-s3.');
    }
    const { bucket: Bucket, prefix = '', store: store$1, thresholdBytes, ...rest } = { ...options };
    boundary.refuseUnknown(rest, 's3Offload');
    boundary.checkName(Bucket, 'bucket');
    boundary.optionalType(prefix, 'string', 'prefix');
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
            const command = new clientS3.GetObjectCommand({ ...objectAt(name), Range: `bytes=0-${mostBytes}` });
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
            const command = new clientS3.PutObjectCommand({
                ...objectAt(name),
                Body,
                ContentType: 'application/json',
            });
            await withinTimeout((options) => client.send(command, options)).catch((cause) => {
                const code = transport.codeOfRefusal(cause.name, cause.$metadata?.httpStatusCode);
                const text = `S3 did not take the message for "${Bucket}": ${cause.name}.`;
                throw (transport.unconfiguredClient(cause, 'S3') ??
                    new transport.TransportError(code, text, { cause, blamesMessage: false }));
            });
        },
        async remove(name) {
            const command = new clientS3.DeleteObjectCommand(objectAt(name));
            await withinTimeout((options) => client.send(command, options)).catch((cause) => {
                const problem = `S3 did not delete an object from "${Bucket}" (${cause}).`;
                const cure = "The store's own records are dealt with. Run it again to delete the objects.";
                throw new Error(`${problem} ${cure}`, { cause });
            });
        },
    };
    return { '~offload': new store.Offloader(home, store$1 && store.offloadRecordsOf(store$1), thresholdBytes) };
}
/**
 * Whether a key has `.` or `..` as a folder. A proxy or an S3-compatible server may resolve such a
 * segment, and so reach an object outside the prefix.
 */
const hasDotSegment = (key) => /(^|[/\\])\.\.?([/\\]|$)/.test(key);

exports.s3Offload = s3Offload;
