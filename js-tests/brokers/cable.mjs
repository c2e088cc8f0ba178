import { once } from 'node:events';
import { connect, createServer } from 'node:net';

/** A loopback relay to a test's own server, which can be pulled out and plugged in again. */
export async function cableTo(serverPort) {
  const sockets = new Set();
  const relay = createServer({ noDelay: true }, (near) => {
    const far = connect({ host: '127.0.0.1', port: serverPort, noDelay: true });
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on('error', () => {}).pipe(to);
      from.on('close', () => sockets.delete(from) && to.destroy());
    }
  });
  const listen = (port) => once(relay.listen(port, '127.0.0.1'), 'listening');
  await listen(0);
  const { port } = relay.address();
  return {
    port,
    plugIn: () => listen(port),
    pull() {
      relay.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
