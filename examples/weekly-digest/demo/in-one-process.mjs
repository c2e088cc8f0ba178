import { PGlite } from '@electric-sql/pglite';
import { postgresStore } from 'queue-contract/postgres';
import { memoryTransport, memoryWorker } from 'queue-contract/testing';
import { flakyMailer } from './faults.mjs';

export function inOneProcess() {
  const db = new PGlite();
  const store = postgresStore(db);
  const transport = memoryTransport();
  let worker;
  return {
    description: 'PGlite and a queue in memory',
    db,
    schema: 'queue_contract',
    store,
    transport,
    read: (id) => String(transport.messages.find((message) => message.id === id).body),
    inject: (body) => transport.inject(body).id,
    async work(options) {
      const consumer = flakyMailer({ db, store, ...options });
      worker = await memoryWorker(transport, { consumer });
    },
    async close() {
      await worker?.stop();
      await db.close();
    },
  };
}
