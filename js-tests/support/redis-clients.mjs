// Both Redis clients, opened and closed alike, and a look at what a store has left on a server.

const HOST = '127.0.0.1';
const quiet = (client) => client.on('error', () => {});

/** Each resolves to a connected client. `through` maps a node's port to that of a proxy before it. */
export const CLIENTS = {
  async ioredis(port, options) {
    const { Redis } = await import('ioredis');
    return whenReady(quiet(new Redis({ host: HOST, port, ...options })));
  },
  async 'node-redis'(port, options) {
    const { createClient } = await import('redis');
    return quiet(createClient({ socket: { host: HOST, port }, ...options })).connect();
  },
  async 'ioredis cluster'(port, { through = {}, ...options } = {}) {
    const { Cluster } = await import('ioredis');
    const natMap = addressMap(through);
    return whenReady(quiet(new Cluster([{ host: HOST, port }], { natMap, ...options })));
  },
  async 'node-redis cluster'(port, { through = {}, ...options } = {}) {
    const { createCluster } = await import('redis');
    const rootNodes = [{ socket: { host: HOST, port } }];
    return quiet(
      createCluster({ rootNodes, nodeAddressMap: addressMap(through), ...options }),
    ).connect();
  },
};

const whenReady = (client) => new Promise((resolve) => client.once('ready', () => resolve(client)));

const addressMap = (through) =>
  Object.fromEntries(
    Object.entries(through).map(([from, port]) => [`${HOST}:${from}`, { host: HOST, port }]),
  );

export function closeClient(client) {
  if ('callBuffer' in client) client.disconnect();
  else if (client.isOpen) client.destroy();
}

const READ_BY_TYPE = {
  string: (admin, key) => admin.getBuffer(key).then((value) => value ?? []),
  hash: async (admin, key) => Object.entries(await admin.hgetallBuffer(key)).flat(),
  list: (admin, key) => admin.lrangeBuffer(key, 0, -1),
  set: (admin, key) => admin.smembersBuffer(key),
  zset: (admin, key) => admin.zrangeBuffer(key, 0, -1),
  none: () => [],
};

/** Each key that matches, with its name and all that it holds as one text. `admin` is an ioredis. */
export async function contentsOf(admin, pattern) {
  const read = async (key) => {
    const values = await READ_BY_TYPE[await admin.type(key)](admin, key);
    return [key, [key, values].flat().join('\n')];
  };
  return new Map(await Promise.all((await admin.keys(pattern)).map(read)));
}
