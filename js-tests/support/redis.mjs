// A real Redis server for tests: on loopback, with nothing saved.
import { once } from 'node:events';
import { connect } from 'node:net';
import { freePort, install, serverHome } from './server-process.mjs';

const { bin, skip } = install('redis', 'redis-server=8');
export const skipWithoutRedis = skip;

/** `connection` is what BullMQ takes under that name. */
export async function startRedis({ password = '' } = {}) {
  const port = await freePort();
  const connection = { host: '127.0.0.1', port };
  const home = serverHome('redis', bin);
  const args = ['--bind', connection.host, '--port', String(port), '--save', ''];
  if (password) args.push('--requirepass', password);
  await home.start('redis-server', args, {}, async () => {
    const socket = connect(connection);
    await once(socket, 'connect');
    socket.destroy();
  });
  return { port, connection, stop: home.stop };
}
