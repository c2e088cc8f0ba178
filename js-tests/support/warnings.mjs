import { setTimeout as sleep } from 'node:timers/promises';

/** Resolves to the process warnings that `act` causes, each as `CODE: text`. */
export async function warningsOf(act) {
  await sleep(0);
  const warnings = [];
  const hear = ({ code, message }) => warnings.push(`${code}: ${message}`);
  process.on('warning', hear);
  try {
    await act();
    await sleep(0);
    return warnings;
  } finally {
    process.off('warning', hear);
  }
}
