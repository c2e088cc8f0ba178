import type { DeployOrder, Finding } from '../../boundary/compat.js';
/** For findings that the command has added to, or that `--allow` has taken from. */
export declare function safeOrder(findings: readonly Finding[]): DeployOrder;
