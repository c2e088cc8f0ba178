// The manual's routes for Express and Fastify, run as they are printed.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { compileFunction } from 'node:vm';
import express from 'express';
import Fastify from 'fastify';
import { userReminder } from 'queue-contract';
import { createProducer, guardWebhook } from 'queue-contract/producer';
import { memoryTransport } from 'queue-contract/testing';
import { reminder } from './commands.mjs';
import { serve } from './local-server.mjs';

const page = readFileSync(new URL('../../docs/guides/webhooks.md', import.meta.url), 'utf8');

function listenWithFastify(t, app) {
  t.after(() => app.close());
  return app.listen({ port: 0, host: '127.0.0.1' });
}

for (const [name, app, listen] of [
  ['Express', express(), serve],
  ['Fastify', Fastify({ forceCloseConnections: true }), listenWithFastify],
]) {
  test(name, async (t) => {
    const [, code] = new RegExp(`^In ${name},.*?\`\`\`js(.*?)\`\`\``, 'ms').exec(page);
    const transport = memoryTransport();
    const options = { contract: userReminder, verify: false };
    const producer = createProducer({ contract: userReminder, transport });
    const scope = { app, express, guardWebhook, options, producer };
    compileFunction(code, Object.keys(scope))(...Object.values(scope));

    const url = `${await listen(t, app)}/hooks/reminders`;
    const headers = { 'content-type': 'application/json' };
    const post = (body) => fetch(url, { method: 'POST', headers, body });
    assert.equal((await post(JSON.stringify(reminder()))).status, 202);
    assert.equal((await (await post('{')).json()).code, 'MALFORMED_JSON');
    assert.equal(transport.messages.length, 1);
  });
}
