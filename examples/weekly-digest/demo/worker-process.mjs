// One worker of the demo on servers. It reports to the process that started it, and ends with it.
import { bullmqWorker } from 'queue-contract/bullmq';
import { flakyMailer } from './faults.mjs';
import { openDatabase } from './on-servers.mjs';

const { database, redis, name, smtpUrl } = JSON.parse(process.env.DEMO);
process.on('disconnect', () => process.exit());

const onAudit = (record) => process.send(record);
const consumer = flakyMailer({ ...openDatabase({ database, name }), smtpUrl, onAudit });
await bullmqWorker({ url: redis }, { queue: name, consumer });
