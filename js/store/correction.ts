// Redrives a dead letter with a corrected body, which must run as the same job as the original.

import { bytesOf } from '../boundary/body.js';
import type { AnyCatalog } from '../boundary/contract/catalog-types.js';
import { checkEnvelope, type Envelope } from '../boundary/envelope.js';
import { TerminalError } from '../errors.js';
import type { Catalog, Contract, MessageBody } from '../index.js';
import { sha256 } from '../sha256.js';
import type { Consumer, Delivery } from '../transport/delivery.js';
import { type ActionOptions, actionOf } from './action.js';
import { MAX_KEPT_BYTES } from './commands.js';
import type { Route } from './compare-bodies.js';
import { correctedJob } from './corrected-job.js';
import { CorrectionError, jobIsBusy } from './correction-error.js';
import { type DeadLetter, show } from './dead-letters.js';
import type { Desk } from './desk.js';
import { keyToCarry } from './job-key.js';
import { subjectHash, tombstoneOf } from './keys.js';
import { offloading } from './offloading-transport.js';
import { type Offload, type Offloader, offloaderOf } from './offloads.js';
import type { CorrectCommand } from './operator-commands.js';
import { isTransport, type RedriveOptions, redriveOne, sendingTo } from './redrive.js';
import { isFromOutbox } from './stored.js';

/** The options of `store.deadLetters.correct`. Give one of `consumer`, `contract` and `catalog`. */
export interface Correction extends ActionOptions, Pick<RedriveOptions, 'to'> {
  /** The whole corrected message as it is to be sent to the broker, including any envelope. */
  readonly body: MessageBody;
  /**
   * The consumer or router that will receive the message. It supplies the contract, envelope and
   * key.
   */
  readonly consumer?: Consumer | undefined;
  /**
   * The contract to check the body against, in place of `consumer`. It is not enough if the router
   * itself refused the message, or if the job's key comes from a `key` function.
   */
  readonly contract?: Contract<unknown, string, unknown> | undefined;
  /** A catalog that has a contract for the dead letter's type. It is used as `contract` is. */
  readonly catalog?: AnyCatalog | undefined;
  /** The envelope around the message, for use with `contract` or `catalog`. Default: none. */
  readonly envelope?: Envelope | undefined;
  /**
   * For a letter that holds a pointer: fetches the original to compare with, and stores the new body
   * if that is too large for the broker. Default: the consumer's.
   */
  readonly offload?: Offload | undefined;
}

/** The result of `store.deadLetters.correct`. */
export interface Corrected {
  /**
   * The key and subject fields that were unreadable in the original. Their corrected values were
   * accepted without a comparison.
   */
  readonly notCompared: string[];
}

/** The type of a consumer's or a router's '~findRoute'. It throws if the message has no route. */
export type FindRoute = (body: Buffer, delivery: Delivery) => Route;

export async function correct(desk: Desk, id: string, correction: Correction): Promise<Corrected> {
  const {
    body: given,
    consumer,
    contract,
    catalog,
    envelope,
    to,
    offload,
    ...rest
  } = { ...correction };
  const offloader = offloaderOf(offload) ?? offloaderOfConsumer(consumer);
  const action = actionOf(rest, 'correct');
  const body = bytesOf(given);
  if (!body) throw new TypeError('body must be a Uint8Array, an ArrayBuffer or a string.');
  if (body.length > MAX_KEPT_BYTES) throw new TypeError('body must be at most 16 MiB.');
  const letter = await show(desk, id, { body: true });
  if (letter?.state !== 'open' || !letter.body) throw notOpen(id, letter);
  if (letter.uncertainSteps.length > 0) {
    const steps = letter.uncertainSteps.join(', ');
    throw new CorrectionError('UNCERTAIN_STEP', `Resolve the uncertain step first: ${steps}.`);
  }
  const {
    resend = {},
    messageId,
    subjectHashes: owners = [],
  } = (await desk.letter(letter.id)) ?? {};
  const delivery = {
    type: resend.type,
    jobKey: resend.jobKey,
    publishId: resend.publishId,
    messageId,
  };
  const route = routeFor(letter, body, delivery, correction);
  const original = await messageBehind(letter.body, offloader);
  const mayBeWrapped = !consumer && !offloader?.addressIn(letter.body);
  const bodies = { original, body, route, delivery, owners, mayBeWrapped };
  const { job, key, begunWith, notCompared } = await correctedJob(desk, letter, bodies);
  const subjectHashes = job.identity.subjects.map(subjectHash);
  const command: CorrectCommand = {
    type: 'correct',
    actor: action.actor,
    id: letter.id,
    body,
    key,
    // A key that is not read from the body may depend on the message's id. A redrive gives the
    // message a new id, so it must carry the key itself.
    resend:
      route.key || !route.contract.idempotencyKey
        ? { ...resend, jobKey: keyToCarry(key, route.name) }
        : resend,
    begunWith,
    subjectHashes,
    tombstones: subjectHashes.map(tombstoneOf),
    version: job.identity.version,
    contentHash: sha256(job.content),
    comparableHash: sha256(job.comparable),
  };
  if (action.isDryRun) return refuseIfErased(desk, command).then(() => ({ notCompared }));
  const target = offloader && isTransport(to) ? offloading(to, offloader, subjectHashes) : to;
  await sendingTo(target, desk.clock, undefined, async (send) => {
    await storeCorrection(desk, command);
    const obstacle = await redriveOne(desk, letter, send, action.actor, 0);
    if (!obstacle) return;
    if (obstacle.reason !== 'REFUSED_BY_BROKER') throw notOpen(id, await show(desk, id));
    throw new CorrectionError(obstacle.reason, `The broker refused it. ${obstacle.detail}`);
  });
  return { notCompared };
}

