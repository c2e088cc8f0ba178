import { tryEncodeForPublish } from '../../boundary/codec/calls.js';
import { defineContract } from '../../boundary/contract/contract.js';
import type { Contract } from '../../boundary/contract/contract-types.js';
import { cached } from '../../files/repository.js';

/** A quick first test for each format. The Rust core then decides, as it will for the contract. */
const QUICK_TESTS = {
  uuid: /^\w{8}-\w{4}-/,
  'date-time': /^\d{4}-\d\d-\d\dT/i,
  date: /^\d{4}-\d\d-\d\d$/,
  // This requires `://`, because the standard would count `order:42` as a URI too.
  uri: /^[a-z][a-z\d+.-]*:\/\//i,
  email: /^[^@]+@[^@.]+\./,
  ipv4: /^\d+\.\d+\.\d+\.\d+$/,
  ipv6: /^[\da-f]*:[\da-f]*:/i,
};

export type InferredFormat = keyof typeof QUICK_TESTS;

const contracts = new Map<InferredFormat, Contract>();

export function hasFormat(text: string, format: InferredFormat): boolean {
  const define = () => defineContract({ name: format, schema: { format } }) as Contract;
  return (
    QUICK_TESTS[format].test(text) &&
    tryEncodeForPublish(text, cached(contracts, format, define)).ok
  );
}

export function formatOf(text: string): InferredFormat | undefined {
  return (Object.keys(QUICK_TESTS) as InferredFormat[]).find((format) => hasFormat(text, format));
}
