import { randomUUID } from 'node:crypto';
import { connect as connectSocket } from 'node:net';
import kafkajs from 'kafkajs';
import { kafkaTransport, kafkaWorker } from 'queue-contract/kafka';
import { until } from '../../support/until.mjs';

export { skipWithoutKafka as skip, startKafka as startServer } from '../../support/kafka.mjs';
export const system = 'kafka';
export const textOf = (record) => String(record.value);
export const groupOf = (record) => record.key?.toString();
export const hasPartitions = true;
export const forSeveralWorkers = { numPartitions: 6 };
export const withKeysInOrder = forSeveralWorkers;

process.env.KAFKAJS_NO_PARTITIONER_WARNING = '1';
const GROUP = (topic) => `of-${topic}`;

/** Kafka tells its clients its own address. This one still goes to `port`, which may be a proxy's. */
export const kafkajsClient = (port, timeoutMs = 30_000) =>
  new kafkajs.Kafka({
    brokers: [`127.0.0.1:${port}`],
    logLevel: kafkajs.logLevel.NOTHING,
    connectionTimeout: timeoutMs,
    requestTimeout: timeoutMs,
    retry: { initialRetryTime: 100 },
    socketFactory: ({ onConnect }) =>
      connectSocket({ host: '127.0.0.1', port, noDelay: true }, onConnect),
  });

/** The members of a group must agree on their assigner's name. */
function underConfluentsName(parts) {
  return { ...kafkajs.PartitionAssigners.roundRobin(parts), name: 'roundrobin' };
}

export async function connect(
  port,
  { redeliverAfterMs = 10_000 } = {},
  // Only the tests of faults need it to give up soon.
  kafka = kafkajsClient(port, redeliverAfterMs <= 2_000 ? 5_000 : undefined),
) {
  const transports = [];
  const sessionTimeoutMs = Math.min(Math.max(redeliverAfterMs, 4_000), 10_000);

  async function using(kind, use) {
    const client = kafkajsClient(port)[kind]();
    await client.connect();
    return use(client).finally(() => client.disconnect());
  }
  const isConfluent = !(kafka instanceof kafkajs.Kafka);
  const partitionAssigners = isConfluent ? [underConfluentsName] : undefined;
  const sendRecords = (topic, messages) => using('producer', (it) => it.send({ topic, messages }));

  return {
    kafka,
    isConfluent,
    sendRecords,
    membersOf: (topic) =>
      using(
        'admin',
        async (admin) => (await admin.describeGroups([GROUP(topic)])).groups[0].members,
      ),
    addPartitions: (topic, count) =>
      using('admin', async (admin) => {
        await admin.createPartitions({ topicPartitions: [{ topic, count }] });
        await until(
          async () => (await admin.fetchTopicOffsets(topic).catch(() => [])).length === count,
        );
      }),
    /** Adds a member that answers no rebalance. The returned function makes it leave. */
    async joinAndStall(topic) {
      const config = { groupId: GROUP(topic), sessionTimeout: 30_000, heartbeatInterval: 25_000 };
      const member = kafkajsClient(port).consumer({ ...config, partitionAssigners });
      await member.subscribe({ topics: [topic] });
      await member.run({ eachMessage() {} });
      return () => member.disconnect();
    },
    async createQueue({ numPartitions = 1, configEntries } = {}) {
      const topic = `jobs-${randomUUID()}`;
      await using('admin', async (admin) => {
        const topics = [{ topic, numPartitions, configEntries }];
        await admin.createTopics({ topics, waitForLeaders: false });
        await until(() => admin.fetchTopicOffsets(topic).catch(() => false));
        // A new broker's group coordinator is still loading, which a worker would report.
        const group = { groupId: GROUP(topic), topics: [topic] };
        await until(() => admin.fetchOffsets(group).catch(() => false));
      });
      return topic;
    },
    /** Deletes a topic and makes it again, with these records as soon as it can take them. */
    recreate: (topic, messages) =>
      using('producer', async (producer) => {
        await using('admin', async (admin) => {
          await admin.deleteTopics({ topics: [topic] });
          await admin.createTopics({
            topics: [{ topic, numPartitions: 1 }],
            waitForLeaders: false,
          });
        });
        if (messages) await producer.send({ topic, messages });
      }),
    /** Deletes a partition's records before this offset, as retention does. */
    expire: (topic, offset) =>
      using('admin', async (admin) => {
        // kafkajs deletes only from a topic whose metadata it has loaded.
        await admin.fetchTopicOffsets(topic);
        await admin.deleteTopicRecords({ topic, partitions: [{ partition: 0, offset }] });
      }),
    transport(topic, options) {
      transports.push(kafkaTransport(kafka, { topic, ...options }));
      return transports.at(-1);
    },
    worker: (topic, options) =>
      kafkaWorker(kafka, { topic, group: GROUP(topic), sessionTimeoutMs, ...options }),
    sendRaw: (topic, texts) =>
      sendRecords(
        topic,
        texts.map((value) => ({ value })),
      ),
    /** It counts what is settled behind the first record that is not. */
    backlog: (topic) =>
      using('admin', async (admin) => {
        const ends = await admin.fetchTopicOffsets(topic);
        const [{ partitions }] = await admin.fetchOffsets({
          groupId: GROUP(topic),
          topics: [topic],
        });
        const sum = (all) => all.reduce((total, { offset }) => total + Math.max(0, offset), 0);
        return sum(ends) - sum(partitions);
      }),
    close: () => Promise.all(transports.map((transport) => transport.close())),
  };
}
