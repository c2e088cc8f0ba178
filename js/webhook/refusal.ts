import { InvalidMessageError } from '../index.js';

export type RefusalStatus = 400 | 401 | 413 | 415 | 422;

const TITLES: Readonly<Record<RefusalStatus, string>> = {
  400: 'Bad Request',
  401: 'Unauthorized',
  413: 'Content Too Large',
  415: 'Unsupported Media Type',
  422: 'Unprocessable Content',
};

/** Why a request is turned away. The message is sent to whoever made the request. */
export class WebhookRefusal extends Error {
  readonly status: RefusalStatus;
  readonly code: string;

  constructor(status: RefusalStatus, code: string, message: string, cause?: unknown) {
    super(message, { cause });
    this.status = status;
    this.code = code;
  }

  /**
   * Formats an RFC 9457 problem. With the type `about:blank`, the title must be the status's
   * phrase.
   */
  toProblem(requestId: string): string {
    const { status, code, message, cause } = this;
    const invalid = cause instanceof InvalidMessageError && cause.code === code ? cause : undefined;
    return JSON.stringify({
      type: 'about:blank',
      title: TITLES[status],
      status,
      detail: message,
      code,
      requestId,
      issues: invalid?.issues,
      hint: invalid?.hint,
    });
  }
}
