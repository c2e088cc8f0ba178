import { once } from 'node:events';
import { createServer } from 'node:http';

/** Serves on a free loopback port until the test ends, and returns the origin. */
export async function serve(t, handler) {
  const server = createServer(handler).listen(0, '127.0.0.1');
  await once(server, 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
