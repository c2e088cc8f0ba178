// One week of digests, with five things going wrong. With --database and --redis it runs on those
// servers, and otherwise on nothing but Node. With --console a troubled night follows, and the
// console shows it.
import { EventEmitter, on } from 'node:events';
import { parseArgs } from 'node:util';
import { createTables } from '../customers.mjs';
import { publishWeek } from '../publish-week.mjs';
import { addBadMessages, planStorageTimeout } from './faults.mjs';
import { inOneProcess } from './in-one-process.mjs';
import { startInbox } from './inbox.mjs';
import { printReport } from './report.mjs';
import { addCustomers, WEEK } from './sample-data.mjs';

const ON_SERVERS = 'npm start -- --database postgres://… --redis redis://…';

const args = process.argv.slice(2);
const urls = serverUrls(args.filter((arg) => arg !== '--console'));
// What a run does not use need not be installed, so these two parts are loaded late.
const system = urls ? await (await import('./on-servers.mjs')).onServers(urls) : inOneProcess();
const browser = args.includes('--console') && (await import('./open-console.mjs'));
const inbox = await startInbox();
try {
  console.log(`The weekly digest, on ${system.description}`);
  await system.store.migrate();
  await createTables(system.db);
  await addCustomers(system.db);

  const messages = await fillQueue();
  const trail = await workUntilSettled(messages);
  await printReport({ ...system, inbox, messages, trail });
  if (browser) await browser.showInConsole(system, [...messages.keys()][0]);
  else console.log('\nTo look at this in a browser: npm start -- --console');
  if (args.length === 0) console.log(`The same on PostgreSQL and BullMQ: ${ON_SERVERS}`);
} finally {
  await system.close();
  await inbox.stop();
}

function serverUrls(args) {
  if (args.length === 0) return undefined;
  const options = { database: { type: 'string' }, redis: { type: 'string' } };
  const { database, redis } = parseArgs({ args, options, strict: false }).values;
  if (/^postgres(ql)?:/.test(database) && /^rediss?:/.test(redis)) return { database, redis };
  console.error(`Give both URLs or neither: ${ON_SERVERS}`);
  process.exit(2);
}

/** Returns what each message is, by its id. */
async function fillQueue() {
  const messages = new Map();
  const onAudit = ({ messageId, identifiers }) =>
    messages.set(messageId, `digest for ${identifiers.customer_id}`);
  const results = await publishWeek({ ...system, onAudit }, WEEK);
  const failure = results.find((result) => !result.ok);
  if (failure) throw failure.error;

  await planStorageTimeout(system.db, 'customer_0043');
  return new Map([...messages, ...(await addBadMessages(system, results[0].messageId))]);
}

/** Returns the workers' audit records. */
async function workUntilSettled(messages) {
  const audit = new EventEmitter();
  const records = on(audit, 'record', { signal: AbortSignal.timeout(120_000) });
  await system.work({ smtpUrl: inbox.url, onAudit: (record) => audit.emit('record', record) });

  const trail = [];
  const unsettled = new Set(messages.keys());
  for await (const [record] of records) {
    trail.push(record);
    if (['completed', 'duplicate', 'dead-lettered'].includes(record.event)) {
      unsettled.delete(record.messageId);
    }
    if (unsettled.size === 0) return trail;
  }
}
