// The console in a browser, beside workers that run on real brokers.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import nodemailer from 'nodemailer';
import { serveConsole } from 'queue-contract/console';
import { postgresStore } from 'queue-contract/postgres';
import { createTables } from '../../examples/weekly-digest/customers.mjs';
import { startInbox } from '../../examples/weekly-digest/demo/inbox.mjs';
import { createDigestMailer } from '../../examples/weekly-digest/mailer.mjs';
import { publishWeek } from '../../examples/weekly-digest/publish-week.mjs';
import * as bullmq from '../brokers/drivers/bullmq.mjs';
import * as rabbitmq from '../brokers/drivers/rabbitmq.mjs';
import * as sqs from '../brokers/drivers/sqs.mjs';
import { useServer } from '../brokers/setup.mjs';
import { project } from '../support/command-line.mjs';
import { skipWithoutPostgres, startPostgres } from '../support/postgres.mjs';
import { until } from '../support/until.mjs';
import { launchChromium, skipWithoutChromium } from './chromium.mjs';
import { ADA } from './setup.mjs';

describe('in Chromium', { skip: skipWithoutChromium || skipWithoutPostgres }, () => {
  let [browser, postgres, db] = [];
  before(async () => {
    [browser, postgres] = await Promise.all([launchChromium(), startPostgres()]);
    db = postgres.pool();
    await createTables(db);
    await db.query(`INSERT INTO customers (id, name, email)
      SELECT 'c' || n, 'Shop', n || '@example.com' FROM generate_series(1, 25) n`);
  });
  after(() => Promise.all([browser.close(), postgres.stop()]));

  /** The digest example, with a week published and a mail server that answers 451. */
  async function outage(t, { transport, start }, schema, options) {
    const store = postgresStore(db, { schema });
    await store.migrate();
    const provider = { isDown: true };
    const refusal = Object.assign(new Error('Try again later'), { responseCode: 451 });
    const inbox = await startInbox({
      onRcptTo: (_, __, done) => done(provider.isDown ? refusal : undefined),
    });
    const smtp = nodemailer.createTransport(inbox.url);
    const worker = await start(createDigestMailer({ db, store, smtp, ...options }));
    await publishWeek({ db, store, transport }, '2026-08-10');
    const consumers = { 'digest-mailer': { transport } };
    const server = await serveConsole({ store, consumers, operator: ADA });
    const page = await browser.newPage();
    t.after(() => Promise.all([page.context().close(), server.close(), inbox.stop()]));
    await page.goto(server.url);
    async function shows(pattern, withinMs) {
      const text = () => page.reload().then(() => page.locator('main').innerText());
      await until(async () => pattern.test(await text()), withinMs);
    }
    return { store, provider, inbox, worker, page, shows };
  }

  for (const driver of [bullmq, rabbitmq, sqs]) {
    describe(driver.system, { skip: driver.skip }, () => {
      const setup = useServer(driver);

      test('the letters of an outage are redriven, and each mail leaves once', async (t) => {
        const options = { retry: { maxAttempts: 1 }, breaker: false };
        const system = await outage(t, await setup(t), `redrive_${driver.system}`, options);
        const { page, inbox } = system;
        await system.shows(/Open dead letters\s+25/);
        system.provider.isDown = false;
        await page.getByRole('link', { name: 'RETRIES_EXHAUSTED' }).click();
        await page.getByRole('link', { name: 'Redrive…' }).click();
        await page.getByRole('button', { name: 'Redrive 25 dead letters' }).click();
        await page.getByText('Redrove 25 dead letters.').waitFor();
        await until(async () => (await system.store.status())[0].jobs.completed === 25);
        assert.equal(new Set(inbox.mails.map(({ to }) => to)).size, 25);
        assert.equal(inbox.mails.length, 25);
      });

      if (driver !== bullmq) return;
      test('with no option set, the overview and the command tell of an outage, and of its end', async (t) => {
        const { store, provider, worker, page, shows } = await outage(t, await setup(t), 'outage');
        await shows(/Failing since.*EENVELOPE-451.*Paused by the breaker: 1 of 1 worker/s, 30_000);
        assert.doesNotMatch(await page.locator('main').innerText(), /healthy|too few workers/);
        const status = project(t).run(`status --database ${postgres.url} --schema outage`);
        assert.equal(status.status, 1);
        assert.match(status.stdout, /paused.*Failing since.*EENVELOPE-451.*by the breaker/s);
        assert.equal((await store.health())[0].activity.condition, 'paused');

        provider.isDown = false;
        await shows(/recent failures/);
        await worker.stop();
        await shows(/no worker/, 5_000);
      });
    });
  }
});
