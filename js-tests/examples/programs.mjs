// Runs the examples as a user does: as programs.
import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { promisify } from 'node:util';
import { root } from '../../scripts/shell.mjs';
import { until } from '../support/until.mjs';

/** A program gets these settings and no others, so it cannot find a developer's own servers. */
export const runToEnd = (args, env = {}, cwd = root, program = process.execPath) =>
  promisify(execFile)(program, args, { cwd, env, timeout: 240_000 });

/** Starts a program that is killed when the test ends. `stop` resolves to its exit code. */
export function startProgram(t, args, env, interpreter = process.execPath) {
  const child = spawn(interpreter, args, { cwd: root, env });
  const closed = once(child, 'close');
  const program = {
    stdout: '',
    stderr: '',
    audit: () => program.stdout.split('\n').slice(0, -1).map(JSON.parse),
    says: (pattern) =>
      until(() => {
        assert.equal(child.exitCode, null, program.stderr);
        return pattern.exec(program.stderr);
      }),
    async stop(signal) {
      child.kill(signal);
      return (await closed)[0];
    },
  };
  for (const stream of ['stdout', 'stderr']) {
    child[stream].on('data', (text) => {
      program[stream] += text;
    });
  }
  t.after(() => program.stop('SIGKILL'));
  return program;
}
