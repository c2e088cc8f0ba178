// What the errors of AWS's clients mean. SQS and S3 share them.
import { TransportError } from './transport.js';

export interface AwsError extends Error {
  readonly $metadata?: { readonly httpStatusCode?: number | undefined } | undefined;
}

/** The members in which S3 gives back a request's signed headers, or its expired token. */
const QUOTES_TOKEN = /^(Token-\d+|CanonicalRequest(Bytes)?)$/;
const TOKEN_HEADER = /(x-amz-security-token:)\S+/gi;

/** Rethrows an error without the session token that AWS quotes when it refuses a signature. */
export function throwWithoutToken(error: AwsError): never {
  for (const name of Object.getOwnPropertyNames(Object(error))) {
    const text: unknown = Reflect.get(error, name);
    if (QUOTES_TOKEN.test(name)) Reflect.deleteProperty(error, name);
    else if (typeof text === 'string') Reflect.set(error, name, text.replace(TOKEN_HEADER, '$1…'));
  }
  throw error;
}

/** STS's refusal of a role has the same name and status as a service's refusal of a call. */
export function lacksCredentials({ name, message }: AwsError): boolean {
  return (
    name === 'CredentialsProviderError' ||
    /^(Resolved credential|Credential is)|to perform:? sts:/.test(message)
  );
}

/** Returns undefined unless the client lacks its credentials or its region. */
export function unconfiguredClient(error: AwsError, service: string): TransportError | undefined {
  const lack = lacksCredentials(error) ? 'AWS credentials' : 'region';
  if (lack === 'region' && error.message !== 'Region is missing') return undefined;
  const problem = `The ${service} client has no ${lack}.`;
  return new TransportError('BROKER_REJECTED', problem, { cause: error, blamesMessage: false });
}

/** These have the status of a refusal, but the same request may succeed when it is sent again. */
const PASSES = /^(RequestTimeout|IncompleteBody|OperationAborted|TemporaryRedirect)/;

/** `isSendersFault` stands in for a status, which one entry of a batch does not have. */
export function codeOfRefusal(name: string, status: number | undefined, isSendersFault = false) {
  // AWS throttles with a 400 or a 403.
  if (status === 429 || /Throttl/.test(name)) return 'BROKER_RATE_LIMITED';
  if (status === 408 || PASSES.test(name)) return 'BROKER_UNAVAILABLE';
  const isFinal = status === undefined ? isSendersFault : status >= 300 && status < 500;
  return isFinal ? 'BROKER_REJECTED' : 'BROKER_UNAVAILABLE';
}
