import type { Envelope } from '../../boundary/envelope.js';
import type { DeadLetterFilter } from '../../entries/postgres.js';
import { compact } from '../../store/stored.js';
import { userName } from '../../user-name.js';
import { UsageError, type Values } from '../command.js';

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION = /^(\d+)([smhd])$/;
const ISO_TIME = /^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?(Z|[+-]\d\d:\d\d))?$/;

/** A bare number is refused: 30 days, read as 30 seconds, would prune everything. */
export function durationMs(text: string, flag: string): number {
  const [, amount, unit] = DURATION.exec(text) ?? [];
  if (unit) return Number(amount) * UNIT_MS[unit];
  throw new UsageError(`${flag} takes a duration, such as 90s, 15m, 12h or 30d`);
}

export function integer(text: string, flag: string): number {
  if (/^\d{1,15}$/.test(text)) return Number(text);
  throw new UsageError(`${flag} takes a whole number`);
}

/** A time of day needs its zone, since the operator's and the server's may differ. */
export function moment(text: string, flag: string): Date {
  if (DURATION.test(text)) return new Date(Date.now() - durationMs(text, flag));
  const day = text.slice(0, 10);
  // Date would read 30 February as 2 March.
  const isReal = new Date(day).toJSON()?.startsWith(day) && !Number.isNaN(Date.parse(text));
  if (ISO_TIME.test(text) && isReal) return new Date(text);
  throw new UsageError(
    `${flag} takes a time, such as 2026-03-01, 2026-03-01T09:30Z or 2h (ago). A time of day needs its zone`,
  );
}

export function json(text: string, flag: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    throw new UsageError(`${flag} takes JSON, in which text stands in double quotes`);
  }
}

export const FILTER_OPTIONS = {
  consumer: { type: 'string', placeholder: 'NAME', help: "Only this consumer's, or this router's" },
  reason: { type: 'string', placeholder: 'CODE', help: 'Only those with this reason' },
  path: { type: 'string', placeholder: 'POINTER', help: 'Only those whose first fault is here' },
  'schema-version': { type: 'string', placeholder: 'N', help: 'Only those of this version' },
  type: { type: 'string', placeholder: 'TYPE', help: 'Only jobs of this type' },
  error: { type: 'string', placeholder: 'CLASS', help: 'Only errors of this class' },
  'error-code': { type: 'string', placeholder: 'CODE', help: 'Only errors with this code' },
  'http-status': { type: 'string', placeholder: 'N', help: 'Only errors with this HTTP status' },
  without: {
    type: 'string',
    multiple: true,
    placeholder: 'FLAG,...',
    help: 'Only those that lack these, such as error-code,http-status',
  },
  uncertain: { type: 'boolean', help: 'Only those with a step to resolve' },
  subject: { type: 'string', placeholder: 'ID', help: "Only this subject's" },
  since: { type: 'string', placeholder: 'TIME', help: 'From then: 2026-03-01T09:30Z, or 2h (ago)' },
  until: { type: 'string', placeholder: 'TIME', help: 'Before then' },
} as const;

const FLAGS_OF_OPTIONAL_MEMBERS = new Map([
  ['path', 'path'],
  ['schema-version', 'version'],
  ['type', 'type'],
  ['error', 'errorName'],
  ['error-code', 'errorCode'],
  ['http-status', 'httpStatus'],
  ['router', 'router'],
] as const);

function memberOf(flag: string) {
  const member = FLAGS_OF_OPTIONAL_MEMBERS.get(flag.trim() as never);
  if (member) return member;
  throw new UsageError(`--without takes ${[...FLAGS_OF_OPTIONAL_MEMBERS.keys()].join(', ')}`);
}

export function filterOf(options: Values<typeof FILTER_OPTIONS>, ids: string[] = []) {
  const { consumer, reason, path, subject, since, until, 'schema-version': version } = options;
  const { type, error: errorName, 'error-code': errorCode, 'http-status': status } = options;
  return compact<DeadLetterFilter>({
    ids: ids.length > 0 ? ids : undefined,
    consumer,
    reason,
    path,
    type,
    errorName,
    errorCode,
    httpStatus: status === undefined ? undefined : integer(status, '--http-status'),
    without: options.without?.flatMap((list) => list.split(',')).map(memberOf),
    uncertain: options.uncertain,
    subject,
    version: version === undefined ? undefined : integer(version, '--schema-version'),
    since: since === undefined ? undefined : moment(since, '--since'),
    until: until === undefined ? undefined : moment(until, '--until'),
  });
}

export const ACTION_OPTIONS = {
  'dry-run': { type: 'boolean', help: 'Say what would happen, and change nothing' },
  actor: {
    type: 'string',
    placeholder: 'NAME',
    help: 'Who does this, for the history (default: your user name)',
  },
} as const;

export function actionOf({
  actor = userName(),
  'dry-run': dryRun = false,
}: Values<typeof ACTION_OPTIONS>) {
  return { actor, dryRun };
}

export const SELECTION_OPTIONS = {
  ...FILTER_OPTIONS,
  all: { type: 'boolean', help: 'Every open dead letter' },
  ...ACTION_OPTIONS,
} as const;

/** For commands that change dead letters: a forgotten filter must not mean all of them. */
export function selectionOf(
  options: Values<typeof SELECTION_OPTIONS>,
  ids: string[],
): DeadLetterFilter {
  const filter = filterOf(options, ids);
  if (Object.values(filter).some((value) => value !== undefined)) return filter;
  // `--all` means since 1970. "Until now" could miss some, as the database's clock may be ahead.
  if (options.all) return { since: new Date(0) };
  throw new UsageError('Choose dead letters by id, by a filter such as --reason, or with --all');
}

export function envelopeOf(text: string | undefined): Envelope | undefined {
  return (/^\s*[[{]/.test(text ?? '') ? json(text as string, '--envelope') : text) as Envelope;
}
