// The packed package on each runtime in the manual's table.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { after, describe, test } from 'node:test';
import { buildSync } from 'esbuild';
import { Miniflare, Response } from 'miniflare';
import { chromium } from 'playwright-core';
import { findChromium } from '../../scripts/chromium.mjs';
import { root } from '../../scripts/shell.mjs';
import { assertObserved, cases, texts } from '../support/fixtures.mjs';
import { install } from '../support/server-process.mjs';
import { projectWithTarball } from '../support/tarball.mjs';

const { folder: project } = projectWithTarball();
after(() => rmSync(project, { recursive: true }));
for (const path of ['runtimes', 'support/run-fixture.mjs']) {
  cpSync(join(root, 'js-tests', path), join(project, path), { recursive: true });
}

const order = { id: 'é😀', lines: [{ sku: 'a', cents: 1250.5, gift: false, note: null }] };

/** A module that has `run` and its `input`. */
function program(name, code) {
  const header = `import { run } from './runtimes/boundary-program.mjs';
    const input = JSON.parse(${JSON.stringify(JSON.stringify({ cases, texts, order }))});`;
  writeFileSync(join(project, name), `${header}\n${code}`);
  return name;
}

function assertPassed(json, encodesTo) {
  const { observations, ...rest } = JSON.parse(json);
  assert.deepEqual(rest, { order, warnings: 1, encodesTo });
  for (const [at, fixture] of cases.entries()) assertObserved(observations[at], fixture);
}

const NODE_VERSIONS = [20, 22, 24, 25, 26];

for (const [name, spec, command] of [
  ...NODE_VERSIONS.map((version) => [`node-${version}`, `nodejs=${version}`, ['node']]),
  ['bun', 'bun=1', ['bun', '--no-install']],
  ['deno', 'deno=2', ['deno', 'run', '--no-remote', '--allow-write=.']],
]) {
  const { bin, skip } = install(name, spec);
  test(name, { skip }, () => {
    const code = `import { writeFileSync } from 'node:fs'; writeFileSync('${name}.json', run(input));`;
    const args = [...command.slice(1), program(`${name}.mjs`, code)];
    const env = { HOME: project, DENO_NO_UPDATE_CHECK: '1', DO_NOT_TRACK: '1' };
    execFileSync(join(bin, command[0]), args, { cwd: project, env, stdio: 'pipe' });
    assertPassed(readFileSync(join(project, `${name}.json`), 'utf8'), 'Buffer');
  });
}

function bundle(entry, options) {
  const entryPoints = [join(project, entry)];
  const outdir = join(project, 'bundles');
  return buildSync({ entryPoints, outdir, bundle: true, write: false, ...options }).outputFiles;
}

const executablePath = findChromium();

test('Chromium', { skip: !executablePath && 'chromium is not on the PATH' }, async (t) => {
  const [{ text: content }] = bundle(program('page.mjs', 'globalThis.start = () => run(input);'));
  const args = ['--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND'];
  const browser = await chromium.launch({ executablePath, args });
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.addScriptTag({ content });
  assertPassed(await page.evaluate('start()'), 'Uint8Array');
});

describe('workerd', () => {
  /** Bundles as Wrangler does. All that the worker fetches goes to `outboundService`. */
  function startWorker(t, entry, settings) {
    const files = bundle(entry, {
      format: 'esm',
      conditions: ['workerd', 'worker', 'browser'],
      external: ['node:*'],
      loader: { '.wasm': 'copy' },
    });
    const modules = files
      .map(({ path, contents }) => ({
        type: path.endsWith('.wasm') ? 'CompiledWasm' : 'ESModule',
        path: basename(path),
        contents,
      }))
      .sort((a, b) => b.type.localeCompare(a.type));
    const outboundService = () => Response.error();
    const options = { modules, compatibilityDate: '2025-05-05', cf: false, outboundService };
    const worker = new Miniflare({ ...options, ...settings });
    t.after(() => worker.dispose());
    return (init) => worker.dispatchFetch('http://localhost/', init);
  }

  test('the boundary, without nodejs_compat', async (t) => {
    const code = 'export default { fetch: () => new Response(run(input)) };';
    const response = await startWorker(t, program('worker.mjs', code))();
    const text = await response.text();
    assert.equal(response.status, 200, text);
    assertPassed(text, 'Uint8Array');
  });

  test('guardWebhook and httpTransport, with nodejs_compat', async (t) => {
    const published = [];
    const fetchWorker = startWorker(t, 'runtimes/webhook-worker.mjs', {
      compatibilityFlags: ['nodejs_compat'],
      async outboundService(request) {
        const key = request.headers.get('idempotency-key');
        const isFirst = published.push({ key, body: await request.text() }) === 1;
        return new Response('{}', { status: isFirst ? 503 : 200 });
      },
    });
    async function post(body, signature = btoa(body)) {
      const headers = { 'content-type': 'application/json', 'x-signature': signature };
      const response = await fetchWorker({ method: 'POST', body, headers });
      await response.text();
      return response.status;
    }
    const body = '{"customer_id":"c","digest_ref":"d","job_id":"j","schema_version":1}';

    assert.equal(await post(body), 202);
    const { key } = published[0];
    assert.ok(key);
    assert.deepEqual(published, [
      { key, body },
      { key, body },
    ]);

    // Requests that run at once share the producer, but workerd lets them share no I/O.
    const many = await Promise.all(Array.from({ length: 40 }, () => post(body)));
    assert.deepEqual(new Set(many), new Set([202]));

    assert.equal(await post(body, 'forged'), 401);
    assert.equal(await post('{"schema_version":1}'), 422);
    assert.equal(published.length, 42);
  });
});
