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

/** A client that other code shares may have this. */
const UNHELPFUL = { 'auto.offset.reset': 'latest' };

export function connect(port, options) {
  const { Kafka, logLevel } = loadConfluent();
  const kafkaJS = { brokers: [`127.0.0.1:${port}`], logLevel: logLevel.NOTHING };
  return kafka.connect(port, options, new Kafka({ kafkaJS, ...UNHELPFUL }));
}
