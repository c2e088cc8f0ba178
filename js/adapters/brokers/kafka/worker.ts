import { checkName, wholeNumber } from '../../../options.js';
import { ConcurrencyGate } from '../../../transport/concurrency-gate.js';
import { Lanes } from '../../../transport/lanes.js';
import { Supervisor } from '../../../transport/supervisor.js';
import { type Worker, type WorkerOptions, workerSettings } from '../../../transport/worker.js';
import { checkKafka, type Kafka } from './client.js';
import { memberOf } from './member.js';
import { Session } from './session.js';

/** The options of `kafkaWorker`. */
export interface KafkaWorkerOptions extends WorkerOptions {
  /** The topic to consume. It must exist already. */
  readonly topic: string;
  /**
   * The consumer group, under which Kafka keeps the offsets. A new group starts at the oldest
   * record. Default: the consumer's name, a dot and the topic.
   */
  readonly group?: string | undefined;
  /**
   * How long Kafka waits after a worker has died before it gives that worker's partitions to
   * another. A short timeout may also evict a worker that is only stalled. Default 30 s.
   */
  readonly sessionTimeoutMs?: number | undefined;
}

/**
 * Feeds a Kafka topic to a consumer. Records with the same key run in order, and records with
 * different keys may run concurrently. Resolves once Kafka has answered.
 */
export async function kafkaWorker(kafka: Kafka, options: KafkaWorkerOptions): Promise<Worker> {
  const { topic, group: givenGroup, sessionTimeoutMs = 30_000, ...shared } = options;
  const settings = workerSettings(shared);
  checkKafka(kafka);
  checkName(topic, 'topic');
  // Under kafkajs, two topics that share a group are not read whole.
  const group = givenGroup ?? `${settings.consumer.name}.${topic}`;
  if (givenGroup !== undefined) checkName(givenGroup, 'group');
  wholeNumber(sessionTimeoutMs, 'sessionTimeoutMs', 1);
  const gate = new ConcurrencyGate(settings);
  const supervisor = new Supervisor(settings);
  const lanes = new Lanes(settings, gate, supervisor);
  const parts = { ...settings, topic, lanes, gate, supervisor };

  function join(): Promise<Session> {
    const member = memberOf(kafka, { topic, group, sessionTimeoutMs, report: settings.report });
    return new Session({ ...parts, member }).start();
  }

  const joined = [await join()];
  const running = supervisor.keepTrying(async () => (joined.pop() ?? (await join())).run());
  return supervisor.worker(running.then(() => gate.idle()));
}
