import { fork } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { startMailServer } from '../support/mail-server.mjs';

export const KILLED = { status: 'unacknowledged', signal: 'SIGKILL' };

/** A mail server, and a way to start workers that use it, all stopped at the test's end. */
export async function openOffice(t, { server, schema, folder }, mailOptions) {
  const mail = await startMailServer(mailOptions);
  t.after(mail.stop);
  const shared = { url: server?.url, folder, schema, mailUrl: mail.url, ifUncertain: 'review' };
  return { mail, startWorker: (settings) => startWorker(t, { ...shared, ...settings }) };
}

async function startWorker(t, settings) {
  const file = new URL('./worker-process.mjs', import.meta.url);
  const child = fork(file, [JSON.stringify(settings)], { execArgv: ['--no-warnings'] });
  const exit = once(child, 'exit').then(([, signal]) => ({ status: 'unacknowledged', signal }));
  const stop = () => {
    child.kill('SIGKILL');
    return exit;
  };
  t.after(stop);
  const greeting = await Promise.race([once(child, 'message'), exit]);
  if (greeting[0] !== 'ready') throw new Error('The worker did not start.');
  const replies = [];
  child.on('message', ({ id, outcome }) => replies[id](outcome));
  const deliver = (body) =>
    Promise.race([exit, new Promise((reply) => child.send({ id: replies.push(reply) - 1, body }))]);

  return {
    stop,
    signal: (name) => child.kill(name),
    deliver,
    /** Redelivers, as an impatient broker would, until the message is settled or the worker dead. */
    async settle(body, onPutOff = () => {}) {
      for (;;) {
        const outcome = await deliver(body);
        if (outcome.delayMs === undefined) return outcome;
        onPutOff(outcome);
        await sleep(Math.min(outcome.delayMs, 50));
      }
    },
  };
}
