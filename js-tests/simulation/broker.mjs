const nameIn = (body) => /job-\d+-/.exec(body)[0];

/**
 * A broker that delivers at least once and in no fixed order. A message comes back unless it is
 * settled within `visibilityMs`, even while its worker is still at it.
 */
export class Broker {
  system = 'simulated';
  unsettled = 0;
  #world;
  #ready = [];
  #receivers = [];
  #lastId = 0;

  constructor(world) {
    this.#world = world;
  }

  limits = () => ({});

  /** Only a redrive comes this way. */
  async send({ body }) {
    this.#world.witness?.saw(nameIn(body), { type: 'redrive' });
    return { messageId: this.publish(body) };
  }

  /** A message's id names its job, as many producers' do, so erasure has to remove it. */
  publish(body, delayMs = 0) {
    const name = nameIn(body);
    const message = { id: `${name}${++this.#lastId}`, name, body };
    this.unsettled++;
    this.#offerIn(delayMs, message);
    return message.id;
  }

  /** Resolves to a message and the function that settles it: for good, or for `delayMs`. */
  receive() {
    return new Promise((receiver) => {
      this.#receivers.push(receiver);
      this.#dispatch();
    });
  }

  /** What has been delivered before goes first, so that it can meet a worker that is still paused. */
  #offerIn(delayMs, message) {
    return this.#world.clock.setTimer(delayMs, () => {
      if (message.receipt) this.#ready.unshift(message);
      else this.#ready.push(message);
      message.receipt = undefined;
      this.#dispatch();
    });
  }

  #dispatch() {
    const { chance, settings } = this.#world;
    if (this.#ready.length === 0 || this.#receivers.length === 0) return;
    const [message] = this.#ready.splice(chance.between(0, Math.min(3, this.#ready.length - 1)), 1);
    const cancelReturn = this.#offerIn(settings.visibilityMs, message);
    const settle = (delayMs) => {
      if (message.receipt !== settle) return;
      cancelReturn();
      if (delayMs === undefined) this.unsettled--;
      else this.#offerIn(delayMs, message);
    };
    message.receipt = settle;
    this.#receivers.shift()({ message, settle });
  }
}
