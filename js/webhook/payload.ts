// Parses a webhook's JSON. The sender chooses its form, and many senders write 64-bit ids as
// numbers.
import { anyJson, anyPayload } from '../boundary/contract/built-in.js';
import { bindingOf } from '../boundary/contract/contract.js';
import { type Contract, tryDecodeForConsume } from '../index.js';
import { WebhookRefusal } from './refusal.js';

function parse(body: Uint8Array, contract: Contract): unknown {
  const parsed = tryDecodeForConsume(body, contract);
  if (parsed.ok) return parsed.value;
  throw new WebhookRefusal(400, parsed.error.code, parsed.error.message, parsed.error);
}

/** Parses the body as strictly as a message of `contract`. */
export function parseCommand(body: Uint8Array, contract: Contract): unknown {
  return parse(body, bindingOf(contract).settings.bigIntegers ? anyPayload : anyJson);
}

/** Like `parseCommand`, but an integer that a number cannot hold always becomes a bigint. */
export const parsePayload = (body: Uint8Array): unknown => parse(body, anyPayload);
