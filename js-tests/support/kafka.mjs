// Apache's own broker, from Maven Central, in KRaft mode. The first broker is the controller too.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, renameSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { probe, root, run } from '../../scripts/shell.mjs';
import { freePort, listensOn, serverHome } from './server-process.mjs';

const VERSION = '4.2.0';
const JARS = join(root, `.toolchain/kafka-${VERSION}`);
const POM = `<project><modelVersion>4.0.0</modelVersion>
<groupId>test</groupId><artifactId>kafka</artifactId><version>1</version>
<dependencies><dependency>
<groupId>org.apache.kafka</groupId><artifactId>kafka_2.13</artifactId><version>${VERSION}</version>
</dependency></dependencies></project>`;

const hasMaven = existsSync(JARS) || probe('mvn', ['--version']) !== undefined;
if (!hasMaven && process.env.CI) throw new Error('CI needs Java 17 and Maven, to install Kafka.');
export const skipWithoutKafka = !hasMaven && 'Kafka needs Java 17 and Maven';

function installKafka() {
  const staging = `${JARS}-${process.pid}`;
  mkdirSync(staging, { recursive: true });
  writeFileSync(join(staging, 'pom.xml'), POM);
  run('mvn', ['-q', '-B', 'dependency:copy-dependencies', '-DoutputDirectory=.'], { cwd: staging });
  if (!existsSync(JARS)) renameSync(staging, JARS);
}

const settingsFor = (id, controllerPort, listeners) => `
process.roles=${id === 1 ? 'broker,controller' : 'broker'}
node.id=${id}
listeners=${listeners}${id === 1 ? `,CONTROLLER://127.0.0.1:${controllerPort}` : ''}
controller.listener.names=CONTROLLER
controller.quorum.voters=1@127.0.0.1:${controllerPort}
log.dirs=data
offsets.topic.replication.factor=1
offsets.topic.num.partitions=1
transaction.state.log.replication.factor=1
group.initial.rebalance.delay.ms=0
group.min.session.timeout.ms=1000
broker.session.timeout.ms=3000
broker.heartbeat.interval.ms=500
`;

/** The user `service` has the password `secret`, and no right until a test grants one. */
const WITH_LOGINS = `
sasl.enabled.mechanisms=PLAIN
listener.name.sasl_plaintext.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_service="secret";
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT,CONTROLLER:PLAINTEXT
authorizer.class.name=org.apache.kafka.metadata.authorizer.StandardAuthorizer
super.users=User:ANONYMOUS
`;

async function startBroker(settings, port) {
  if (!existsSync(JARS)) installKafka();
  const home = serverHome('kafka');
  writeFileSync(join(home.folder, 'server.properties'), settings);
  const java = ['-Xmx512m', '-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-cp', `${JARS}/*`];
  const format = ['format', '-t', 'MkU3OEVBNTcwNTJENDM2Qk', '-c', 'server.properties'];
  const options = { cwd: home.folder, stdio: 'pipe' };
  execFileSync('java', [...java, 'kafka.tools.StorageTool', ...format], options);

  const start = () =>
    home.start('java', [...java, 'kafka.Kafka', 'server.properties'], {}, () => listensOn(port));
  await start();
  return { port, stop: home.stop, restart: () => home.kill().then(start) };
}

export async function startKafka() {
  const [port, controllerPort] = [await freePort(), await freePort()];
  return startBroker(settingsFor(1, controllerPort, `PLAINTEXT://127.0.0.1:${port}`), port);
}

/** Two brokers. Each takes anyone on its `port`, and asks for a login on its `loginPort`. */
export async function startKafkaCluster() {
  const controllerPort = await freePort();
  const start = async (id) => {
    const [port, loginPort] = [await freePort(), await freePort()];
    const listeners = `PLAINTEXT://127.0.0.1:${port},SASL_PLAINTEXT://127.0.0.1:${loginPort}`;
    const settings = settingsFor(id, controllerPort, listeners) + WITH_LOGINS;
    return { ...(await startBroker(settings, port)), loginPort };
  };
  const brokers = await Promise.all([1, 2].map(start));
  return { ...brokers[0], stop: () => Promise.all(brokers.map(({ stop }) => stop())) };
}
