import { describe } from 'node:test';
import { loadDriver } from './drivers/index.mjs';
import { kafkaPublishing } from './kafka-publishing.mjs';
import { kafkaSuite } from './kafka-suite.mjs';
import { sharedSuite } from './shared-suite.mjs';

// Building Confluent's client takes minutes, so it has a run of its own: npm run test:confluent.
const name = process.env.KAFKA_DRIVER ?? 'kafka';
const driver = await loadDriver(name);

describe(`Kafka, through the driver ${name}`, { skip: driver.skip }, () => {
  const setup = sharedSuite(driver, name);
  kafkaSuite(setup);
  kafkaPublishing(setup);
});
