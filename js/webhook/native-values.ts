// Gives a webhook's JSON the Dates and bigints that its contract declares, so that it has the type
// of a command. Decode would also transform, fill in and strip fields, which a command must not be.
import { consumeBody } from '../boundary/codec/checks.js';
import { withSentText } from '../boundary/codec/sent-dates.js';
import { bindingOf } from '../boundary/contract/contract.js';
import type { Contract } from '../index.js';

/** Changes `json` in place. `encoded` is the message that the contract has made of it. */
export function withNativeValues(json: unknown, encoded: Buffer, contract: Contract): unknown {
  const binding = bindingOf(contract);
  const read = binding.takesNativeValues ? consumeBody(encoded, binding) : undefined;
  if (!read?.ok) return json;
  // With `bigIntegers`, a bigint is encoded as a number, so a string of digits must stay a string.
  const sendsDigits = !binding.settings.bigIntegers;

  function revive(sent: unknown, value: unknown): unknown {
    if (typeof sent === 'string') {
      if (value instanceof Date) return withSentText(value, sent);
      return sendsDigits && typeof value === 'bigint' && String(value) === sent ? value : sent;
    }
    if (!isContainer(sent) || !isContainer(value)) return sent;
    for (const key of Object.keys(sent)) {
      if (Object.hasOwn(value, key)) sent[key] = revive(sent[key], value[key]);
    }
    return sent;
  }

  return revive(json, read.value);
}

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}
