import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { root } from '../../scripts/shell.mjs';
import { project } from '../support/command-line.mjs';

const each = (line) => Array.from({ length: 200 }, (_, n) => line(n)).join('\n');
const SERVICE = `
import { defineCatalog } from 'queue-contract';
import { bullmqProcessor } from 'queue-contract/bullmq';
import { createProducer } from 'queue-contract/producer';
import { memoryTransport } from 'queue-contract/testing';
import { z } from 'zod';
const catalog = defineCatalog({ name: 'large', contracts: {
${each((n) => `t${n}: z.object({ id: z.string(), f${n}: z.number() }),`)} } });
bullmqProcessor({ catalog, handlers: {
${each((n) => (n === 77 ? '' : `t${n}: (job) => job.f${n},`))} } });
const producer = createProducer({ catalog, transport: memoryTransport() });
${each((n) => `producer.publish('t${n}', { id: ${n === 3 ? 3 : "''"}, f${n}: 1 });`)}
producer.publishAll([{ name: 't4', data: { id: '', f4: '' } }]);`;

for (const compiler of ['typescript', 'typescript-5.4']) {
  test(`in a catalog of 200 types, each mistake is one line that names it: ${compiler}`, (t) => {
    const { cwd } = project(t, { 'service.mts': SERVICE });
    const settings = '--strict --noEmit --skipLibCheck --target es2022 --module nodenext'.split(
      ' ',
    );
    const args = [join(root, 'node_modules', compiler, 'bin/tsc'), ...settings, 'service.mts'];
    const { stdout } = spawnSync(process.execPath, args, { cwd, encoding: 'utf8' });
    assert.deepEqual(
      stdout
        .trimEnd()
        .split('\n')
        .map((line) => /TS\d+: (.*?)( in type.*)?$/.exec(line)?.[1]),
      [
        "Property 't77' is missing",
        "Type 'number' is not assignable to type 'string'.",
        "Type 'string' is not assignable to type 'number'.",
      ],
    );
  });
}
