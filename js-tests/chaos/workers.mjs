import { fork } from 'node:child_process';
import { once } from 'node:events';
import { WORKERS } from './plan.mjs';

/** Worker processes, each replaced as soon as it dies. `settings` go to worker-process.mjs. */
export function createWorkers(settings) {
  const children = [];
  const counts = { killed: 0, crashed: 0 };
  let isAtWork = false;
  const alive = () => children.filter((child) => child.exitCode === null && !child.signalCode);

  function launch(slot) {
    const program = new URL('worker-process.mjs', import.meta.url);
    children[slot] = fork(program, [JSON.stringify(settings)], { execArgv: ['--no-warnings'] });
    children[slot].on('exit', (code, signal) => {
      if (signal === 'SIGKILL') counts.killed++;
      else if (code !== 0) counts.crashed++;
      if (isAtWork) launch(slot);
    });
  }

  async function end(dismiss) {
    isAtWork = false;
    const exits = alive().map((child) => once(child, 'exit'));
    alive().forEach(dismiss);
    await Promise.all(exits);
  }

  return {
    counts,
    start() {
      isAtWork = true;
      for (let slot = 0; slot < WORKERS; slot++) launch(slot);
    },
    async kill(slot) {
      children[slot].kill('SIGKILL');
      await once(children[slot], 'exit');
    },
    stop: () => end((child) => child.connected && child.disconnect()),
    destroy: () => end((child) => child.kill('SIGKILL')),
  };
}
