import type { DeployOrder, Finding } from '../../boundary/compat.js';

/**
 * Recomputes the deploy order after the command has added findings, or `--allow` has removed some.
 */
export function safeOrder(findings: readonly Finding[]): DeployOrder {
  const [side, ...others] = new Set(findings.map(({ breaks }) => breaks));
  if (side === undefined) return 'any';
  if (side === 'both' || others.length > 0) return 'none';
  return side === 'old-consumers' ? 'consumers-first' : 'producers-first';
}
