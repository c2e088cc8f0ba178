// Our stores, under the suite that the package exports.
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { conformanceTests } from 'queue-contract/store';
import {
  assertHas,
  digest,
  inMemory,
  onPGlite,
  onPostgresJs,
  onServer,
  throwing,
} from './setup.mjs';

for (const onStore of [inMemory, onPGlite, onServer, onPostgresJs]) {
  onStore((open) => {
    for (const { name, run } of conformanceTests(open)) test(name, run);
  });
}

inMemory((open) => {
  test("errors from the package's CommonJS copy mean the same", async () => {
    const other = createRequire(import.meta.url)('queue-contract/consumer');
    const worker = (await open()).consumer(throwing(new other.TerminalError('GONE')));
    assertHas(await worker.process(digest()), { reason: 'GONE' });
  });
});
