import { shareAcrossCopies } from '../brand.js';
import type { InvalidMessageError } from '../index.js';
import { TransportError } from '../transport/transport.js';

/** The result of a successful publish. */
export interface Published {
  /** The broker's id for the message, if it gives one. */
  readonly messageId: string | undefined;
  /** The producer's id for this publish. `publish(command, { id })` sends the same job again. */
  readonly id: string;
}

/** What became of one command of `publishAll` or `publishAllSettled`. */
export type PublishResult =
  | ({ readonly ok: true } & Published)
  | {
      readonly ok: false;
      readonly error: InvalidMessageError | TransportError;
      readonly id: string;
    };

/** Sets `id` on a TransportError. If another publish shares the error, it is copied first. */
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

/**
 * Some of `publishAll`'s commands were not published. Its `cause` is the first failure's error, or
 * what the source of the commands threw.
 */
export class PublishAllError extends Error {
  override readonly name = 'PublishAllError';
  /** A result for each command, in order. The commands whose result is `ok` have been published. */
  declare readonly results: readonly PublishResult[];

  constructor(results: readonly PublishResult[], interruption?: { cause: unknown }) {
    const errors = results.flatMap((result) => (result.ok ? [] : result.error));
    const first = results.findIndex(({ ok }) => !ok);
    const text = `${errors.length} of ${results.length} commands were not published.`;
    const end = interruption ? ' Then their source failed, and the rest were not read.' : '';
    super(
      `${text} The first is at index ${first}: ${errors[0].code}.${end}`,
      interruption ?? { cause: errors[0] },
    );
    // Not enumerable, or a logger would print a line for every command.
    Object.defineProperty(this, 'results', { value: results });
  }
}
shareAcrossCopies(PublishAllError, 'PublishAllError');
