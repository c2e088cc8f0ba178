import { Contract } from '../index.js';

/**
 * The order in which producers and consumers can safely be deployed. With `producers-first`, the
 * queue must also drain before the consumers are deployed. `none` means that no order is safe.
 */
type DeployOrder = 'any' | 'consumers-first' | 'producers-first' | 'none';
/** One way in which a change to a contract could break a producer or a consumer. */
interface Finding {
    /**
     * The first four codes are the errors that consumers would raise. The next three mean that the
     * message is accepted, but its job would be repeated, stranded or reinterpreted. `UNPROVEN` means
     * that the change could be proved neither safe nor unsafe. Later releases may add codes.
     */
    code: 'SCHEMA_VIOLATION' | 'UNSUPPORTED_VERSION' | 'MESSAGE_TOO_LARGE' | 'UNKNOWN_TYPE' | 'KEY_CHANGED' | 'RENAMED' | 'MEANING_CHANGED' | 'UNPROVEN';
    /**
     * Which side the change breaks. `old-consumers` would refuse what new producers publish, and
     * `new-consumers` would refuse what old producers publish. `both` means that no deploy order is
     * safe.
     */
    breaks: 'old-consumers' | 'new-consumers' | 'both';
    /**
     * The version of the published message. It is absent for a finding about a limit or a key, and
     * for a contract without versions.
     */
    version?: number;
    /** A JSON Pointer into the message. */
    path: string;
    /** An explanation of what would break. */
    message: string;
    /** A suggested fix, if there is one. */
    hint?: string;
    /** A message that one contract publishes and the other refuses, if such a message was found. */
    example?: unknown;
}
/** The result of `checkCompatibility`. */
interface Compatibility {
    /** The order in which producers and consumers can safely be deployed. */
    deployOrder: DeployOrder;
    /** What restricts the order. The list is empty exactly when `deployOrder` is `any`. */
    findings: Finding[];
}
/**
 * Compares the deployed contract with a proposed one, and finds the order in which producers and
 * consumers can be deployed. A change that cannot be proved safe counts as breaking.
 */
declare function checkCompatibility(deployed: Contract, proposed: Contract): Compatibility;

export { checkCompatibility };
export type { Compatibility, DeployOrder, Finding };
