// What a page is given about one request from an authorized operator.
import type { Store } from '../store/store.js';
import type { Tasks } from './actions/tasks.js';
import type { ConsoleConsumer, Operator } from './options.js';
import { PageRefusal } from './refusal.js';

export interface Visit {
  readonly store: Store;
  readonly consumers: ReadonlyMap<string, ConsoleConsumer>;
  readonly tasks: Tasks;
  readonly operator: Operator;
  readonly query: Readonly<Record<string, string | undefined>>;
  /** Empty unless the request is a POST. */
  readonly form: URLSearchParams;
}

const RIGHTS = { read: 'open this console', readBodies: 'read bodies', act: 'change anything' };
export type Right = keyof typeof RIGHTS;

export function demand(operator: Operator, ...rights: Right[]): void {
  const lacking = rights.find((right) => !operator[right]);
  if (lacking) throw new PageRefusal(403, `${operator.name} may not ${RIGHTS[lacking]}.`);
}

/** Checks that an id, a count or an offset from an address or a form is a whole number. */
export function digits(text: string | null | undefined, what: string): string {
  if (/^\d{1,15}$/.test(text ?? '')) return text as string;
  throw new PageRefusal(400, `${what} must be a whole number.`);
}

/** No list is longer, and the store takes no offset that is much larger. */
const LARGEST_OFFSET = 1e9;

export function offsetIn({ offset = '0' }: Visit['query']): number {
  const number = Number(digits(offset, 'An offset'));
  if (number <= LARGEST_OFFSET) return number;
  throw new PageRefusal(400, 'The offset is too large.');
}
