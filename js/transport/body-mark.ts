// Stream processors and integration frameworks copy a message's headers to each message that they
// make from it. Our ids would make all of those one job, so the ids are bound to their body.
import { createHash } from 'node:crypto';
import { withoutCarried } from './transport.js';

export const BODY_MARK_HEADER = 'queue-contract-body';

export const markOf = (body: Buffer): string =>
  createHash('sha256').update(body).digest('hex').slice(0, 16);

/** Returns the headers, without this package's if those were written for another body. */
export function headersFor<Value>(body: Buffer, headers: Record<string, Value>) {
  const mark = headers[BODY_MARK_HEADER];
  return mark === undefined || mark === markOf(body) ? headers : withoutCarried(headers);
}
