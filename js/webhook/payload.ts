// A webhook's JSON is its sender's, and many senders write 64-bit ids as numbers.
import { anyJson, anyPayload } from '../boundary/contract/built-in.js';
import { type Contract, tryDecodeForConsume } from '../index.js';
import { WebhookRefusal } from './refusal.js';

function parse(body: Uint8Array, contract: Contract): unknown {
  const parsed = tryDecodeForConsume(body, contract);
  if (parsed.ok) return parsed.value;
  throw new WebhookRefusal(400, parsed.error.code, parsed.error.message, parsed.error);
}

/** Strict JSON, as a message is. */
export const parseCommand = (body: Uint8Array): unknown => parse(body, anyJson);

/** The same, but an integer that a number cannot hold becomes a bigint, and so is never rounded. */
export const parsePayload = (body: Uint8Array): unknown => parse(body, anyPayload);
