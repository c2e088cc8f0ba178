// Why a request gets no page, and the page that says so.
import { is, StoreError } from '../errors.js';
import { emitWarning } from '../warnings.js';
import { notice } from './components.js';
import type { ConsolePage } from './layout.js';
import { html } from './markup.js';

const TITLES = {
  400: 'That cannot be done',
  401: 'Not signed in',
  403: 'Not allowed',
  404: 'Not found',
  413: 'Too large',
  500: 'The console failed',
  503: 'The store is not available',
};

/** An error that is shown as a page. Its message is written for the person at the browser. */
export class PageRefusal extends Error {
  constructor(
    readonly status: keyof typeof TITLES,
    message: string,
  ) {
    super(message);
  }
}

/**
 * Runs a check of the operator's input. A TypeError is then the operator's mistake, and becomes a
 * 400 page.
 */
export function checked<T>(check: () => T): T {
  try {
    return check();
  } catch (error) {
    throw is(error, TypeError) ? new PageRefusal(400, error.message) : error;
  }
}

export function refusalPage(thrown: unknown): ConsolePage {
  const { status, message } = refusalOf(thrown);
  const advice =
    status === 503 &&
    html`<p>Workers acknowledge nothing until the store has recorded it, so no job is lost meanwhile. Reload to try again.</p>`;
  return { title: TITLES[status], status, content: [notice('bad', message), advice] };
}

function refusalOf(thrown: unknown): PageRefusal {
  if (is(thrown, PageRefusal)) return thrown;
  if (is(thrown, StoreError)) return new PageRefusal(503, thrown.message);
  // The error is logged rather than shown. It may come from `authorize`, before the visitor is
  // known to have any rights.
  emitWarning('CONSOLE_FAILED', `The console failed: ${Object(thrown).stack ?? thrown}`);
  return new PageRefusal(500, "The server's log has the error, as the warning CONSOLE_FAILED.");
}
