// Turns an error from Redis or its client into a StoreError that says what to do.
import { StoreError } from '../../../errors.js';

const REFUSED_LOGIN = 'Redis refused the user name or the password.';
const RESHARDING = "The store's hash slot is moving to another node.";

/** Explanations by the first word of Redis's error, which becomes the StoreError's code. */
const EXPLANATIONS: Record<string, string> = {
  OOM: 'Redis has reached maxmemory. Raise it, or prune the store.',
  READONLY: 'This Redis is a read-only replica. Connect to the primary.',
  LOADING: 'Redis is still loading its data.',
  WRONGPASS: REFUSED_LOGIN,
  NOAUTH: 'Redis needs a password, and the client has none.',
  NOPERM:
    "The Redis user lacks a permission. It needs +@read +@write +@scripting +info +time +wait +ping, on every key with the store's prefix.",
  MISCONF: 'Redis cannot write to its disk, and so takes no writes.',
  NOREPLICAS: 'Redis has fewer replicas than min-replicas-to-write.',
  BUSY: "Redis is held up by another client's script.",
  CLUSTERDOWN: 'The Redis cluster is down.',
  MOVED:
    'Another node of the cluster holds the store. Unless its slot has just moved, it needs a cluster client.',
  TRYAGAIN: RESHARDING,
  ASK: RESHARDING,
  STORE_TOO_NEW:
    'A later release of queue-contract has changed the records in this Redis. Upgrade the package.',
};

/**
 * Finds the code anywhere in a message, because a client or a script may have put words before it.
 */
const CODE = new RegExp(`\\b(${Object.keys(EXPLANATIONS).join('|')})\\b`);

export const isRefusedLogin = ({ code }: StoreError) => code === 'WRONGPASS' || code === 'NOAUTH';

/**
 * The StoreError has no `cause`, because ioredis attaches the command to its errors, and the
 * command may hold a payload or the password.
 */
export function toStoreError(error: unknown): StoreError {
  if (error instanceof StoreError) return error;
  const { message, code, lastNodeError, errors } = Object(error);
  // A cluster's error and an AggregateError say nothing useful, so use the error inside.
  if (lastNodeError ?? errors?.[0]) return toStoreError(lastNodeError ?? errors[0]);
  // For an unknown command, Redis quotes the arguments, which may hold a payload. Cut them off.
  const [errorText] = String(message).split(', with args beginning with');
  const known = codeIn(errorText);
  if (!known) return new StoreError(`Redis failed: ${errorText}`, { code });
  const detail = known === 'NOPERM' ? errorText : known;
  return new StoreError(`${EXPLANATIONS[known]} (${detail})`, { code: known });
}

function codeIn(errorText: string): string | undefined {
  if (errorText.includes('ACL failure')) return 'NOPERM';
  // The server became a replica between a script and its WAIT.
  if (errorText.includes('WAIT cannot be used with replica')) return 'READONLY';
  return CODE.exec(errorText)?.[0];
}
