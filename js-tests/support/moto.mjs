// moto, which stands in for SQS in the tests. It enforces few of SQS's limits.
import { ListQueuesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { freePort, install, serverHome } from './server-process.mjs';

const { bin, skip } = install('moto', 'moto=5');
export const skipWithoutMoto = skip;

const DUMMY_CREDENTIALS = { accessKeyId: 'dummy', secretAccessKey: 'dummy' };

/** Everything that the SDK would otherwise look up is given, so it talks to loopback alone. */
export function loopbackSqsClient(port, credentials = DUMMY_CREDENTIALS) {
  return new SQSClient({
    endpoint: `http://127.0.0.1:${port}`,
    region: 'us-east-1',
    credentials,
    defaultsMode: 'legacy',
    useQueueUrlAsEndpoint: false,
    maxAttempts: 1,
  });
}

export async function startMoto() {
  const port = await freePort();
  const home = serverHome('moto', bin);
  const client = loopbackSqsClient(port);
  const args = ['--host', '127.0.0.1', '--port', String(port)];
  const env = { AWS_EC2_METADATA_DISABLED: 'true' };
  await home.start('moto_server', args, env, () => client.send(new ListQueuesCommand({})));
  client.destroy();
  return { port, stop: home.stop };
}
