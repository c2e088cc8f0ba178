// A public suite may be absent, but CI must not pass by skipping one that should be there.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { tmpdir } from 'node:os';
import { test } from 'node:test';

function askForAbsentSuite(settings) {
  const suites = new URL('../support/suites.mjs', import.meta.url);
  const code = `import('${suites}').then(({ missing }) => console.log(missing('no-such-suite')))`;
  const env = { QUEUE_CONTRACT_SUITES: tmpdir(), ...settings };
  return spawnSync(process.execPath, ['--eval', code], { env, encoding: 'utf8' });
}

test('a missing suite is skipped, except in CI', () => {
  assert.match(askForAbsentSuite({}).stdout, /no-such-suite is not there/);
  const { status, stderr } = askForAbsentSuite({ CI: 'true' });
  assert.equal(status, 1);
  assert.match(stderr, /CI needs .*no-such-suite/);
});
