import { shareAcrossCopies } from '../brand.js';
import type { InvalidMessageError } from '../index.js';
import { TransportError } from '../transport/transport.js';

export interface Published {
  /** The broker's id for the message, if it gives one. */
  readonly messageId: string | undefined;
  /** Ours for this publish. `publish(command, { id })` sends the same job again. */
  readonly id: string;
}

export type PublishResult =
  | ({ readonly ok: true } & Published)
  | {
      readonly ok: false;
      readonly error: InvalidMessageError | TransportError;
      readonly id: string;
    };

/** An error that has met another publish too is copied, so that each has its own id. */
export function withId(error: InvalidMessageError | TransportError, id: string) {
  if (!(error instanceof TransportError)) return error;
  const isTaken = error.id !== undefined || !Object.isExtensible(error);
  return Object.assign(isTaken ? new TransportError(error.code, error.message, error) : error, {
    id,
  });
}

export function unlessAnyFailed(results: PublishResult[]) {
  if (results.every((result) => result.ok)) return results;
  throw new PublishAllError(results);
}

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
