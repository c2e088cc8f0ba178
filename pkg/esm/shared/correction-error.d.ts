/** Why a correction was refused. Later releases may add values. */
type CorrectionCode = 'NOT_OPEN' | 'UNCERTAIN_STEP' | 'WRONG_CONSUMER' | 'UNKNOWN_TYPE' | 'KEY_CHANGED' | 'KEY_TAKEN' | 'SUBJECT_CHANGED' | 'ERASED' | 'REFUSED_BY_BROKER';
/** Why a corrected body was not sent. Its message holds no value from the payload. */
declare class CorrectionError extends Error {
    readonly code: CorrectionCode;
    constructor(code: CorrectionCode, message: string);
}

export { CorrectionError };
