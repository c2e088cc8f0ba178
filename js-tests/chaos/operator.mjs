import { setTimeout as sleep } from 'node:timers/promises';

/** A person who puts the good jobs among the dead letters back to work, by the provider's log. */
export class Operator {
  /** The ids of the jobs that have needed one. */
  reviewed = new Set();
  #world;

  constructor(world) {
    this.#world = world;
  }

  async inbox() {
    const letters = await this.#world.store.deadLetters.list({ limit: 10_000 });
    return letters.filter(
      ({ reason, identifiers }) =>
        identifiers.job_id?.startsWith('job-') &&
        (reason === 'OUTCOME_UNKNOWN' || reason === 'RETRIES_EXHAUSTED'),
    );
  }

  /** Works until the run ends, and tries again after what fails: the store may be restarting. */
  async work() {
    const { signal } = this.#world.ending;
    while (!signal.aborted) {
      await this.#review().catch((error) => {
        if (error.name !== 'StoreError' && !signal.aborted) throw error;
      });
      await sleep(500);
    }
  }

  async #review() {
    const { store, workers, transport } = this.#world;
    const letters = await this.inbox();
    if (letters.length === 0) return;
    // The log is whole only once no worker is sending that mail, and the provider has read what came.
    const sending = await workers.sending();
    await sleep(500);
    const ids = [];
    for (const letter of letters) {
      if (sending.includes(letter.identifiers.job_id)) continue;
      this.reviewed.add(letter.identifiers.job_id);
      await this.#resolve(letter);
      ids.push(letter.id);
    }
    if (ids.length > 0) await store.deadLetters.redrive({ ids }, { to: transport });
  }

  async #resolve({ id, identifiers }) {
    const { store, mail } = this.#world;
    const number = mail.mails.findIndex(({ to }) => to === identifiers.customer_id) + 1;
    const resolution = number ? { as: 'sent', result: `mail_${number}` } : { as: 'not-sent' };
    await store.deadLetters.resolve(id, resolution).catch((error) => {
      // The step was never in doubt, or its worker or an erasure has just settled it.
      if (!error.message.includes('no uncertain step')) throw error;
    });
  }
}
