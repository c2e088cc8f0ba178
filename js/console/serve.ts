// The console as a server of its own, for one operator who holds a token.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import { type AddressInfo, isIP } from 'node:net';
import { timingSafeEqual } from 'hono/utils/buffer';
import { parse, serialize } from 'hono/utils/cookie';
import { refuseUnknown, wholeNumber } from '../options.js';
import { userName } from '../user-name.js';
import { createConsole } from './console.js';
import { redirect } from './layout.js';
import { type ConsoleOptions, checkOperator, type Operator } from './options.js';
import { PageRefusal } from './refusal.js';

/** The options of `serveConsole`. */
export interface ServeOptions extends Pick<ConsoleOptions<never>, 'store' | 'consumers'> {
  /** The port to listen on. Default: any free port. */
  readonly port?: number | undefined;
  /**
   * The address to listen on. Default `127.0.0.1`. The server has no TLS, so on any other address
   * the token crosses the network unencrypted.
   */
  readonly host?: string | undefined;
  /**
   * The name and rights of whoever holds the token. Default: the user that runs this process, with
   * every right.
   */
  readonly operator?: Operator | undefined;
}

/** A console that `serveConsole` has started. */
export interface ConsoleServer {
  /** The address to open in a browser. It contains the token, so keep it secret. */
  readonly url: string;
  /** Stops listening, and ends any redrive after the message that it is sending. */
  close(): Promise<void>;
}

const COOKIE = 'queue-contract-console';
const secret = (bytes: number) => randomBytes(bytes).toString('base64url');

/**
 * Starts the console on an HTTP server of its own, and resolves once it is listening. Anyone who
 * has the returned `url` can use the console.
 */
export async function serveConsole(options: ServeOptions): Promise<ConsoleServer> {
  const { store, consumers, port = 0, host = '127.0.0.1', operator: given, ...rest } = options;
  refuseUnknown(rest, 'serveConsole');
  wholeNumber(port, 'port', 0, 65_535);
  // Node would take an empty host to mean all network interfaces.
  if (typeof host !== 'string' || host === '') throw new TypeError('host must be an address.');
  const operator = checkOperator(
    given ?? { name: userName(), read: true, readBodies: true, act: true },
  );
  const [token, session] = [secret(24), secret(24)];
  // A browser sends a cookie to every port of a host, but only under the cookie's path. Other
  // programs on this machine cannot guess the path, and so are never sent the cookie.
  const path = `/${secret(12)}/`;

  async function authorize({ url, headers }: IncomingMessage) {
    const { pathname, searchParams } = new URL(`http://console${url}`);
    if (!isOwnName(new URL(`http://${headers.host}`).hostname, host)) {
      throw new PageRefusal(403, 'The console answers only at the address that it printed.');
    }
    if (await timingSafeEqual(searchParams.get('token') ?? '', token)) {
      const cookie = serialize(COOKIE, session, { path, httpOnly: true, sameSite: 'Lax' });
      return redirect(path, { 'set-cookie': cookie });
    }
    const presented = parse(headers.cookie ?? '', COOKIE)[COOKIE] ?? '';
    if (pathname === path && (await timingSafeEqual(presented, session))) return operator;
    throw new PageRefusal(401, 'Open the address that was printed when this console started.');
  }

  const mounted = createConsole({ store, consumers, authorize });
  const server = createServer(mounted.node);
  await once(server.listen(port, host), 'listening');
  // Warm the store up. Its first health query may read every job, and can run while the operator is
  // still opening the address.
  store.health().catch(() => {});
  const bound = server.address() as AddressInfo;
  const reachable = ['0.0.0.0', '::'].includes(bound.address) ? '127.0.0.1' : bound.address;
  return {
    url: `http://${isIP(reachable) === 6 ? `[${reachable}]` : reachable}:${bound.port}/?token=${token}`,
    async close() {
      server.close();
      server.closeAllConnections();
      await mounted.close();
    },
  };
}

/**
 * Guards against DNS rebinding, in which another site points its own host name at this server. An
 * IP address cannot be rebound.
 */
function isOwnName(hostname: string, host: string): boolean {
  const isAddress = isIP(hostname.replace(/^\[|\]$/g, '')) !== 0;
  return isAddress || hostname === 'localhost' || hostname === host.toLowerCase();
}
