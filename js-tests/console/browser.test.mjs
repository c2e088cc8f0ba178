import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import express from 'express';
import { createConsole, serveConsole } from 'queue-contract/console';
import { TerminalError } from 'queue-contract/consumer';
import { launchChromium, skipWithoutChromium } from './chromium.mjs';
import { incident } from './incident.mjs';
import { ADA, billing, consoleOf, listen } from './setup.mjs';

describe('in Chromium', { skip: skipWithoutChromium }, () => {
  let browser;
  before(async () => {
    browser = await launchChromium();
  });
  after(() => browser.close());

  async function newPage(t) {
    const page = await browser.newPage();
    t.after(() => page.context().close());
    page.setDefaultTimeout(120_000);
    return page;
  }

  async function open(t, { store, consumers }) {
    const server = await serveConsole({ store, consumers, operator: ADA });
    t.after(server.close);
    const page = await newPage(t);
    await page.goto(server.url);
    return { page, server, home: page.url() };
  }

  /** Tabs to the first control whose text or name matches. */
  async function tabTo(page, pattern) {
    for (let left = 60; left > 0; left--) {
      await page.keyboard.press('Tab');
      const [name, outline] = await page.evaluate(() => {
        const focused = document.activeElement;
        return [focused.name || focused.textContent, getComputedStyle(focused).outlineStyle];
      });
      if (pattern.test(name) && name.length < 80) return assert.equal(outline, 'solid');
    }
    assert.fail(`Tab never reaches ${pattern}.`);
  }

  async function press(page, pattern) {
    await tabTo(page, pattern);
    await Promise.all([page.waitForEvent('load'), page.keyboard.press('Enter')]);
  }

  test('by keyboard: from a customer to the faulty field, and its correction', async (t) => {
    const system = billing();
    await system.run({ customer: 'cus_7', cents: '5', note: 'a private note' });
    const { page } = await open(t, system);
    await press(page, /^Find a job/);
    await page.waitForFunction(() => document.activeElement.name === 'q');
    await page.keyboard.type('cus_7');
    await press(page, /^Find$/);
    await press(page, /^Open dead letter 1/);
    assert.doesNotMatch(await page.content(), /private note/);
    await press(page, /^Show the body/);
    assert.match(await page.locator('.faulty').innerText(), /"cents": "5",/);
    await press(page, /^Correct/);
    await tabTo(page, /^body$/);
    const text = await page.getByRole('textbox').inputValue();
    await page.keyboard.press('ControlOrMeta+A');
    await page.keyboard.insertText(text.replace('"5"', '5'));
    await press(page, /^Check/);
    await press(page, /^Redrive 1 dead letter with this body/);
    await page.getByText('Redrove 1 dead letter').waitFor();
    await system.drain();
    assert.deepEqual(system.provider.charges, [
      { customer: 'cus_7', number: 1, cents: 5, note: 'a private note' },
    ]);
    await press(page, /^Continue/);
    assert.match(await page.locator('tbody').innerText(), /corrected.*by ada.*redriven.*by ada/s);
  });

  test('resolve, redrive with progress, discard and erase', async (t) => {
    const system = billing();
    await system.runMany(3, { fails: 'timeout' });
    await system.runMany(2, { fails: 'bug' });
    const { page, home } = await open(t, system);
    const click = (role, name) => page.getByRole(role, { name, exact: true }).click();
    const sees = (text) => page.getByText(text).waitFor();
    await click('link', 'OUTCOME_UNKNOWN');
    await click('link', 'Resolve…');
    await page.getByLabel('Not sent.').check();
    await click('button', 'Resolve 3 dead letters');
    await click('link', 'Continue');
    await click('link', 'Redrive…');
    await page.getByLabel('Messages a second').fill('1');
    await click('button', 'Redrive 3 dead letters');
    await sees('Redrove 3 dead letters.');
    system.provider.isMended = true;
    await system.drain();
    assert.equal(system.provider.charges.length, 3);

    await click('link', 'Dead letters');
    await page.getByLabel('Reason').selectOption('RETRIES_EXHAUSTED');
    await click('button', 'Filter');
    await click('link', 'Discard…');
    await click('button', 'Discard 2 dead letters');
    await sees('Discarded 2 dead letters.');
    await page.goto(`${home}?page=jobs&q=cus_1`);
    await click('link', 'Erase this subject…');
    await click('button', 'Erase 10 records');
    await sees('Erased 10 records.');
    assert.deepEqual(await system.store.subjectHistory('cus_1'), []);
  });

  /** Runs in the page. Returns what is cut off, unlabelled, or too faint by WCAG's AA. */
  function flaws() {
    const luminance = (colour) =>
      colour
        .match(/\d+/g)
        .slice(0, 3)
        .map((value) => (value <= 10 ? value / 3294 : ((value / 255 + 0.055) / 1.055) ** 2.4))
        .reduce((sum, value, at) => sum + value * [0.2126, 0.7152, 0.0722][at], 0.05);
    function background(element) {
      const { backgroundColor } = getComputedStyle(element);
      return backgroundColor.endsWith(', 0)') ? background(element.parentElement) : backgroundColor;
    }
    for (const details of document.querySelectorAll('details')) details.open = true;
    const found = [...document.querySelectorAll('body *')].flatMap((element) => {
      const hasText = [...element.childNodes].some((node) => node.data?.trim());
      const contrast = luminance(getComputedStyle(element).color) / luminance(background(element));
      return [
        element.getBoundingClientRect().right > innerWidth && 'cut off',
        hasText && Math.max(contrast, 1 / contrast) < 4.5 && 'faint',
        element.matches('input:not([type=hidden]), select, textarea') &&
          !element.labels.length &&
          'no label',
      ].flatMap((flaw) => (flaw ? `${flaw}: ${element.outerHTML.slice(0, 80)}` : []));
    });
    return { found: found.slice(0, 3), isDark: luminance(background(document.body)) < 0.5 };
  }

  test('every page fits a phone, can be read in light and dark, and loads nothing', async (t) => {
    const { pages, ...system } = await incident(1);
    const { page, home } = await open(t, system);
    const [requests, complaints] = [[], []];
    page.on('request', (request) => requests.push(request.url()));
    page.on('console', (message) => !/404/.test(message.text()) && complaints.push(message.text()));
    await page.setViewportSize({ width: 320, height: 640 });
    for (const [name, address] of Object.entries(pages)) {
      const response = await page.goto(home + address);
      assert.equal(response.status(), name === 'not-found' ? 404 : 200);
      for (const colorScheme of ['light', 'dark']) {
        await page.emulateMedia({ colorScheme });
        const expected = { found: [], isDark: colorScheme === 'dark' };
        assert.deepEqual(await page.evaluate(flaws), expected, `${name}, ${colorScheme}`);
      }
    }
    assert.deepEqual(
      requests,
      Object.values(pages).map((address) => home + address),
    );
    assert.deepEqual(complaints, []);
  });

  /** Runs in the page. Returns the words of table cells that are broken over more than `most` lines. */
  function brokenWords(most) {
    for (const details of document.querySelectorAll('details')) details.open = true;
    const texts = document.createTreeWalker(document.querySelector('main'), NodeFilter.SHOW_TEXT);
    const broken = [];
    for (let node = texts.nextNode(); node; node = texts.nextNode()) {
      if (!node.parentElement.closest('td, th')?.checkVisibility()) continue;
      for (const { 0: word, index } of node.data.matchAll(/\w+/g)) {
        const range = new Range();
        range.setStart(node, index);
        range.setEnd(node, index + word.length);
        if (range.getClientRects().length > (word.length > 20 ? most : 1)) broken.push(word);
      }
    }
    return broken;
  }

  test('long names leave every column readable, and no short word is broken', async (t) => {
    const reason = 'THE_PROVIDER_HAS_REFUSED_THE_SENDERS_DOMAIN_1';
    const name = 'billing_of_enterprise_customers_in_the_europe';
    const system = billing({ name, handler: () => Promise.reject(new TerminalError(reason)) });
    await system.runMany(2);
    await system.receive('[');
    const { page, home } = await open(t, system);
    for (const width of [1280, 320]) {
      await page.setViewportSize({ width, height: 800 });
      for (const address of ['', '?page=dead-letters', '?page=discard']) {
        await page.goto(home + address);
        assert.deepEqual(await page.evaluate(brokenWords, 3), [], `${address} at ${width}`);
      }
    }
  });

  test('payload text stays text, and the policy would stop it if it did not', async (t) => {
    const markup = `"'></textarea></title><img id=made src=x><script>window.ran = 1</script>`;
    const system = billing({ name: markup, handler: () => Promise.reject(new Error(markup)) });
    const body = JSON.stringify({ customer: markup, number: 1, cents: 1, [markup]: markup });
    await system.consumer.process(body, { type: markup, messageId: markup });
    const consumers = { [markup]: system.consumers.billing };
    const { page, home } = await open(t, { ...system, consumers });
    for (const name of ['overview', 'dead-letters', 'body', 'edit', 'jobs', 'redrive', 'erase']) {
      const about = name === 'jobs' ? { q: markup } : { id: 1, subject: markup, type: markup };
      const query = { page: name, ...about };
      await page.goto(`${home}?${new URLSearchParams(query)}`);
      assert.match(await page.locator('main').innerText(), /<script>window\.ran/, name);
      assert.equal(await page.locator('#made, script').count(), 0, name);
    }
    const ran = await page.evaluate(() => {
      document.body.append(
        Object.assign(document.createElement('script'), { text: 'window.ran = 1' }),
      );
      return window.ran;
    });
    assert.equal(ran, undefined);
  });

  test('the token leaves the address bar, and no other port is sent the cookie', async (t) => {
    const { page, server, home } = await open(t, billing());
    assert.ok(!home.includes(new URL(server.url).searchParams.get('token')));
    assert.equal(await page.evaluate('document.cookie'), '');
    const second = await serveConsole({ store: billing().store });
    t.after(second.close);
    await page.goto(second.url);
    const neighbour = await listen(t, ({ headers }, response) => response.end(`${headers.cookie}`));
    assert.equal(await (await page.goto(neighbour)).text(), 'undefined');
    assert.equal((await page.goto(home)).status(), 200);
  });

  // Browsers say where a request is from in one way to loopback, and in another over plain HTTP.
  for (const host of ['127.0.0.1', 'ops.test']) {
    test(`at ${host}, another site can link to it, but not act, read or frame`, async (t) => {
      const system = billing();
      await system.run({ fails: 'bug' });
      const ops = createConsole({ store: system.store, authorize: () => ADA });
      const allowEveryOrigin = (_, response, next) => {
        response.set('access-control-allow-origin', '*');
        next();
      };
      const app = express().use(allowEveryOrigin, express.urlencoded()).use('/queues', ops.node);
      const home = `${await listen(t, app)}/queues`.replace('127.0.0.1', host);
      const genuine = await consoleOf(system).get('?page=discard');
      const inputs = genuine.html.match(/<input type="hidden".*?>/g);
      const other = await listen(t, (_, response) =>
        response.setHeader('content-type', 'text/html').end(`<iframe src="${home}"></iframe>
          <a href="${home}?page=discard">link</a>
          <form method=post action="${home}?page=discard">${inputs.join('')}<button>send</button></form>`),
      );
      const page = await newPage(t);
      await page.goto(other);
      assert.doesNotMatch(await page.frames()[1].content(), /queue-contract/);
      const read = await page.evaluate((url) => fetch(url).then((answer) => answer.text()), home);
      assert.match(read, /Not allowed/);
      await page.getByText('send').click();
      await page.getByRole('heading', { name: 'Not allowed' }).waitFor();
      assert.deepEqual(await system.open(), ['1']);

      await page.goto(other);
      await page.getByText('link').click();
      await page.getByRole('button', { name: 'Discard 1 dead letter' }).click();
      await page.getByText('Discarded 1 dead letter').waitFor();
    });
  }
});
