// Stream processors and integration frameworks copy a message's headers to each message that they
// make from it. Our ids would make all of those one job, so the ids are bound to their body.
import { sha256 } from '../sha256.js';
import { withoutCarried } from './transport.js';

export const BODY_MARK_HEADER = 'queue-contract-body';

/** Stands in for a mark where only its length matters. */
export const ANY_MARK = '0'.repeat(16);

export const markOf = (bodyHash: string): string => bodyHash.slice(0, ANY_MARK.length);

/** Returns the headers, without this package's if those were written for another body. */
export function headersFor<Value>(body: Buffer, headers: Record<string, Value>) {
  const mark = headers[BODY_MARK_HEADER];
  return mark === undefined || mark === markOf(sha256(body)) ? headers : withoutCarried(headers);
}
