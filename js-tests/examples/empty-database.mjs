import { after } from 'node:test';
import { PGlite } from '@electric-sql/pglite';
import { postgresStore } from 'queue-contract/postgres';

const db = new PGlite();
after(() => db.close());

/** The tests of a file share one PGlite, which takes seconds to make. Each finds it empty. */
export async function emptyDatabase() {
  await db.exec('DROP SCHEMA IF EXISTS public, queue_contract CASCADE; CREATE SCHEMA public');
  const store = postgresStore(db);
  await store.migrate();
  return { db, store };
}
