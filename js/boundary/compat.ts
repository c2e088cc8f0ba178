import { instantiate } from '../../wasm/compat.cjs';
import { bindingOf } from './contract/contract.js';
import type { Contract } from './contract/contract-types.js';

/** `producers-first` also needs the queue to drain before the consumers are deployed. */
export type DeployOrder = 'any' | 'consumers-first' | 'producers-first' | 'none';

export interface Finding {
  /**
   * The first four are the errors that consumers would raise. The next three would repeat, strand
   * or reinterpret a job whose message is accepted. Later releases may add codes.
   */
  code:
    | 'SCHEMA_VIOLATION'
    | 'UNSUPPORTED_VERSION'
    | 'MESSAGE_TOO_LARGE'
    | 'UNKNOWN_TYPE'
    | 'KEY_CHANGED'
    | 'RENAMED'
    | 'MEANING_CHANGED'
    | 'UNPROVEN';
  /**
   * `old-consumers` would refuse what new producers publish, and `new-consumers` what old
   * producers publish. `both` is for what no order makes safe.
   */
  breaks: 'old-consumers' | 'new-consumers' | 'both';
  /** The version as it is published. Absent for a limit, a key, or a contract without versions. */
  version?: number;
  /** A JSON Pointer into the message. */
  path: string;
  message: string;
  hint?: string;
  /** A message that one contract published and the other refused. */
  example?: unknown;
}

export interface Compatibility {
  deployOrder: DeployOrder;
  /** Empty exactly when the order is `any`. */
  findings: Finding[];
}

let prover: ReturnType<typeof instantiate> | undefined;

/** Finds the order in which a change can be deployed. What cannot be proved counts as breaking. */
export function checkCompatibility(deployed: Contract, proposed: Contract): Compatibility {
  const [from, to] = [bindingOf(deployed).file, bindingOf(proposed).file];
  prover ??= instantiate();
  try {
    return JSON.parse(prover.api.check_compatibility(from, to));
  } catch (error) {
    // After a trap the instance cannot be trusted.
    prover = undefined;
    throw error;
  }
}
