// Relays until it is killed, before or after a send that the test has drawn.
import pg from 'pg';
import { postgresStore } from 'queue-contract/postgres';
import { loadDriver } from './drivers/index.mjs';

const { url, name, port, queue, dieAt } = JSON.parse(process.argv[2]);
const real = (await (await loadDriver(name)).connect(port)).transport(queue);
let moments = 0;
const maybeDie = () => ++moments === dieAt && process.kill(process.pid, 'SIGKILL');
const mortal = (send) => async (what) => {
  maybeDie();
  const answer = await send(what);
  maybeDie();
  return answer;
};
const transport = {
  limits: () => real.limits?.() ?? {},
  send: mortal((message) => real.send(message)),
  sendBatch: real.sendBatch && mortal((messages) => real.sendBatch(messages)),
};
const store = postgresStore(new pg.Pool({ connectionString: url }));
await store.outbox({ name: 'digests', transport }).relay({ leaseMs: 500 });
process.on('disconnect', () => process.exit());
