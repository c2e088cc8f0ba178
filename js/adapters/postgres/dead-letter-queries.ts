import type { ErrorSummary } from '../../consumer/audit.js';
import type { DeadLetterIssue } from '../../consumer/records.js';
import { wholeNumber } from '../../options.js';
import type { Identifiers } from '../../telemetry/audit.js';
import type { Query } from './database.js';
import {
  checkId,
  type DeadLetterFilter,
  filterParameters,
  MATCHES_FILTER,
} from './dead-letter-filter.js';
import { IS_UNCERTAIN } from './steps.js';

/** Only an `open` one waits for an operator. This list may gain members. */
const DEAD_LETTER_STATES = ['open', 'redriven', 'discarded', 'erased'] as const;
export type DeadLetterState = (typeof DEAD_LETTER_STATES)[number];

export interface DeadLetter {
  readonly id: string;
  readonly consumer: string;
  readonly reason: string;
  readonly state: DeadLetterState;
  readonly jobKey: string | undefined;
  readonly identifiers: Identifiers;
  readonly messageId: string | undefined;
  readonly version: number | undefined;
  /** The body's true size. Only its first 16 MiB are kept. */
  readonly bytes: number;
  /** How often these bytes were set aside for this reason. */
  readonly deliveries: number;
  readonly createdAt: Date;
  readonly lastSeenAt: Date;
  readonly error: ErrorSummary | undefined;
  readonly issues: readonly DeadLetterIssue[];
  readonly hint: string | undefined;
  /** Steps that must be resolved before a redrive. */
  readonly uncertainSteps: readonly string[];
  /** Only on request, and gone once discarded or erased. */
  readonly body?: Buffer;
  /** Comes with the body, since it may quote the payload. */
  readonly errorMessage?: string;
}

export interface DeadLetterGroup {
  readonly consumer: string;
  readonly reason: string;
  readonly path: string | undefined;
  readonly version: number | undefined;
  readonly count: number;
  readonly oldestAt: Date;
  readonly newestAt: Date;
}

export interface ListOptions extends DeadLetterFilter {
  /** Default `'open'`. */
  readonly state?: DeadLetterState | 'any' | undefined;
  /** The last id of the page before. */
  readonly after?: string | undefined;
  /** Default 100, at most 10,000. */
  readonly limit?: number | undefined;
}

/** Over `dead_letters letter`. A conflicting message has a job's key, but is not that job's letter. */
export const UNCERTAIN_STEPS = `array(
  select step.name from queue_contract.jobs job join queue_contract.steps step on step.job_key = job.key
  where job.key = letter.job_key and job.dead_letter_id = letter.id and ${IS_UNCERTAIN}
  order by step.started_at, step.name)`;

const COLUMNS = `
  letter.id::text, consumer, reason, state, encode(job_key, 'hex') as job_key, identifiers, message_id,
  version::float8, bytes::float8, deliveries::float8, created_at, last_seen_at, diagnosis,
  ${UNCERTAIN_STEPS} as uncertain_steps`;

interface LetterRow
  extends Pick<DeadLetter, 'id' | 'consumer' | 'reason' | 'state' | 'bytes' | 'deliveries'> {
  job_key: string | null;
  identifiers: string | null;
  message_id: string | null;
  version: number | null;
  created_at: Date;
  last_seen_at: Date;
  diagnosis: string;
  uncertain_steps: string[];
  body?: Uint8Array | null;
  error_message?: string | null;
}

const SUMMARY = `
  select consumer, reason, path, version::float8, count(*)::integer as count,
    min(created_at) as "oldestAt", max(created_at) as "newestAt"
  from queue_contract.dead_letters letter where state = 'open' and ${MATCHES_FILTER}
  group by 1, 2, 3, 4 order by count desc, 1, 2, 3, 4`;

export async function summary(
  query: Query,
  filter: DeadLetterFilter = {},
): Promise<DeadLetterGroup[]> {
  const groups = await query<DeadLetterGroup>(SUMMARY, filterParameters(filter));
  return groups.map((group) => ({
    ...group,
    path: group.path ?? undefined,
    version: group.version ?? undefined,
    oldestAt: new Date(group.oldestAt),
    newestAt: new Date(group.newestAt),
  }));
}

const LIST = `
  select ${COLUMNS} from queue_contract.dead_letters letter
  where $state::text in (state, 'any') and letter.id > $after::text::bigint and ${MATCHES_FILTER}
  order by letter.id limit $limit`;

export async function list(query: Query, options: ListOptions = {}): Promise<DeadLetter[]> {
  const { state = 'open', after = '0', limit = 100, ...filter } = options;
  if (state !== 'any' && !DEAD_LETTER_STATES.includes(state)) {
    throw new TypeError(`state must be one of ${DEAD_LETTER_STATES.join(', ')} or any.`);
  }
  const page = { state, after: checkId(after), limit: wholeNumber(limit, 'limit', 1, 10_000) };
  return (await query<LetterRow>(LIST, { ...filterParameters(filter), ...page })).map(toDeadLetter);
}

export async function show(
  query: Query,
  id: string,
  { body = false }: { readonly body?: boolean | undefined } = {},
): Promise<DeadLetter | undefined> {
  const [row] = await query<LetterRow>(
    `select ${COLUMNS} ${body ? ', body, error_message' : ''}
    from queue_contract.dead_letters letter where letter.id = $id::text::bigint`,
    { id: checkId(id) },
  );
  return row && toDeadLetter(row);
}

function toDeadLetter(row: LetterRow): DeadLetter {
  const { id, consumer, reason, state, bytes, deliveries } = row;
  const { error, issues = [], hint } = JSON.parse(row.diagnosis);
  return {
    id,
    consumer,
    reason,
    state,
    jobKey: row.job_key ?? undefined,
    identifiers: JSON.parse(row.identifiers ?? '{}'),
    messageId: row.message_id ?? undefined,
    version: row.version ?? undefined,
    bytes,
    deliveries,
    createdAt: new Date(row.created_at),
    lastSeenAt: new Date(row.last_seen_at),
    error,
    issues,
    hint,
    uncertainSteps: row.uncertain_steps,
    ...(row.body && { body: Buffer.from(row.body) }),
    ...(row.error_message && { errorMessage: row.error_message }),
  };
}
