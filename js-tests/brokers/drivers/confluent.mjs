// Kafka through Confluent's client. It goes to the address that the broker gives, past any proxy.
import { loadConfluent, skipWithoutConfluent } from '../../support/confluent.mjs';
import * as kafka from './kafka.mjs';

export {
  forSeveralWorkers,
  groupOf,
  hasPartitions,
  startServer,
  system,
  textOf,
  withKeysInOrder,
} from './kafka.mjs';
export const skip = kafka.skip || skipWithoutConfluent;
export const bypassesProxies = true;

/** A client that other code shares may have these. */
const UNHELPFUL = {
  acks: 0,
  'auto.commit.interval.ms': 100,
  'auto.offset.reset': 'latest',
  'enable.auto.commit': true,
  'enable.idempotence': false,
  'group.id': 'another-service',
  'group.protocol': 'consumer',
};

export function connect(port, options) {
  const { Kafka, logLevel } = loadConfluent();
  const kafkaJS = { brokers: [`127.0.0.1:${port}`], logLevel: logLevel.NOTHING };
  return kafka.connect(port, options, new Kafka({ kafkaJS, ...UNHELPFUL }));
}
