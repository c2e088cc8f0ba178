// Checks that an adapter has every required member, so that a gap shows when the store is made,
// and not in the middle of an erasure months later.
import type { StoreAdapter } from './adapter.js';

type RequiredMember = Exclude<keyof StoreAdapter, 'mostInABatch' | 'transactions' | 'outbox'>;

/** Each member is a method, or an object of methods. The type makes sure that none is left out. */
const REQUIRED: {
  [Name in RequiredMember]: StoreAdapter[Name] extends (...given: never) => unknown
    ? true
    : Record<keyof StoreAdapter[Name], true>;
} = {
  read: true,
  write: true,
  migrate: true,
  probe: true,
  findJobs: true,
  findLetters: true,
  findLetterIds: true,
  findMentions: true,
  groupLetters: true,
  readContents: true,
  readTrail: true,
  status: true,
  outcomes: true,
  leaveTombstone: true,
  removeJobs: true,
  removeExpired: true,
  payloads: { put: true, get: true, erase: true },
  pulses: { put: true, list: true, remove: true },
  offloads: {
    add: true,
    isEmpty: true,
    readData: true,
    keep: true,
    release: true,
    findSpent: true,
    remove: true,
  },
};

export function checkAdapter(adapter: unknown): void {
  checkMembers(adapter, REQUIRED, 'adapter');
}

function checkMembers(value: unknown, required: object | true, path: string): void {
  if (required === true) {
    if (typeof value !== 'function') throw new TypeError(`${path} must be a function.`);
    return;
  }
  if (typeof value !== 'object' || value === null) {
    throw new TypeError(`${path} must be an object.`);
  }
  for (const [name, inner] of Object.entries(required)) {
    checkMembers(Object(value)[name], inner, `${path}.${name}`);
  }
}
