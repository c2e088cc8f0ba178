import { tryEncodeForPublish } from '../../boundary/codec/calls.js';
import { defineContract } from '../../boundary/contract/contract.js';
import type { Contract } from '../../boundary/contract/contract-types.js';
import { cached } from '../../files/repository.js';

/** A sign of each, which is quick to look for. The core decides, as it will for the contract. */
const SIGNS = {
  uuid: /^\w{8}-\w{4}-/,
  'date-time': /^\d{4}-\d\d-\d\dT/i,
  date: /^\d{4}-\d\d-\d\d$/,
  // To the standard, `order:42` is a URI too.
  uri: /^[a-z][a-z\d+.-]*:\/\//i,
  email: /^[^@]+@[^@.]+\./,
  ipv4: /^\d+\.\d+\.\d+\.\d+$/,
  ipv6: /^[\da-f]*:[\da-f]*:/i,
};

export type InferredFormat = keyof typeof SIGNS;

const contracts = new Map<InferredFormat, Contract>();

export function hasFormat(text: string, format: InferredFormat): boolean {
  const define = () => defineContract({ name: format, schema: { format } }) as Contract;
  return (
    SIGNS[format].test(text) && tryEncodeForPublish(text, cached(contracts, format, define)).ok
  );
}

export function formatOf(text: string): InferredFormat | undefined {
  return (Object.keys(SIGNS) as InferredFormat[]).find((format) => hasFormat(text, format));
}
