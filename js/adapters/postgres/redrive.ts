import { randomUUID } from 'node:crypto';
import { MAX_KEPT_BYTES } from '../../consumer/records.js';
import { refuseUnknown } from '../../options.js';
import { type OutgoingMessage, type Transport, TransportError } from '../../transport/transport.js';
import { insertOperatorAudit } from './audit-rows.js';
import type { Query } from './database.js';
import { type DeadLetterFilter, filterParameters, MATCHES_FILTER } from './dead-letter-filter.js';
import { type DeadLetter, list, UNCERTAIN_STEPS } from './dead-letter-queries.js';
import { JsonLinesFile } from './json-lines.js';

export interface RedriveOptions {
  /** A transport, or a JSON Lines file to append to. A dry run needs neither. */
  readonly to?: Transport | { readonly jsonLines: string } | undefined;
  /** Reports what would be sent, and changes nothing. */
  readonly dryRun?: boolean | undefined;
}

/** This list may gain members. */
export type SkipReason =
  'UNCERTAIN_STEP' | 'BODY_TRUNCATED' | 'REFUSED_BY_BROKER' | 'NO_LONGER_OPEN';

export interface RedriveReport {
  readonly redriven: string[];
  /** These were not sent, and stay as they were. */
  readonly skipped: {
    readonly id: string;
    readonly reason: SkipReason;
    readonly detail?: string;
  }[];
}

type Send = (letter: DeadLetter, message: OutgoingMessage) => Promise<unknown>;

const EXTENT = `
  select consumer, max(id)::text as last from queue_contract.dead_letters letter
  where state = 'open' and ${MATCHES_FILTER} group by consumer order by max(id) desc`;

/** The job starts afresh but for its steps. Its old token goes, and with it any late write. */
const REOPEN = `
  with ready as (
    select id, job_key, deliveries, body from queue_contract.dead_letters letter
    where id = $id::text::bigint and state = 'open' and cardinality(${UNCERTAIN_STEPS}) = 0
  ), reopened as (
    update queue_contract.jobs set
      state = 'waiting', token = null, attempts = 0, reason = null,
      opened_at = now(), due_at = now(), updated_at = now()
    from ready where key = job_key and dead_letter_id = ready.id and state in ('dead-lettered', 'waiting')
  )
  select deliveries::text, body from ready`;

/** A consumer may have set the message aside again already. Then the letter must stay open. */
const MARK = `
  with marked as (
    update queue_contract.dead_letters set state = 'redriven'
    where id = $id::text::bigint and state = 'open' and deliveries = $deliveries::text::bigint
  ) ${insertOperatorAudit('redriven', 'queue_contract.dead_letters where id = $id::text::bigint')}`;

export async function redrive(
  query: Query,
  filter: DeadLetterFilter,
  { to, dryRun = false, ...rest }: RedriveOptions = {},
): Promise<RedriveReport> {
  refuseUnknown(rest, 'redrive');
  const extent = await query<{ consumer: string; last: string }>(EXTENT, filterParameters(filter));
  // Letters that this very redrive causes must not feed it.
  const last = BigInt(extent[0]?.last ?? 0);
  const isTransport = typeof to === 'object' && to !== null && 'send' in to;
  if (isTransport && extent.length > 1) {
    const names = extent
      .map((row) => row.consumer)
      .sort()
      .join(', ');
    throw new Error(
      `A transport leads to one queue, so name one consumer in the filter: ${names}.`,
    );
  }
  if (dryRun) return redriveEach(query, filter, last);
  if (isTransport) return redriveEach(query, filter, last, (_, message) => to.send(message));
  if (typeof to?.jsonLines !== 'string') {
    throw new TypeError('to must be a transport, or { jsonLines: path }.');
  }
  const file = await JsonLinesFile.open(to.jsonLines);
  try {
    return await redriveEach(query, filter, last, (letter, message) =>
      file.append(letter, message),
    );
  } finally {
    await file.close();
  }
}

async function redriveEach(query: Query, filter: DeadLetterFilter, last: bigint, send?: Send) {
  const report: RedriveReport = { redriven: [], skipped: [] };
  for (let after = '0'; ; ) {
    const page = (await list(query, { ...filter, after })).filter(({ id }) => BigInt(id) <= last);
    if (page.length === 0) return report;
    for (const letter of page) {
      const { id } = letter;
      const obstacle =
        obstacleTo(letter) ?? (send && (await redriveOne(query, letter, send, report)));
      if (obstacle) report.skipped.push({ id, ...obstacle });
      else report.redriven.push(id);
      after = id;
    }
  }
}

type Obstacle = Omit<RedriveReport['skipped'][number], 'id'>;

function obstacleTo({ uncertainSteps, bytes }: DeadLetter): Obstacle | undefined {
  if (uncertainSteps.length > 0)
    return { reason: 'UNCERTAIN_STEP', detail: uncertainSteps.join(', ') };
  return bytes > MAX_KEPT_BYTES ? { reason: 'BODY_TRUNCATED' } : undefined;
}

/** In this order, a crash at any point leaves the letter open, and a second send is a duplicate. */
async function redriveOne(
  query: Query,
  letter: DeadLetter,
  send: Send,
  { redriven }: RedriveReport,
): Promise<Obstacle | undefined> {
  const { id } = letter;
  const [ready] = await query<{ deliveries: string; body: Uint8Array }>(REOPEN, { id });
  if (!ready) return { reason: 'NO_LONGER_OPEN' };
  try {
    // A broker that remembers the first message's id would drop this one without a word.
    await send(letter, { body: Buffer.from(ready.body), deduplicationId: randomUUID() });
  } catch (cause) {
    if (cause instanceof TransportError && !cause.retryable) {
      return { reason: 'REFUSED_BY_BROKER', detail: cause.message };
    }
    const progress = `Dead letter ${id} could not be sent, and stays open; ${redriven.length} were sent before it.`;
    throw new Error(`${progress} ${Object(cause).message ?? cause}`, { cause });
  }
  await query(MARK, { id, deliveries: ready.deliveries });
  return undefined;
}
