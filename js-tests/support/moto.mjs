// moto, which stands in for SQS and S3 in the tests. It enforces few of SQS's limits.
import { ListQueuesCommand, SQSClient } from '@aws-sdk/client-sqs';
import { freePort, install, serverHome } from './server-process.mjs';

const { bin, skip } = install('moto', 'moto=5');
export const skipWithoutMoto = skip;

const DUMMY_CREDENTIALS = { accessKeyId: 'dummy', secretAccessKey: 'dummy' };

/** Everything that the SDK would otherwise look up is given, so it talks to loopback alone. */
export function loopbackSettings(port, credentials = DUMMY_CREDENTIALS) {
  return {
    endpoint: `http://127.0.0.1:${port}`,
    region: 'us-east-1',
    credentials,
    defaultsMode: 'legacy',
    maxAttempts: 1,
  };
}

export const loopbackSqsClient = (port, credentials) =>
  new SQSClient({ ...loopbackSettings(port, credentials), useQueueUrlAsEndpoint: false });

/**
 * moto's server, with one lock more. It deletes by copying a queue's list of messages, so two deletes
 * at once can drop what was sent in between.
 */
const SERVER = `
from moto.server import main
from moto.sqs.models import Queue

delete_message = Queue.delete_message

def delete_under_lock(queue, receipt_handle):
    with queue._messages_lock:
        delete_message(queue, receipt_handle)

Queue.delete_message = delete_under_lock
main()
`;

export async function startMoto() {
  const port = await freePort();
  const home = serverHome('moto', bin);
  const client = loopbackSqsClient(port);
  const args = ['-c', SERVER, '--host', '127.0.0.1', '--port', String(port)];
  const env = { AWS_EC2_METADATA_DISABLED: 'true' };
  await home.start('python', args, env, () => client.send(new ListQueuesCommand({})));
  client.destroy();
  return { port, stop: home.stop };
}
