// Closes a transport while it is publishing. The process must then end by itself.
import { weeklyDigest } from 'queue-contract';
import { createProducer } from 'queue-contract/producer';
import { digest } from '../producer/commands.mjs';
import { loadDriver } from './drivers/index.mjs';

const [port, topic] = process.argv.slice(2);
const driver = await loadDriver(process.env.KAFKA_DRIVER ?? 'kafka');
const transport = (await driver.connect(Number(port))).transport(topic);
const producer = createProducer({ contract: weeklyDigest, transport });
await producer.publish(digest(1));
const publishing = [producer.publish(digest(2))];
await new Promise(setImmediate);
publishing.push(producer.publish(digest(3)));
await transport.close();
console.log(`${1 + (await Promise.all(publishing)).length} sent`);
