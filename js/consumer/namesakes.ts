// A consumer's name scopes its records. Of two consumers with one name and one store, the first to
// get an event runs it, and the other takes it for a duplicate.
import type { ConsumerState } from './state.js';

/** For each store, the consumers of this process that workers are driving, once for each worker. */
const driven = new WeakMap<object, ConsumerState[]>();

/** `change` is 1 when a worker starts to drive this consumer, and -1 when it has stopped. */
export function watchForNamesakes(state: ConsumerState, change: number): void {
  const { records, name, contract, handler } = state.settings;
  const all = driven.get(records) ?? [];
  driven.set(records, all);
  if (change < 0 && all.includes(state)) all.splice(all.indexOf(state), 1);
  if (change <= 0) return;
  // One function's closures are taken for one handler, as when a consumer is made for each queue.
  const isNamesake = ({ settings }: ConsumerState) =>
    settings.name === name &&
    settings.contract.name === contract.name &&
    String(settings.handler) !== String(handler);
  if (all.some(isNamesake)) {
    const text = 'another handler runs under this name, so only one of them gets each job.';
    state.warn('NAME_IN_USE', `${text} If both must, give each consumer a name of its own.`);
  }
  all.push(state);
}
