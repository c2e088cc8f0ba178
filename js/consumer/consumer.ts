import { bytesOf } from '../boundary/body.js';
import { AsynchronousSchemaError, ContractDefinitionError } from '../boundary/errors.js';
import { textOfParsed } from '../boundary/parsed-body.js';
import { type Clock, sleep, systemClock } from '../clock.js';
import { extended } from '../extended.js';
import type { MessageBody } from '../index.js';
import { MAX_KEPT_BYTES } from '../store/commands.js';
import type { Route } from '../store/compare-bodies.js';
import type { FindRoute } from '../store/correction.js';
import { isKeyless, publishIdOf } from '../store/job-key.js';
import type { Consumer, Delivery, Outcome } from '../transport/delivery.js';
import { summarize } from './failure.js';
import type { Isolation } from './isolation.js';
import { openEnvelope, type Received, readMessage } from './message.js';
import { watchForNamesakes } from './namesakes.js';
import { followingPointers } from './offloaded.js';
import { type ConsumerOptions, type ConsumerSettings, consumerSettings } from './options.js';
import { processDelivery } from './process-delivery.js';
import { type Pruner, prunerOf } from './pruner.js';
import { ConsumerState } from './state.js';

const READY_POLL_MS = 50;

const states = new WeakMap<Consumer, ConsumerState>();

/** Runs `handler` once for each job, however often and in however many processes it is delivered. */
export function createConsumer<Message, Result>(
  options: ConsumerOptions<Message, Result>,
): Consumer<Result> {
  return createConsumerOn(systemClock, options);
}

export function createConsumerOn<Message, Result>(
  clock: Clock,
  options: ConsumerOptions<Message, Result>,
): Consumer<Result> {
  const state = new ConsumerState(consumerSettings(options, clock));
  const consumer = consumerOf(state, {
    hasKeylessJobs: isKeyless(state.settings, options.contract),
    mostBytes: options.envelope ? undefined : options.contract.maxBytes,
    isReady: () => state.isReady,
    receive: (received) => receive(state, received),
    findRoute: () => routeOf(state.settings),
    beat(change) {
      watchForNamesakes(state, change);
      return state.heart.beat(change);
    },
    upkeep: prunerOf(state),
  });
  states.set(consumer, state);
  return consumer as Consumer<Result>;
}

/** Returns undefined unless the consumer came from `createConsumer`. */
export function stateOf(consumer: Consumer): ConsumerState | undefined {
  return states.get(consumer);
}

export function receive(
  state: ConsumerState,
  outer: Received,
  isolation?: Isolation,
): Promise<Outcome> {
  const { settings } = state;
  const received = openEnvelope(outer, settings.envelope);
  const process = (message: Received) =>
    processDelivery(state, () => readMessage(message, settings), message.delivery, isolation);
  const { delivery, body } = received;
  if (!isKeyless(settings, settings.contract)) return process(received);
  const withId = (publishId: string) =>
    process(extended(received, { delivery: extended(delivery, { publishId }) }));
  if (delivery.publishId && typeof delivery.publishId === 'string') return process(received);
  const publishId = publishIdOf(delivery);
  return publishId === undefined ? state.anonymous.withId(body, withId) : withId(publishId);
}

/** `outer` is the envelope of the router in front of this consumer, if there is one. */
export function routeOf(
  { name, contract, key, envelope }: ConsumerSettings,
  outer?: ConsumerSettings['envelope'],
): Route {
  return { name, contract, key, envelope: [outer ?? [], envelope ?? []].flat() };
}

interface Behaviour {
  hasKeylessJobs: boolean;
  /** The size limit of a body, if it is known before the body is read. */
  mostBytes?: number | undefined;
  isReady(): boolean;
  receive(received: Received): Promise<Outcome>;
  findRoute: FindRoute;
  beat(change: number): Promise<void>;
  upkeep: Pruner | undefined;
}

/** What a worker sees of a consumer or a router. */
export function consumerOf(state: ConsumerState, behaviour: Behaviour): Consumer {
  const { name, contract, retry, leaseMs, timeoutMs, clock, offloader } = state.settings;
  const { isReady, hasKeylessJobs, upkeep, mostBytes = MAX_KEPT_BYTES } = behaviour;

  /** The fault is the caller's, not the message's: the broker keeps it until the code is fixed. */
  function wrongCall(advice: string): Outcome {
    state.warn('WRONG_CALL', advice);
    return { status: 'deferred', reason: 'WRONG_CALL', delayMs: retry.maxMs };
  }

  function receiveMessage(received: Received): Promise<Outcome> {
    try {
      return behaviour.receive(received);
    } catch (error) {
      // A schema is asynchronous, or a catalog's contract has turned out to have a mistake.
      if (!(error instanceof AsynchronousSchemaError || error instanceof ContractDefinitionError))
        throw error;
      return Promise.resolve(wrongCall(error.message));
    }
  }

  const receiveMessageOrPointer = offloader
    ? followingPointers(offloader, receiveMessage, mostBytes, state)
    : receiveMessage;

  async function process(given: MessageBody, facts?: Delivery): Promise<Outcome> {
    const body = bytesOf(given);
    if (!body) {
      return wrongCall(
        'process() takes bytes or a string. For a parsed value, call processValue().',
      );
    }
    const delivery = facts ?? {};
    const received = { body, brokerType: delivery.type?.toString(), inner: body, delivery };
    state.heart.endBrokerOutage();
    void upkeep?.();
    return receiveMessageOrPointer(received);
  }

  return {
    // These members are private, like a store's '~records'. The spread keeps them out of the type.
    ...{ '~findRoute': behaviour.findRoute, '~offloader': offloader },
    name,
    contract,
    retry,
    leaseMs,
    timeoutMs,
    hasKeylessJobs,
    '~upkeep': upkeep,
    '~beat': behaviour.beat,
    '~countBrokerError': (error) => state.heart.countBrokerError(summarize(error)),
    get isReady() {
      return isReady();
    },
    async ready({ signal } = {}) {
      signal?.throwIfAborted();
      if (isReady()) return;
      do {
        await sleep(READY_POLL_MS, { signal, clock });
        signal?.throwIfAborted();
      } while (!isReady() || state.pause.breaker?.takeTurn() === false);
    },
    process,
    async processValue(value, delivery) {
      let text: string;
      try {
        text = textOfParsed(value);
      } catch {
        return wrongCall('processValue() takes a value that was parsed from JSON.');
      }
      return process(text, delivery);
    },
  };
}
