// The command on Redis, in a project that has one client installed, or none.
import assert from 'node:assert/strict';
import { execFile, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { createServer } from 'node:tls';
import { redisStore } from 'queue-contract/redis';
import { systemClock, withConsumers } from '../../pkg/esm/internals.js';
import { root } from '../../scripts/shell.mjs';
import {
  skipWithoutRedis,
  startRedis,
  startRedisCluster,
  startSentinel,
} from '../support/redis.mjs';
import { CLIENTS, closeClient } from '../support/redis-clients.mjs';
import { freePort } from '../support/server-process.mjs';

const PASSWORD = 'hunter2/#@';
const hasOpenssl = spawnSync('openssl', ['version']).status === 0;

describe('the command on Redis', { skip: skipWithoutRedis }, () => {
  const folder = mkdtempSync(join(tmpdir(), 'queue-contract-redis-command-'));
  const certificate = join(folder, 'certificate.pem');
  let server;
  let cluster;

  async function addLetter(client, options) {
    const store = redisStore(client, options);
    await withConsumers(store, systemClock).consumer().process('{');
    closeClient(client);
  }

  before(async () => {
    // A copy, since a link would find the clients beside the original.
    for (const name of ['package.json', 'pkg/esm', 'pkg/wasm']) {
      cpSync(join(root, name), join(folder, name), { recursive: true });
    }
    [server, cluster] = await Promise.all([
      startRedis({ password: PASSWORD }),
      startRedisCluster(),
    ]);
    const login = { password: PASSWORD, db: 2, keyPrefix: 'app:' };
    await addLetter(await CLIENTS.ioredis(server.port, login), { prefix: 'billing' });
    await addLetter(await CLIENTS['ioredis cluster'](cluster.nodes[0].port));
  });
  after(async () => {
    await Promise.all([server.stop(), cluster.stop()]);
    rmSync(folder, { recursive: true });
  });

  function install(name) {
    const modules = join(folder, 'node_modules');
    rmSync(modules, { recursive: true, force: true });
    mkdirSync(modules);
    if (name) symlinkSync(join(root, 'node_modules', name), join(modules, name), 'junction');
  }

  const run = (url, line, env) =>
    new Promise((resolve) => {
      const args = [join(folder, 'pkg/esm/cli/main.js'), ...line.split(' '), '-d', url];
      execFile(process.execPath, args, { env, timeout: 60_000 }, (error, stdout, stderr) =>
        resolve({ status: error ? error.code : 0, stdout, stderr }),
      );
    });

  const urlOf = (address, password = encodeURIComponent(PASSWORD)) =>
    `://:${password}@${address}/2?keyPrefix=app:`;

  async function assertFindsLetter(url, flags = '', env = {}) {
    const { status, stdout, stderr } = await run(url, `status --json ${flags}`.trim(), env);
    assert.match(stdout, /"openDeadLetters":1/, stderr);
    assert.deepEqual([status, stderr], [1, '']);
  }

  async function assertFails(url, line, message) {
    const { status, stdout, stderr } = await run(url, line);
    assert.match(stderr, message);
    assert.doesNotMatch(stdout + stderr, /hunter2/);
    assert.equal(status, 2);
  }

  for (const name of ['ioredis', 'redis']) {
    describe(`with ${name}`, () => {
      before(() => install(name));

      test('it takes a password, a database and both prefixes', () =>
        assertFindsLetter(`redis${urlOf(`127.0.0.1:${server.port}`)}`, '--prefix billing'));

      test('any node leads to the cluster', async () => {
        const owner = await cluster.ownerOf('queue-contract');
        const { port } = cluster.nodes.find((node) => node !== owner);
        await assertFindsLetter(`redis://127.0.0.1:${port}`);
      });

      test('rediss:// checks the certificate', {
        skip: !hasOpenssl && 'needs openssl',
      }, async (t) => {
        const key = join(folder, 'key.pem');
        const request =
          'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=test -addext subjectAltName=IP:127.0.0.1';
        spawnSync('openssl', [...request.split(' '), '-keyout', key, '-out', certificate]);
        const front = createServer(
          { key: readFileSync(key), cert: readFileSync(certificate) },
          (socket) => {
            const upstream = connect(server.connection);
            socket.on('error', () => {}).on('close', () => upstream.destroy());
            socket.pipe(upstream).pipe(socket);
          },
        );
        await once(front.listen(0, '127.0.0.1'), 'listening');
        t.after(() => front.close());
        const url = `rediss${urlOf(`127.0.0.1:${front.address().port}`)}`;
        await assertFindsLetter(url, '--prefix billing', { NODE_EXTRA_CA_CERTS: certificate });
        await assertFails(url, 'status', /self.signed certificate/);
      });

      test('a failure to connect names its cause, and not the password', async () => {
        const address = `127.0.0.1:${server.port}`;
        await assertFails(
          `redis${urlOf(address, 'hunter2')}`,
          'status',
          /refused the user name or the password/,
        );
        await assertFails(`redis://${address}`, 'status', /needs a password/);
        await assertFails(
          `redis${urlOf(`127.0.0.1:${await freePort()}`)}`,
          'status',
          /ECONNREFUSED/,
        );
      });
    });
  }

  test("a Sentinel's address is refused, with what to name instead", async (t) => {
    const sentinel = await startSentinel();
    t.after(sentinel.stop);
    await assertFails(`redis://127.0.0.1:${sentinel.port}`, 'status', /Sentinel.*current primary/);
  });

  test('only migrate refuses a Redis that could lose records', async (t) => {
    const lossy = await startRedis({ appendonly: 'no' });
    t.after(lossy.stop);
    const url = `redis://127.0.0.1:${lossy.port}`;
    await assertFails(url, 'migrate', /Set appendonly to yes/);
    for (const command of ['migrate --accept-data-loss', 'status']) {
      assert.equal((await run(url, command)).status, 0);
    }
  });

  test('without a client, it names one to install', async () => {
    install();
    await assertFails(`redis${urlOf(`127.0.0.1:${server.port}`)}`, 'status', /npm install ioredis/);
  });

  test("a URL that could be misread, or the other database's flag, is refused", async () => {
    install();
    for (const password of [PASSWORD, '1/hunter2', '1?hunter2', 'hunter2%']) {
      await assertFails(
        `redis://user:${password}@127.0.0.1:${server.port}`,
        'status',
        /percent-encoded/,
      );
    }
    await assertFails(`redis://127.0.0.1:${server.port}`, 'status --schema a', /use --prefix/);
    await assertFails(folder, 'status --prefix a', /use --schema/);
  });
});
