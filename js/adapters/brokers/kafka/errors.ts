// Reads the errors of both clients. Kafka's own codes are positive, and librdkafka's are negative.
import { TransportError } from '../../../transport/transport.js';

const UNKNOWN_TOPIC: readonly unknown[] = [3, -188];
export const UNKNOWN_PARTITION = -190;
const LOGIN_REFUSED = 58;
/** The user may not use the topic, the group or the cluster, or could not log in. */
const NOT_ALLOWED: readonly unknown[] = [29, 30, 31, LOGIN_REFUSED];
const TOO_LARGE: readonly unknown[] = [10, 18];
/** Besides those: an invalid topic, an invalid record, and settings that librdkafka refuses. */
const REFUSED = [...UNKNOWN_TOPIC, ...NOT_ALLOWED, 17, 87, -172];

/** The first numeric Kafka error code in an error or in its chain of causes. */
export function errorCodeOf(error: unknown): number | undefined {
  const { code, name, cause } = Object(error);
  if (name === 'KafkaJSSASLAuthenticationError') return LOGIN_REFUSED;
  return typeof code === 'number' ? code : cause && errorCodeOf(cause);
}

/** Adds what the client has logged to an error, unless that holds an answer of the broker's. */
export function withComplaint(error: unknown, complaint: string | undefined): unknown {
  if (complaint === undefined || (errorCodeOf(error) ?? 0) > 0) return error;
  const explained = new Error(`${Object(error).message} (${complaint})`, { cause: error });
  const isRefused = /SASL authentication error|authorization failed/i.test(complaint);
  return isRefused ? Object.assign(explained, { code: LOGIN_REFUSED }) : explained;
}

/** Whether a client has reported this fault, and it may be gone in a moment. */
export const mayPass = (error: unknown) =>
  /^KafkaJS/.test(Object(error).name) && !NOT_ALLOWED.includes(errorCodeOf(error));

export const isTooLarge = (error: unknown) => TOO_LARGE.includes(errorCodeOf(error));

/** Tells why a record was not written. */
export function explain(cause: unknown, topic: string): TransportError {
  if (cause instanceof TransportError) return cause;
  if (isTooLarge(cause)) {
    const text = `"${topic}" takes fewer bytes than this. Pass its max.message.bytes as maxBytes.`;
    return new TransportError('TOO_LARGE_FOR_BROKER', text, { cause });
  }
  const text = `Kafka has not confirmed a record for "${topic}": ${Object(cause).message}`;
  const isRefused = REFUSED.includes(errorCodeOf(cause));
  return new TransportError(isRefused ? 'BROKER_REJECTED' : 'BROKER_UNAVAILABLE', text, { cause });
}

/** Tells why a worker could not join its group, or had to leave it. */
export function explainToWorker(cause: unknown, topic: string): unknown {
  const code = errorCodeOf(cause);
  if (UNKNOWN_TOPIC.includes(code)) return new Error(`Kafka has no topic "${topic}".`, { cause });
  if (code !== undefined || !/group coordinator/.test(Object(cause).message)) return cause;
  // kafkajs drops the broker's reason.
  const reasons = 'Either it is down, or the user is not authorized to read the group.';
  return new Error(`Kafka has named no coordinator for the group. ${reasons}`, { cause });
}
