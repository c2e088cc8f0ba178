// Redrives a dead letter with a corrected body, which must run as the same job as the original.

import { bytesOf } from '../boundary/body.js';
import type { AnyCatalog } from '../boundary/contract/catalog-types.js';
import { checkEnvelope, type Envelope } from '../boundary/envelope.js';
import { shareAcrossCopies } from '../brand.js';
import { TerminalError } from '../errors.js';
import type { Catalog, Contract, MessageBody } from '../index.js';
import type { Consumer, Delivery } from '../transport/delivery.js';
import { type ActionOptions, actionOf } from './action.js';
import { MAX_KEPT_BYTES } from './commands.js';
import { type BodyComparison, compareBodies, type Route } from './compare-bodies.js';
import { type DeadLetter, show } from './dead-letters.js';
import type { Desk } from './desk.js';
import { history, type JobHistory } from './history.js';
import { keyToCarry } from './job-key.js';
import { sha256, subjectHash, tombstoneOf } from './keys.js';
import { offloading } from './offloading-transport.js';
import { type Offload, type Offloader, offloaderOf } from './offloads.js';
import type { CorrectCommand } from './operator-commands.js';
import { isTransport, type RedriveOptions, redriveOne, sendingTo } from './redrive.js';
import { isUnattended, isUnfinished, type JobRecord } from './stored.js';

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

/** Why a correction was refused. Later releases may add values. */
type CorrectionCode =
  | 'NOT_OPEN'
  | 'UNCERTAIN_STEP'
  | 'WRONG_CONSUMER'
  | 'UNKNOWN_TYPE'
  | 'KEY_CHANGED'
  | 'KEY_TAKEN'
  | 'SUBJECT_CHANGED'
  | 'ERASED'
  | 'REFUSED_BY_BROKER';

/** Why a corrected body was not sent. Its message holds no value from the payload. */
export class CorrectionError extends Error {
  readonly code: CorrectionCode;

  constructor(code: CorrectionCode, message: string) {
    super(message);
    this.code = code;
  }
}
shareAcrossCopies(CorrectionError, 'CorrectionError');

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
  const compare = (ran?: JobRecord) =>
    compareBodies(original, body, route, delivery, {
      hasRun: ran !== undefined,
      subjectHashes: [...owners, ...(ran?.message.subjectHashes ?? [])],
    });
  const first = compare();
  const { key, stored, isFree } = await jobUnderKeyOf(desk, first);
  const ended = await jobEndedBy(desk, letter);
  // A letter does not know its job if the contract could no longer read the job's key.
  const isBegun =
    !ended &&
    !!stored &&
    isUnfinished(stored) &&
    stored.message.contentHashes[0] === first.originalHash;
  if (isBegun && !isFree) throw busy(id);
  const ran = isBegun ? stored : ended;
  const { job, change, notCompared, lacksIdentity } = ran ? compare(ran) : first;
  // Without this check, any key and subject would pass for the ones that cannot be found.
  const wasRead = owners.length > 0 || notCompared.some((field) => field in letter.identifiers);
  const isUnopened = !consumer && !offloader?.addressIn(letter.body) && !letter.isCorrected;
  if (lacksIdentity && wasRead && isUnopened && !ran) {
    const text = 'needs its consumer, envelope or offload: this contract finds no key in its body';
    throw new CorrectionError('WRONG_CONSUMER', `Dead letter ${letter.id} ${text}.`);
  }
  if (change) throw new CorrectionError(change.code, change.message);
  if (!ran) checkKeyIsFree(await history(desk, key), letter);
  else if (key !== ran.key) {
    throw new CorrectionError('KEY_CHANGED', "By this contract, the body has another job's key.");
  }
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
    begunWith: isBegun ? first.originalHash : undefined,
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

/** The job that ran, and ended in this letter. */
async function jobEndedBy(desk: Desk, { id, jobKey: key }: DeadLetter) {
  const known = key ? await history(desk, key) : undefined;
  if (!wasClaimed(known) || known?.deadLetterId !== id) return undefined;
  return (await desk.ledger.read({ key })).job;
}

/** The key that a consumer will give the corrected body, and any job that is stored under it. */
async function jobUnderKeyOf({ ledger }: Desk, { key, spelledKey }: BodyComparison) {
  const asSpelled = spelledKey === undefined ? undefined : await ledger.read({ key: spelledKey });
  const { job: stored, now = 0 } = asSpelled?.job ? asSpelled : await ledger.read({ key });
  return {
    key: stored?.key ?? key,
    stored,
    isFree: stored !== undefined && isUnattended(stored, now),
  };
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

function busy(id: string): CorrectionError {
  return new CorrectionError(
    'KEY_TAKEN',
    `The job of dead letter ${id} is being worked on. Look at it again later.`,
  );
}

function notOpen(id: string, letter: DeadLetter | undefined): CorrectionError {
  if (letter?.state === 'open') return busy(id);
  const text = letter ? `Dead letter ${id} was ${letter.state}.` : `There is no dead letter ${id}.`;
  return new CorrectionError('NOT_OPEN', text);
}

const REFUSED_BY_BROKER = new Set(['BROKER_REJECTED', 'TOO_LARGE_FOR_BROKER']);

function routeFor(
  letter: DeadLetter,
  body: Buffer,
  delivery: Delivery,
  { consumer, catalog, contract: given, envelope }: Correction,
): Route {
  const contract = given ?? (catalog as Catalog | undefined)?.contractFor(letter.type);
  const wrongConsumer = (text: string) =>
    new CorrectionError('WRONG_CONSUMER', `Dead letter ${letter.id} ${text}.`);
  // No consumer has seen the letter of an outbox, and its message still has its publish id.
  const isFromOutbox = letter.error === undefined && REFUSED_BY_BROKER.has(letter.reason);
  if (contract && !consumer) {
    const hasKey = contract.idempotencyKey || delivery.jobKey || isFromOutbox;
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
  if (isFromOutbox || [route.name, consumer?.name].includes(letter.consumer)) return route;
  throw wrongConsumer(`belongs to '${letter.consumer}', but this would go to '${route.name}'`);
}

/** Having a history does not show that a job ran, since a refused message has a history too. */
function wasClaimed(job: JobHistory | undefined): boolean {
  return job?.events.some(({ event }) => event === 'claimed') ?? false;
}

function checkKeyIsFree(job: JobHistory | undefined, { id }: DeadLetter): void {
  if (job?.state === 'erased')
    throw new CorrectionError('ERASED', "The job with the corrected body's key has been erased.");
  const advice = 'Discard this dead letter, or publish a new job under another key.';
  if (wasClaimed(job)) {
    throw new CorrectionError('KEY_TAKEN', `A job with this key is ${job?.state}. ${advice}`);
  }
  const last = job?.events.at(-1);
  if (last?.event === 'redriven' && last.deadLetterId !== id) {
    const text = `Dead letter ${last.deadLetterId} has this key, and is on its way. ${advice}`;
    throw new CorrectionError('KEY_TAKEN', text);
  }
}