export const offloaderOfConsumer = (consumer: Consumer | undefined): Offloader | undefined =>
  Object(consumer)['~offloader'];

/** If the object is missing or wrong, the pointer stands in for a message that cannot be read. */
export async function messageBehind(
  body: Buffer,
  offloader: Offloader | undefined,
): Promise<Buffer> {
  const address = offloader?.addressIn(body);
  if (!offloader || !address) return body;
  return offloader
    .fetch(address, MAX_KEPT_BYTES)
    .catch((error) => (error instanceof TerminalError ? body : Promise.reject(error)));
}

async function refuseIfErased({ ledger }: Desk, { tombstones }: CorrectCommand): Promise<void> {
  if ((await ledger.read({ tombstones })).erasedAt === undefined) return;
  throw new CorrectionError('ERASED', "The corrected body's subject has been erased.");
}

/**
 * Stores the correction, and then checks for an erasure. A concurrent erasure therefore either
 * finds the corrected letter, or is found by this check.
 */
async function storeCorrection(desk: Desk, command: CorrectCommand): Promise<void> {
  const { id, actor } = command;
  const isCorrected = await desk.ledger.run(command);
  await refuseIfErased(desk, command).catch(async (error) => {
    if (isCorrected && error instanceof CorrectionError) {
      await desk.ledger.run({ type: 'eraseLetter', id, actor });
    }
    throw error;
  });
  if (!isCorrected) throw notOpen(id, await show(desk, id));
}

function notOpen(id: string, letter: DeadLetter | undefined): CorrectionError {
  if (letter?.state === 'open') return jobIsBusy(id);
  const text = letter ? `Dead letter ${id} was ${letter.state}.` : `There is no dead letter ${id}.`;
  return new CorrectionError('NOT_OPEN', text);
}

function routeFor(
  letter: DeadLetter,
  body: Buffer,
  delivery: Delivery,
  { consumer, catalog, contract: given, envelope }: Correction,
): Route {
  const contract = given ?? (catalog as Catalog | undefined)?.contractFor(letter.type);
  const wrongConsumer = (text: string) =>
    new CorrectionError('WRONG_CONSUMER', `Dead letter ${letter.id} ${text}.`);
  if (contract && !consumer) {
    // The message of an outbox still has its publish id.
    const hasKey = contract.idempotencyKey || delivery.jobKey || isFromOutbox(letter);
    if (!hasKey || letter.reason === 'UNKNOWN_TYPE' || letter.reason === 'INVALID_KEY') {
      throw wrongConsumer('needs its consumer or router, since a contract cannot tell its key');
    }
    const layers = checkEnvelope(envelope ?? []);
    return { name: letter.consumer, contract: contract as Contract, envelope: layers };
  }
  const findRoute: FindRoute | undefined = Object(consumer)['~findRoute'];
  if (!findRoute || contract || envelope) {
    throw new TypeError(
      'correct needs either a consumer, from createConsumer() or createRouter(), or a contract or catalog and any envelope.',
    );
  }
  const route = findRoute(body, delivery);
  if (isFromOutbox(letter) || [route.name, consumer?.name].includes(letter.consumer)) return route;
  throw wrongConsumer(`belongs to '${letter.consumer}', but this would go to '${route.name}'`);
}
