// Turns changes into the rows that the statement in write-statement.ts takes.
import type { Change, LetterChange, Written } from '../../../store/adapter.js';
import { causeOf } from '../../../store/cause.js';
import type { JobRecord, LetterRecord, Time } from '../../../store/stored.js';
import type { Query } from './database.js';
import { asJson, asText, byteArray, bytea } from './sql.js';
import { HAS, writeStatement } from './write-statement.js';

type Columns = Record<string, unknown>;

const statements = new Map<string, string>();

export async function write(query: Query, changes: readonly Change[], guard = 'true') {
  const shape = changes.reduce((sum, change) => sum | shapeOf(change), 0);
  const name = shape + guard;
  if (!statements.has(name)) statements.set(name, writeStatement(shape, guard));
  const rows = changes.map((change, n) => rowOf(change, n, (shape & HAS.changedMessage) !== 0));
  const parameters = { changes: asJson(rows), ...(shape & HAS.unlessErased && signsIn(changes)) };
  const [{ answer }] = await query<{ answer: string }>(statements.get(name) as string, parameters);
  const [now, done] = JSON.parse(answer);
  const written: Written[] = changes.map(() => undefined);
  for (const n of done) written[n] = now;
  return written;
}

function shapeOf({ job, step, letter, event, unlessErased, forgets }: Change): number {
  let shape = 0;
  if (job && !job.before) shape |= HAS.newJob;
  if (job && !job.after) shape |= HAS.checkedJob;
  if (job?.before && job.after) {
    shape |= HAS.changedJob | (job.before.message === job.after.message ? 0 : HAS.changedMessage);
  }
  if (step) shape |= HAS.step;
  if (letter) shape |= HAS.letter;
  if (event) shape |= HAS.event;
  if (unlessErased) shape |= HAS.unlessErased | (unlessErased.tombstones ? HAS.tombstones : 0);
  return forgets ? shape | HAS.forgets : shape;
}

function signsIn(changes: readonly Change[]) {
  const consumers = new Set<string>();
  const [hashes, tombstones]: string[][] = [[], []];
  for (const { unlessErased } of changes) {
    for (const consumer of unlessErased?.lettersAt?.consumers ?? []) consumers.add(consumer);
    hashes.push(...(unlessErased?.lettersAt?.hashes ?? []));
    tombstones.push(...(unlessErased?.tombstones ?? []));
  }
  return {
    consumers: asText([...consumers]),
    hashes: byteArray(hashes),
    tombstones: byteArray(tombstones),
  };
}

/** Milliseconds from now, or the negative of a time since the epoch. Left out if it stays. */
function timeColumn(time: Time | undefined, before?: number): number | undefined {
  if (time === before) return undefined;
  return typeof time === 'number' ? -time : time?.afterMs;
}

function rowOf({ job, step, letter, event }: Change, n: number, withMessage: boolean): Columns {
  const { before, after } = job ?? {};
  const consumer = (event ?? after)?.consumer;
  const row: Columns = { n, key: bytea((before ?? after)?.key), consumer, was: before?.revision };
  if (after) addJob(row, after, before);
  if (after && (withMessage || !before)) addMessage(row, after);
  if (step) {
    row.step = step.name;
    row.calls = `{${step.openCalls}}`;
    row.started = timeColumn(step.startedAt);
    row.finished = timeColumn(step.finishedAt);
    row.step_result = step.result;
  }
  if (letter) Object.assign(row, letterColumns(letter));
  if (event) {
    const { delayMs, error, paths, step, resolvedAs } = event;
    row.event = event.event;
    row.event_key = job ? undefined : bytea(event.jobKey);
    row.event_letter = event.deadLetterId;
    row.attempt = event.attempt;
    row.bytes = event.bytes;
    row.event_version = event.version;
    row.message_id = event.messageId;
    row.event_reason = event.reason;
    row.actor = event.actor;
    const hasDetail = (delayMs ?? error ?? paths ?? step) !== undefined;
    row.detail = hasDetail
      ? JSON.stringify({ delayMs, error, paths, step, resolvedAs })
      : undefined;
  }
  return row;
}

function addJob(row: Columns, job: JobRecord<Time>, before: JobRecord | undefined): void {
  row.revision = job.revision;
  row.state = job.state;
  row.lease_token = job.token;
  row.attempts = job.attempts;
  row.deferrals = job.deferrals;
  row.takeovers = job.takeovers;
  row.opened_at = timeColumn(job.openedAt, before?.openedAt);
  row.updated_at = timeColumn(job.updatedAt, before?.updatedAt);
  row.due_at = timeColumn(job.dueAt, before?.dueAt);
  row.reason = job.reason;
  row.dead_letter_id = job.deadLetterId;
  row.result = job.result;
}

function addMessage(row: Columns, { message }: JobRecord<Time>): void {
  const { contentHashes, subjectHashes } = message;
  row.contract = message.contract;
  row.type = message.type;
  row.version = message.version;
  row.content_hash = bytea(contentHashes[0]);
  row.comparable_hash = bytea(contentHashes[1]);
  row.subject_hash = bytea(subjectHashes[0]);
  row.other_subjects = subjectHashes.length > 1 ? byteArray(subjectHashes.slice(1)) : undefined;
  row.identifiers = identifiersOf(message);
}

function identifiersOf({ identifiers }: Pick<LetterRecord, 'identifiers'>): string | undefined {
  const text = JSON.stringify(identifiers);
  return text === '{}' ? undefined : text;
}

function letterColumns({ before, after, content, correctedBody }: LetterChange): Columns {
  if (!after) return { letter: { id: before?.id }, letter_was: before?.revision };
  const { id, revision, consumer, reason, state, deliveries, version, bytes, type } = after;
  const { error, issues, hint, subjectHashes, isOwnerless } = after;
  const { path, errorName, errorCode, httpStatus } = causeOf(after);
  const others = subjectHashes.slice(isOwnerless ? 0 : 1);
  const letter = {
    ...{ id, revision, consumer, reason, state, deliveries, version, bytes, type, path },
    body_hash: bytea(after.hash),
    created_at: new Date(after.createdAt),
    job_key: bytea(after.jobKey),
    diagnosis: JSON.stringify({ error, issues, hint }),
    error_name: errorName,
    error_code: errorCode,
    http_status: httpStatus,
    is_uncertain: after.isUncertain,
    subject_hash: isOwnerless ? undefined : bytea(subjectHashes[0]),
    other_subjects: others.length > 0 ? byteArray(others) : undefined,
    identifiers: identifiersOf(after),
    message_id: after.messageId,
    resend: JSON.stringify(after.resend),
    body: asText(content?.body),
    corrected_body: asText(correctedBody ?? content?.correctedBody),
    error_message: content?.errorMessage,
    stack: content?.stack,
  };
  const seen = timeColumn(after.lastSeenAt);
  return { letter, letter_was: before?.revision, seen, has_content: content !== undefined };
}
