// What takes a second Kafka broker, or a login.
import assert from 'node:assert/strict';
import { randomUUID } from 'node:crypto';
import { after, before, describe, it } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import kafkajs from 'kafkajs';
import { kafkaTransport, kafkaWorker } from 'queue-contract/kafka';
import { loadConfluent } from '../support/confluent.mjs';
import { startKafkaCluster } from '../support/kafka.mjs';
import { until } from '../support/until.mjs';
import { loadDriver } from './drivers/index.mjs';
import { scriptedConsumer } from './scripted-consumer.mjs';
import { numbered, outgoing } from './setup.mjs';

const name = process.env.KAFKA_DRIVER ?? 'kafka';
const { skip } = await loadDriver(name);
const { AclOperationTypes, AclPermissionTypes, AclResourceTypes, ResourcePatternTypes } = kafkajs;

/** Confluent's client tells some causes only to its log, so that stays on. */
function clientOf(port, sasl) {
  const options = { brokers: [`127.0.0.1:${port}`], ...(sasl && { sasl }) };
  if (name === 'kafka') return new kafkajs.Kafka({ ...options, logCreator: () => () => {} });
  const ignore = () => {};
  const logger = { setLogLevel: ignore, debug: ignore, info: ignore, warn: ignore, error: ignore };
  return new (loadConfluent().Kafka)({ kafkaJS: { ...options, logger } });
}

describe(`A Kafka cluster, through the driver ${name}`, { skip }, () => {
  let [cluster, admin] = [];
  before(async () => {
    cluster = await startKafkaCluster();
    admin = new kafkajs.Kafka({ brokers: [`127.0.0.1:${cluster.port}`], logLevel: 0 }).admin();
    await admin.connect();
    await until(async () => (await admin.describeCluster()).brokers.length === 2, 60_000);
  });
  after(() => admin.disconnect().finally(cluster.stop));

  /** Makes a topic with one partition on each of the given brokers. */
  async function topicOn(...brokers) {
    const topic = `jobs-${randomUUID()}`;
    const replicaAssignment = brokers.map((id, partition) => ({ partition, replicas: [id] }));
    await admin.createTopics({ topics: [{ topic, replicaAssignment }], waitForLeaders: false });
    await until(() => admin.fetchTopicOffsets(topic).catch(() => false));
    await until(() => admin.fetchOffsets({ groupId: topic, topics: [topic] }).catch(() => false));
    return topic;
  }

  async function moveFirstPartition(topic) {
    const leaderNow = async () => {
      const [{ partitions }] = (await admin.fetchTopicMetadata({ topics: [topic] })).topics;
      return partitions.find(({ partitionId }) => partitionId === 0).leader;
    };
    const other = 3 - (await leaderNow());
    const partitionAssignment = [{ partition: 0, replicas: [other] }];
    await admin.alterPartitionReassignments({ topics: [{ topic, partitionAssignment }] });
    await until(async () => (await leaderNow().catch(() => {})) === other, 30_000);
  }

  function transportTo(t, topic, kafka = clientOf(cluster.port), options = {}) {
    const transport = kafkaTransport(kafka, { topic, ...options });
    t.after(() => transport.close());
    return transport;
  }

  async function workerOn(t, topic, kafka = clientOf(cluster.port)) {
    const [consumer, errors] = [scriptedConsumer(), []];
    const onError = (error) => errors.push(error);
    const starting = kafkaWorker(kafka, { topic, group: topic, consumer, onError });
    await starting.then((worker) => t.after(() => worker.stop({ timeoutMs: 0 })), onError);
    return { consumer, errors };
  }

  it('writes all of a batch whose leader has moved to a broker that has answered', async (t) => {
    const topic = await topicOn(1, 2);
    const transport = transportTo(t, topic);
    const batch = numbered(80).map((text) => outgoing(text, { groupId: text }));
    await transport.sendBatch(batch.slice(0, 40));
    await moveFirstPartition(topic);
    const results = await transport.sendBatch(batch.slice(40));
    assert.equal(results.filter(({ messageId }) => messageId).length, 40);
    const { consumer } = await workerOn(t, topic);
    await until(() => new Set(consumer.texts()).size === 80, 20_000);
  });

  it("goes on without a pause when its group's coordinator moves", async (t) => {
    const topic = await topicOn(1);
    const transport = transportTo(t, topic);
    const { consumer, errors } = await workerOn(t, topic);
    let [sent, isMoving] = [0, true];
    async function sendOne() {
      const text = String(sent++);
      await transport.send(outgoing(text));
      await until(() => consumer.texts().includes(text), 20_000);
    }
    await sendOne();
    const moving = moveFirstPartition('__consumer_offsets').then(() => sleep(4_000));
    moving.finally(() => (isMoving = false)).catch(() => {});
    while (isMoving) await sendOne();
    await moving;
    const offsets = () => admin.fetchOffsets({ groupId: topic, topics: [topic] });
    await until(async () => (await offsets())[0].partitions[0].offset === String(sent));
    assert.deepEqual(errors, []);
  });

  describe('with a login', { concurrency: true }, () => {
    const as = (password) =>
      clientOf(cluster.loginPort, { mechanism: 'plain', username: 'service', password });

    /** Makes a topic, and gives the user rights such as 'READ GROUP' on it and on its group. */
    async function topicWith(...rights) {
      const topic = await topicOn(1);
      const acl = rights.map((right) => ({
        operation: AclOperationTypes[right.split(' ')[0]],
        resourceType: AclResourceTypes[right.split(' ')[1]],
        resourceName: topic,
        resourcePatternType: ResourcePatternTypes.LITERAL,
        permissionType: AclPermissionTypes.ALLOW,
        principal: 'User:service',
        host: '*',
      }));
      await admin.createAcls({ acl });
      await sleep(1_000);
      return topic;
    }

    it('needs only the rights that the guide lists', async (t) => {
      const topic = await topicWith('WRITE TOPIC', 'READ TOPIC', 'READ GROUP');
      await transportTo(t, topic, as('secret')).send(outgoing('1'));
      const { consumer, errors } = await workerOn(t, topic, as('secret'));
      await until(() => consumer.calls.length === 1, 20_000);
      assert.deepEqual(errors, []);
    });

    it('names a wrong password, and does not retry it', async (t) => {
      const topic = await topicOn(1);
      const transport = transportTo(t, topic, as('wrong'), { brokerTimeoutMs: 5_000 });
      const refusal = { code: 'BROKER_REJECTED', message: /authentication/i };
      await assert.rejects(transport.send(outgoing('1')), refusal);
      assert.match(String((await workerOn(t, topic, as('wrong'))).errors), /authentication/i);
    });

    it('names a missing right to write, and does not retry it', async (t) => {
      const transport = transportTo(t, await topicWith('DESCRIBE TOPIC'), as('secret'));
      const refusal = { code: 'BROKER_REJECTED', message: /authoriz/i };
      await assert.rejects(transport.send(outgoing('1')), refusal);
    });

    for (const rights of [['READ TOPIC'], ['DESCRIBE TOPIC', 'READ GROUP']]) {
      it(`a worker with only ${rights.join(' and ')} says what it lacks`, async (t) => {
        const { errors } = await workerOn(t, await topicWith(...rights), as('secret'));
        await until(() => /authoriz/i.test(errors), 20_000);
      });
    }
  });
});
