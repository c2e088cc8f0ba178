// Services that were written for each release, and the messages that they left in their queues. They
// share a file because the brokers are slow to start.
import assert from 'node:assert/strict';
import { execFile, execFileSync, spawnSync } from 'node:child_process';
import { copyFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { promisify } from 'node:util';
import { SendMessageCommand } from '@aws-sdk/client-sqs';
import { commands, FILES } from '../../fixtures/releases/0.1.0/commands.mjs';
import { invoicer, JOBS } from '../../fixtures/releases/0.1.0/records.mjs';
import { root } from '../../scripts/shell.mjs';
import { skipWithoutPostgres, startPostgres } from '../support/postgres.mjs';
import { linkDependencies, projectWithTarball } from '../support/tarball.mjs';
import { until } from '../support/until.mjs';
import { skipWithoutBrokers, startBrokers } from './brokers.mjs';
import * as main from './entry-points.mjs';
import {
  assertStillHas,
  fixture,
  fixtureText,
  fixtureUrl,
  RELEASES,
  restoreRedis,
} from './fixtures.mjs';
import { upgradedProgram } from './upgrade-steps.mjs';

const skip = skipWithoutPostgres || skipWithoutBrokers;
const [postgres, brokers] = skip ? [] : await Promise.all([startPostgres(), startBrokers()]);
after(() => Promise.all([postgres?.stop(), brokers?.stop()]));

describe('from the packed package', { skip }, () => {
  let cwd;
  before(() => {
    cwd = projectWithTarball().folder;
    const peers = ['@aws-sdk', '@electric-sql', 'amqplib', 'bullmq', 'ioredis', 'pg'];
    linkDependencies(cwd, [...peers, '@types', 'zod']);
    copyFileSync(fixtureUrl('0.1.0/contract.json'), join(cwd, 'contract.json'));
    for (const [file, text] of Object.entries(FILES)) writeFileSync(join(cwd, file), text);
  });
  after(() => rmSync(cwd, { recursive: true }));

  for (const release of RELEASES) {
    test(`the program of ${release} type-checks, after the changelog's steps`, () => {
      writeFileSync(join(cwd, 'program.mts'), upgradedProgram(release));
      const tsc = join(root, 'node_modules/typescript/bin/tsc');
      const flags = '--strict --skipLibCheck --module nodenext --target es2022 --types node';
      const args = [tsc, ...flags.split(' '), 'program.mts'];
      const { stdout, status } = spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
      assert.deepEqual({ stdout, status }, { stdout: '', status: 0 });
    });

    test('and then it runs', async () => {
      const servers = JSON.stringify({
        postgres: postgres.url,
        redisPort: brokers.bullmq.port,
        rabbitmq: brokers.rabbitmq.url,
        sqsPort: brokers.sqs.port,
      });
      const options = { cwd, timeout: 300_000 };
      const { stdout } = await promisify(execFile)(
        process.execPath,
        ['program.mjs', servers],
        options,
      );
      assert.equal(stdout, 'Done.\n');
    });
  }

  test('the commands of 0.1.0 give the same exit codes and results', async (t) => {
    await postgres.pool().query(fixtureText('0.1.0/database.sql'));
    const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.com'];
    for (const args of ['init', 'add contract.json', 'commit --no-gpg-sign --message=Test']) {
      execFileSync('git', [...identity, ...args.split(' ')], { cwd, stdio: 'pipe' });
    }
    const { jobKey } = fixture('0.1.0/database.json').histories.completed;
    const options = { cwd, env: { ...process.env, DATABASE_URL: postgres.url } };
    const bin = join(cwd, 'node_modules/.bin/queue-contract');
    for (const [line, exitCode, printed] of commands({ jobKey, databaseUrl: postgres.url })) {
      await t.test(line.slice(0, 60), async () => {
        const running = promisify(execFile)(bin, line.split(' '), options);
        const { code = 0, stdout, stderr } = await running.catch((failed) => failed);
        assert.equal(code, exitCode, stderr);
        if (printed instanceof RegExp) assert.match(stdout, printed);
        else if (printed) assertStillHas(stdout.trim().split('\n').map(JSON.parse), printed);
      });
    }
  });
});

/** Puts back what each broker held: a message that had been retried, and a new one. */
const RESTORE = {
  async bullmq({ redis }, held) {
    await redis.flushall();
    await restoreRedis(redis, held);
  },
  async rabbitmq({ channel }, held) {
    for (const { body, properties } of held) {
      channel.sendToQueue('invoices', Buffer.from(body), properties);
    }
    await channel.waitForConfirms();
  },
  async sqs({ client, urlOf }, held) {
    for (const { Body: MessageBody, MessageAttributes } of held) {
      const QueueUrl = urlOf('invoices');
      await client.send(new SendMessageCommand({ QueueUrl, MessageBody, MessageAttributes }));
    }
  },
};

for (const release of RELEASES) {
  for (const [name, restore] of Object.entries(RESTORE)) {
    test(`what ${release} left in ${name} is handled, with its trace, and can be retried`, {
      skip,
    }, async (t) => {
      const broker = brokers[name];
      const schema = `${name}_${release.replaceAll('.', '_')}`;
      const store = main.postgresStore(postgres.pool(), { schema });
      await store.migrate();
      await broker.createQueue('invoices');
      await restore(broker, fixture(`${release}/${name}.json`));
      const handled = [];
      const consumer = invoicer(main, store, (job, ctx) => {
        if (ctx.attempt === 1) throw new Error('Try again.');
        handled.push(job);
      });
      const traces = new Set();
      const watched = Object.create(consumer, {
        process: {
          value(body, delivery) {
            traces.add(delivery.traceContext.traceparent);
            return consumer.process(body, delivery);
          },
        },
      });
      const worker = await broker.worker(main, 'invoices', watched);
      t.after(() => worker.stop());
      await until(() => handled.length === 2);
      handled.sort((a, b) => a.invoice_no - b.invoice_no);
      assert.deepEqual(handled, [JOBS.completed, JOBS.waiting]);
      const recorded = fixtureText(`${release}/${name}.json`).match(/00-\w{32}-\w{16}-01/g);
      assert.deepEqual(traces, new Set(recorded));
    });
  }
}
