import { optionalObject, refuseUnknown } from '../options.js';
import {
  type ObjectHome,
  type Offload,
  Offloader,
  type OffloadOptions,
  offloadRecordsOf,
  STORE_HOME,
} from './offloads.js';
import type { ConsumerStore } from './store.js';

/**
 * Makes an `offload` that keeps large messages in the store itself. The store's `prune` and `erase`
 * remove them.
 */
export function storeOffload(store: ConsumerStore, options: OffloadOptions = {}): Offload {
  optionalObject(options, "storeOffload's options", '{ thresholdBytes: 100_000 }');
  const { thresholdBytes, ...rest } = options;
  refuseUnknown(rest, 'storeOffload');
  const records = offloadRecordsOf(store);
  const home: ObjectHome = {
    id: STORE_HOME,
    pointerClasses: ['queue-contract.StoredMessage'],
    addressOf: (name) => ({ name }),
    nameAt: ({ name }) => (typeof name === 'string' && /^[\w.-]+$/.test(name) ? name : undefined),
    read: (name) => records.readData(name),
  };
  return { '~offload': new Offloader(home, records, thresholdBytes) };
}
