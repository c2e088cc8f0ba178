import { checkName, refuseUnknown } from '../options.js';
import { TransportError, } from '../transport/transport.js';
import { subjectHash } from './keys.js';
import { startRelay } from './relay.js';
import { toStored } from './results.js';
/** What one statement writes, or one relay holds, unless a single message is larger. */
const BATCH_BYTES = 4 * 1024 * 1024;
export function createOutbox({ records, jobs, clock }, { name, transport, ...rest }) {
    if (!records) {
        throw new TypeError('An outbox needs a store in your database, such as postgresStore.');
    }
    refuseUnknown(rest, 'outbox');
    checkName(name, 'name');
    if (typeof transport?.send !== 'function')
        throw new TypeError('An outbox needs a transport.');
    const writingIn = (transaction) => {
        async function sendBatch(messages) {
            await records?.add(name, messages.map(entryOf), transaction);
            // The broker gives the id, and has not seen the message yet.
            return messages.map(() => ({}));
        }
        return {
            send: async (message) => (await sendBatch([message]))[0],
            sendBatch,
            limits: () => ({ maxBatchBytes: BATCH_BYTES, maxDelayMs: Infinity }),
            system: transport.system,
            destination: transport.destination,
        };
    };
    return {
        ...writingIn(),
        inTransaction: writingIn,
        relay: (options) => startRelay({ records, jobs, name, transport, clock, batchBytes: BATCH_BYTES }, options),
    };
}
function entryOf({ body, delayMs = 0, subject, ...rest }) {
    const present = Object.entries(rest).filter(([, value]) => value !== undefined);
    try {
        const envelope = toStored(Object.fromEntries(present), { isExact: true });
        const hash = subject === undefined ? undefined : subjectHash(subject);
        return { body, delayMs, envelope, subjectHash: hash };
    }
    catch (cause) {
        const text = 'An outbox can keep only plain data as `native` options.';
        throw new TransportError('BROKER_REJECTED', text, { cause });
    }
}
