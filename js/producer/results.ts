import { shareAcrossCopies } from '../brand.js';
import type { InvalidMessageError } from '../index.js';
import type { TransportError } from '../transport/transport.js';

export type PublishResult =
  | { readonly ok: true; readonly messageId: string | undefined }
  | { readonly ok: false; readonly error: InvalidMessageError | TransportError };

/** Some of `publishAll`'s commands were not published. Its `cause` is the first one's error. */
export class PublishAllError extends Error {
  override readonly name = 'PublishAllError';
  /** One for each command, in their order. Those that are `ok` have been published. */
  declare readonly results: readonly PublishResult[];

  constructor(results: readonly PublishResult[]) {
    const errors = results.flatMap((result) => (result.ok ? [] : result.error));
    const first = results.findIndex(({ ok }) => !ok);
    const text = `${errors.length} of ${results.length} commands were not published.`;
    super(`${text} The first is at index ${first}: ${errors[0].code}.`, { cause: errors[0] });
    // Not enumerable, or a logger would print a line for every command.
    Object.defineProperty(this, 'results', { value: results });
  }
}
shareAcrossCopies(PublishAllError, 'PublishAllError');
