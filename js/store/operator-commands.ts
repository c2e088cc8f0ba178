// The commands that an operator's calls send to the rules.
import type { Resend } from './commands.js';
import type { StoredResult } from './results.js';
import type { JobRecord } from './stored.js';

interface AboutLetter {
  readonly id: string;
  /** The letter's job key, if the caller knows it. The job is then read in the same round trip. */
  readonly jobKey?: string | undefined;
}

interface Audited extends AboutLetter {
  readonly actor: string | undefined;
}

export interface ResolveCommand extends Audited {
  readonly type: 'resolve';
  readonly step: string;
  readonly as: 'sent' | 'not-sent';
  readonly result: StoredResult;
  /** If given, nothing is resolved unless the letter is open and has not failed since this time. */
  readonly asOf?: number | undefined;
}

/** Adds a corrected body to a dead letter, and keeps the original. */
export interface CorrectCommand extends Audited {
  readonly type: 'correct';
  /** The original's content hash, if it began the job under `key` and that is unfinished. */
  readonly begunWith?: string | undefined;
  readonly body: Buffer;
  /**
   * `key` and `resend` replace the letter's own, since its key may have been the invalid field.
   * They stay even if the original is refused again, or the next redrive would run as another job.
   */
  readonly key: string;
  readonly resend: Resend;
  /** The corrected body's subjects, which are added to the letter's own. */
  readonly subjectHashes: readonly string[];
  /** The tombstones that erasing those subjects would leave. If one exists, nothing is changed. */
  readonly tombstones: readonly string[];
  /** The version and the two hashes replace those of the letter's job, if it has one. */
  readonly version: number | undefined;
  readonly contentHash: string;
  readonly comparableHash: string;
}

export type LetterCommand =
  | ResolveCommand
  | CorrectCommand
  | (Audited & { readonly type: 'discard' | 'eraseLetter' })
  | (AboutLetter & { readonly type: 'reopen' })
  /** Undoes `reopen` for a message that could not be sent. */
  | (AboutLetter & { readonly type: 'closeAgain'; readonly was: JobRecord })
  | (Audited & { readonly type: 'markRedriven'; readonly deliveries: number })
  | (AboutLetter & { readonly type: 'pruneLetter'; readonly revision: number });

export interface EraseJobCommand {
  readonly type: 'eraseJob';
  readonly key: string;
  readonly consumer: string;
  readonly actor: string | undefined;
  /**
   * Whether erasing one of the job's dead letters has already added an `erased` event to its trail.
   */
  readonly hasLetter: boolean;
}
