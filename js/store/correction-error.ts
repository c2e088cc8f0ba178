import { shareAcrossCopies } from '../brand.js';

/** Why a correction was refused. Later releases may add values. */
type CorrectionCode =
  | 'NOT_OPEN'
  | 'UNCERTAIN_STEP'
  | 'WRONG_CONSUMER'
  | 'UNKNOWN_TYPE'
  | 'KEY_CHANGED'
  | 'KEY_TAKEN'
  | 'SUBJECT_CHANGED'
  | 'ERASED'
  | 'REFUSED_BY_BROKER';

/** Why a corrected body was not sent. Its message holds no value from the payload. */
export class CorrectionError extends Error {
  readonly code: CorrectionCode;

  constructor(code: CorrectionCode, message: string) {
    super(message);
    this.code = code;
  }
}
shareAcrossCopies(CorrectionError, 'CorrectionError');

export function jobIsBusy(id: string): CorrectionError {
  return new CorrectionError(
    'KEY_TAKEN',
    `The job of dead letter ${id} is being worked on. Look at it again later.`,
  );
}
