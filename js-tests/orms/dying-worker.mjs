// Takes two jobs, and is killed when one has committed its completion and the other has not.
import pg from 'pg';
import { weeklyDigest } from 'queue-contract';
import { createConsumer } from 'queue-contract/consumer';
import { postgresStore } from 'queue-contract/postgres';
import { LIBRARIES } from './libraries.mjs';

const { library, url, schema, committed, uncommitted } = JSON.parse(process.argv[2]);
const orm = await LIBRARIES[library](url, 2);
const consumer = createConsumer({
  name: 'mailer',
  contract: weeklyDigest,
  store: postgresStore(new pg.Pool({ connectionString: url }), { schema }),
  async handler({ job_id }, ctx) {
    await orm.transaction(async (handle, insert) => {
      await insert(job_id);
      await ctx.completeIn(handle, 'first');
      if (job_id === JSON.parse(uncommitted).job_id) process.kill(process.pid, 'SIGKILL');
    });
    await consumer.process(uncommitted);
  },
});
await consumer.process(committed);
