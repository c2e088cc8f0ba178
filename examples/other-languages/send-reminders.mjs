// The reminder service's sender, on RabbitMQ, for which Go has a client of the makers' own.
import { once } from 'node:events';
import amqplib from 'amqplib';
import pg from 'pg';
import { postgresStore } from 'queue-contract/postgres';
import { rabbitmqWorker } from 'queue-contract/rabbitmq';
import { createReminderSender, POOL } from '../reminders/sender.mjs';

const { AMQP_URL, DATABASE_URL, PROVIDER_URL } = process.env;
const db = new pg.Pool({ connectionString: DATABASE_URL }).on('error', console.error);
const connection = (await amqplib.connect(AMQP_URL)).on('error', console.error);
const channel = await connection.createChannel();
await channel.assertQueue('reminders', { arguments: { 'x-queue-type': 'quorum' } });

const consumer = createReminderSender({ db, store: postgresStore(db), providerUrl: PROVIDER_URL });
const worker = await rabbitmqWorker(connection, { queue: 'reminders', consumer, ...POOL });
await Promise.race([once(process, 'SIGINT'), once(process, 'SIGTERM')]);
await worker.stop();
await Promise.all([connection.close(), db.end()]);
