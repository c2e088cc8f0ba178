import { spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('..', import.meta.url));

/** Runs a program from the project's root, on this terminal, and throws if it fails. */
export function run(program, args, options = {}) {
  const { error, status } = spawnSync(program, args, { cwd: root, stdio: 'inherit', ...options });
  if (error) throw new Error(`Could not start ${program}: ${error.message}`);
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} exited with ${status}`);
}

/** What a program prints, or undefined if it is missing or fails. */
export function probe(program, args, options = {}) {
  const { status, stdout } = spawnSync(program, args, { cwd: root, encoding: 'utf8', ...options });
  return status === 0 ? stdout.trim() : undefined;
}
