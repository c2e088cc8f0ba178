// A redrive with another body, which must run as the job that the dead letter stands for.

import { bytesOf } from '../boundary/body.js';
import type { AnyCatalog } from '../boundary/contract/catalog-types.js';
import { checkEnvelope, type Envelope } from '../boundary/envelope.js';
import { shareAcrossCopies } from '../brand.js';
import type { Catalog, Contract, MessageBody } from '../index.js';
import type { Consumer, Delivery } from '../transport/delivery.js';
import { type ActionOptions, actionOf } from './action.js';
import { MAX_KEPT_BYTES } from './commands.js';
import type { Route } from './compare-bodies.js';
import { compareBodies } from './compare-bodies.js';
import { type DeadLetter, show } from './dead-letters.js';
import type { Desk } from './desk.js';
import { history, type JobHistory } from './history.js';
import { keyToCarry } from './job-key.js';
import { sha256, subjectHash, tombstoneOf } from './keys.js';
import type { CorrectCommand } from './operator-commands.js';
import { type RedriveOptions, redriveOne, sendingTo } from './redrive.js';

export interface Correction extends ActionOptions, Pick<RedriveOptions, 'to'> {
  /** The whole message as the broker is to have it, with any envelope. */
  readonly body: MessageBody;
  /** The consumer or router that will get it, which knows its contract, envelope and key. */
  readonly consumer?: Consumer | undefined;
  /** In place of `consumer`, unless the letter is a router's own, or needs a `key` function. */
  readonly contract?: Contract<unknown, string, unknown> | undefined;
  /** Likewise, for the letter of a catalog's route. */
  readonly catalog?: AnyCatalog | undefined;
  /** With `contract` or `catalog`. */
  readonly envelope?: Envelope | undefined;
}

export interface Corrected {
  /** Fields of the key or the subject that could not be read from the original, and so were taken on trust. */
  readonly notCompared: string[];
}

/** This list may gain members. */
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

/** What a consumer or a router has as '~findRoute'. It throws if the message has none. */
export type FindRoute = (body: Buffer, delivery: Delivery) => Route;

export async function correct(desk: Desk, id: string, correction: Correction): Promise<Corrected> {
  const { body: given, consumer, contract, catalog, envelope, to, ...rest } = { ...correction };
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
  const { resend = {}, messageId } = (await desk.letter(letter.id)) ?? {};
  const delivery = {
    type: resend.type,
    jobKey: resend.jobKey,
    publishId: resend.publishId,
    messageId,
  };
  const route = routeFor(letter, body, delivery, correction);
  const isItsJob = (job?: JobHistory) => wasClaimed(job) && job?.deadLetterId === letter.id;
  const known = letter.jobKey ? await history(desk, letter.jobKey) : undefined;
  const { job, key, change, notCompared } = compareBodies(
    letter.body,
    body,
    route,
    delivery,
    isItsJob(known),
  );
  if (change) throw new CorrectionError(change.code, change.message);
  if (!isItsJob(known)) checkKeyIsFree(await history(desk, key), letter);
  else if (key !== letter.jobKey) {
    throw new CorrectionError('KEY_CHANGED', "By this contract, the body has another job's key.");
  }
  const subjectHashes = job.identity.subjects.map(subjectHash);
  const command: CorrectCommand = {
    type: 'correct',
    actor: action.actor,
    id: letter.id,
    body,
    key,
    // Any other key may come from the message's id, which a redrive does not keep.
    resend:
      route.key || !route.contract.idempotencyKey
        ? { ...resend, jobKey: keyToCarry(key, route.name) }
        : resend,
    subjectHashes,
    tombstones: subjectHashes.map(tombstoneOf),
    version: job.identity.version,
    contentHash: sha256(job.content),
    comparableHash: sha256(job.comparable),
  };
  if (action.isDryRun) return refuseIfErased(desk, command).then(() => ({ notCompared }));
  await sendingTo(to, desk.clock, undefined, async (send) => {
    await record(desk, command);
    const obstacle = await redriveOne(desk, letter, send, action.actor, 0);
    if (!obstacle) return;
    if (obstacle.reason !== 'REFUSED_BY_BROKER') throw notOpen(id, await show(desk, id));
    throw new CorrectionError(obstacle.reason, `The broker refused it. ${obstacle.detail}`);
  });
  return { notCompared };
}

async function refuseIfErased({ ledger }: Desk, { tombstones }: CorrectCommand): Promise<void> {
  if ((await ledger.read({ tombstones })).erasedAt === undefined) return;
  throw new CorrectionError('ERASED', 'Its subject has been erased.');
}

/** An erasure that runs at the same time either finds the corrected letter, or is found here. */
async function record(desk: Desk, command: CorrectCommand): Promise<void> {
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
    const hasKey = contract.idempotencyKey || delivery.jobKey;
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
  if (letter.consumer === route.name || letter.consumer === consumer?.name) return route;
  throw wrongConsumer(`belongs to '${letter.consumer}', but this would go to '${route.name}'`);
}

/** A message that was only ever refused has a history too. */
function wasClaimed(job: JobHistory | undefined): boolean {
  return job?.events.some(({ event }) => event === 'claimed') ?? false;
}

function checkKeyIsFree(job: JobHistory | undefined, { id }: DeadLetter): void {
  if (job?.state === 'erased') throw new CorrectionError('ERASED', 'Its job has been erased.');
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
