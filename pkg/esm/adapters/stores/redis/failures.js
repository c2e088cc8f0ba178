// What Redis or its client said, as a StoreError that names the cure.
import { StoreError } from '../../../errors.js';
const REFUSED_LOGIN = 'Redis refused the user name or the password.';
const RESHARDING = "The store's hash slot is moving to another node.";
/** By the first word of Redis's error, which becomes the code. */
const EXPLANATIONS = {
    OOM: 'Redis has reached maxmemory. Raise it, or prune the store.',
    READONLY: 'This Redis is a read-only replica. Connect to the primary.',
    LOADING: 'Redis is still loading its data.',
    WRONGPASS: REFUSED_LOGIN,
    NOAUTH: 'Redis needs a password, and the client has none.',
    NOPERM: "The Redis user lacks a permission. It needs scripts, and every key with the store's prefix.",
    MISCONF: 'Redis cannot write to its disk, and so takes no writes.',
    NOREPLICAS: 'Redis has fewer replicas than min-replicas-to-write.',
    BUSY: "Redis is held up by another client's script.",
    CLUSTERDOWN: 'The Redis cluster is down.',
    MOVED: 'This Redis is a node of a cluster, and needs a cluster client.',
    TRYAGAIN: RESHARDING,
    ASK: RESHARDING,
    STORE_TOO_NEW: 'A later release of queue-contract has changed the records in this Redis. Upgrade the package.',
};
/** A client or a script may have put words of its own before it. */
const CODE = new RegExp(`\\b(${Object.keys(EXPLANATIONS).join('|')})\\b`);
export const isRefusedLogin = ({ code }) => code === 'WRONGPASS' || code === 'NOAUTH';
/** It has no `cause`: ioredis attaches the command to its errors, with the payload or the password. */
export function toStoreError(error) {
    if (error instanceof StoreError)
        return error;
    const { message, code, lastNodeError, errors } = Object(error);
    // A cluster's error and an AggregateError only say that the errors in them happened.
    if (lastNodeError ?? errors?.[0])
        return toStoreError(lastNodeError ?? errors[0]);
    // Redis quotes the arguments of a command that it does not know.
    const [said] = String(message).split(', with args beginning with');
    const known = /ACL failure/.test(said) ? 'NOPERM' : CODE.exec(said)?.[0];
    if (!known)
        return new StoreError(`Redis failed: ${said}`, { code });
    const detail = known === 'NOPERM' ? said : known;
    return new StoreError(`${EXPLANATIONS[known]} (${detail})`, { code: known });
}
