// A real RabbitMQ server for tests. It and its port mapper listen on loopback only.
import { execFile } from 'node:child_process';
import { writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { promisify } from 'node:util';
import { connect } from 'amqplib';
import { freePort, install, serverHome } from './server-process.mjs';

const { bin, skip } = install('rabbitmq', 'rabbitmq-server=4');
export const skipWithoutRabbitmq = skip;

/** Lower than the default, so that a test can reach it cheaply. */
export const MAX_MESSAGE_SIZE = 1_048_576;

export async function startRabbitmq() {
  const home = serverHome('rabbitmq', bin);
  const file = (name) => join(home.folder, name);

  const mapper = { ERL_EPMD_ADDRESS: '127.0.0.1', ERL_EPMD_PORT: String(await freePort()) };
  const listNodes = () => promisify(execFile)(join(bin, 'epmd'), ['-names'], { env: mapper });
  await home.start('epmd', [], mapper, listNodes);

  const port = await freePort();
  const url = `amqp://127.0.0.1:${port}`;
  const settings = [
    `listeners.tcp.1 = 127.0.0.1:${port}`,
    'distribution.listener.interface = 127.0.0.1',
    `max_message_size = ${MAX_MESSAGE_SIZE}`,
  ];
  writeFileSync(file('rabbitmq.conf'), `${settings.join('\n')}\n`);
  writeFileSync(file('plugins'), '[].\n');
  const env = {
    ...mapper,
    RABBITMQ_NODENAME: 'test@localhost',
    RABBITMQ_DIST_PORT: String(await freePort()),
    RABBITMQ_CONFIG_FILE: file('rabbitmq.conf'),
    RABBITMQ_ENABLED_PLUGINS_FILE: file('plugins'),
    RABBITMQ_MNESIA_BASE: file('data'),
    RABBITMQ_LOG_BASE: file('log'),
    RABBITMQ_LOGS: '-',
    // Idle schedulers would otherwise spin, and take the cores from the tests.
    RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS: '+sbwt none +sbwtdcpu none +sbwtdio none',
    ERL_CRASH_DUMP_SECONDS: '0',
    // The start script then becomes the server, instead of staying on as its parent.
    RUNNING_UNDER_SYSTEMD: 'true',
  };
  await home.start('rabbitmq-server', [], env, async () => (await connect(url)).close());

  const rabbitmqctl = (...args) =>
    promisify(execFile)(join(bin, 'rabbitmqctl'), args, {
      env: {
        ...env,
        PATH: bin + delimiter + process.env.PATH,
        HOME: home.folder,
        LANG: 'C.UTF-8',
        RABBITMQ_CTL_ERL_ARGS: '-kernel inet_dist_use_interface {127,0,0,1}',
      },
    });
  const setMemoryAlarm = (isOn) =>
    rabbitmqctl('set_vm_memory_high_watermark', isOn ? '0.00001' : '0.6');
  return { port, url, rabbitmqctl, setMemoryAlarm, stop: home.stop };
}
