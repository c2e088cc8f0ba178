// Reads and writes a dead-letter filter as the query parameters of a page's address.

import { type DeadLetterFilter, selectionOf } from '../store/dead-letter-filter.js';
import { compact } from '../store/stored.js';
import { pathText } from '../store/wording.js';
import { type Html, html, type Parameters, time } from './markup.js';
import { checked, PageRefusal } from './refusal.js';
import { digits } from './visit.js';

const HOUR_MS = 3_600_000;

export const SPANS = new Map([
  ['1h', { label: 'hour', ms: HOUR_MS }],
  ['24h', { label: '24 hours', ms: 24 * HOUR_MS }],
  ['7d', { label: '7 days', ms: 168 * HOUR_MS }],
]);

const LABELS = {
  id: 'id',
  consumer: 'consumer',
  router: 'router',
  type: 'type',
  reason: 'reason',
  path: 'field',
  version: 'version',
  errorName: 'error',
  errorCode: 'code',
  httpStatus: 'HTTP status',
  without: 'no',
  subject: 'subject',
  within: 'in the last',
  since: 'from',
  until: 'until',
};

type Name = keyof typeof LABELS;
export type FilterParameters = Partial<Record<Name, string | undefined>>;

/** The filter form sends these fields even when they are empty. An empty one then means "any". */
const FORM_FIELDS = ['consumer', 'reason', 'subject', 'within', 'since', 'until'];

/**
 * Picks the filter out of a query. `others` names the page's own parameters. Any other parameter is
 * refused: it may be a misspelled filter, and an action would then cover too many letters.
 */
export function filterParameters(
  query: Readonly<Parameters>,
  others: string[] = [],
): FilterParameters {
  const known = ['page', ...others, ...Object.keys(LABELS)];
  const unknown = Object.keys(query).find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new PageRefusal(
      400,
      `There is no filter "${unknown}". The filters are ${Object.keys(LABELS).join(', ')}.`,
    );
  }
  const isGiven = ([name, value]: [string, string | undefined]) =>
    Object.hasOwn(LABELS, name) && !(value === '' && FORM_FIELDS.includes(name));
  return Object.fromEntries(Object.entries(query).filter(isGiven));
}

/** Parses a time. The form sends no zone, and such a time is in UTC, like every time on the pages. */
export function timeIn(text: string | undefined): Date | undefined {
  if (text === undefined) return undefined;
  const [, day, time = 'T00:00', zone = 'Z'] =
    /^(\d{4}-\d\d-\d\d)(T\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?(Z|[+-]\d\d:\d\d)?$/.exec(text) ?? [];
  const date = new Date(`${day}${time}${zone}`);
  // `Date` would accept the 30th of February as a day in March, so the day is compared too.
  if (!Number.isNaN(Number(date)) && new Date(day).toISOString().startsWith(day)) return date;
  throw new PageRefusal(400, 'A time is written as 2030-01-31T22:00, in UTC.');
}

export function filterOf(parameters: FilterParameters): DeadLetterFilter {
  const { id, version, httpStatus, without, within, since, until, ...words } = parameters;
  if (within !== undefined && since !== undefined) {
    throw new PageRefusal(400, 'Choose either a span of time, or a time to start from.');
  }
  const filter = compact<DeadLetterFilter>({
    ...words,
    ids: id === undefined ? undefined : [id],
    version: version === undefined ? undefined : Number(version),
    httpStatus: httpStatus === undefined ? undefined : Number(digits(httpStatus, 'A status')),
    without: without?.split(',') as DeadLetterFilter['without'],
    since: within === undefined ? timeIn(since) : new Date(Date.now() - spanOf(within).ms),
    until: timeIn(until),
  });
  checked(() => selectionOf(filter));
  return filter;
}

export function spanOf(name: string) {
  const span = SPANS.get(name);
  if (span) return span;
  throw new PageRefusal(400, `A span of time is one of ${[...SPANS.keys()].join(', ')}.`);
}

/** Narrows `parameters` to one group of a summary. */
export function narrowedTo(group: DeadLetterFilter, parameters: FilterParameters = {}) {
  const { consumer, router, type, reason, path, errorName, errorCode } = group;
  return {
    ...parameters,
    ...{ consumer, router, type, reason, path, errorName, errorCode },
    version: group.version?.toString(),
    httpStatus: group.httpStatus?.toString(),
    without: group.without?.join() || undefined,
  };
}

/** Each of the filter's parameters in words, paired with the parameter's name. */
export function describeFilter(parameters: FilterParameters): [Name, Html][] {
  return (Object.entries(parameters) as [Name, string][]).map(([name, value]) => {
    const label = html`<span class="quiet">${LABELS[name]}</span>`;
    if (name === 'within') return [name, html`${label} ${spanOf(value).label}`];
    if (name === 'since' || name === 'until')
      return [name, html`${label} ${time(timeIn(value) as Date)}`];
    if (name !== 'without') {
      return [name, html`${label} <bdi>${name === 'path' ? pathText(value) : value}</bdi>`];
    }
    const lacking = value.split(',').map((member) => LABELS[member as Name]);
    return [name, html`${label} ${lacking.join(', ')}`];
  });
}
