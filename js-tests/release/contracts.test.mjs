// The contract files, the messages and the hashes of each release keep their meaning.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as keys from '../../pkg/esm/internals.js';
import { decodeJob } from '../../pkg/esm/internals.js';
import * as api from './entry-points.mjs';
import { fixture } from './fixtures.mjs';

const files = { ...fixture('0.2.0/contracts.json'), first: fixture('0.1.0/contract.json') };

test('each contract file opens, and is written again as it was', () => {
  for (const [name, file] of Object.entries(files)) {
    assert.equal(JSON.stringify(api.defineContract(file)), JSON.stringify(file), name);
  }
});

test("0.1.0's messages decode, and are published as the same bytes", async () => {
  const contracts = { ...api, invoice: api.defineContract(files.first) };
  for (const { contract: name, value, body } of fixture('0.1.0/messages.json')) {
    const transport = api.memoryTransport();
    await api.createProducer({ contract: contracts[name], transport }).publish(value);
    assert.equal(`${transport.messages[0].body}`, body);
    assert.deepEqual(api.decodeForConsume(body, contracts[name]), value);
  }
});

test("0.2.0's messages decode, dates and all, and are published as the same bytes", () => {
  const decoded = fixture('0.2.0/messages.json').map(({ contract: name, body }) => {
    const contract = api.defineContract(files[name]);
    const value = api.decodeForConsume(body, contract);
    assert.equal(`${api.encodeForPublish(value, contract)}`, body);
    return value;
  });
  const at = new Date('2026-03-01T10:00:05Z');
  assert.deepEqual([decoded[1].leaves, decoded[1].grams], [at, -(2n ** 64n)]);
  assert.deepEqual(decoded[3].event, { type: 'paid', at, cents: 5n });
  assert.deepEqual(decoded[4].event, { type: 'noted', at: '1' });
});

const vectors = fixture('0.2.0/hashes.json');

test("a message's content, comparable, job and subject hashes are those that were stored", () => {
  for (const vector of vectors.messages) {
    const contract = api.defineContract(vectors.contracts[vector.contract]);
    const job = decodeJob(Buffer.from(vector.body), contract);
    assert.equal(keys.sha256(job.content), vector.contentHash, vector.body);
    const { key, spelledKey = key, subjects } = job.identity;
    assert.equal(keys.sha256(job.spelledComparable), vector.comparableHash, vector.body);
    assert.equal(keys.jobKey(vector.consumer, spelledKey), vector.jobKey, vector.body);
    assert.equal(keys.subjectHash(subjects[0]), vector.subjectHash, vector.body);
  }
});

test('step keys, tombstones and the hashes of letters are those that were stored', () => {
  for (const { jobKey, step, stepKey } of vectors.steps) {
    assert.equal(keys.stepKey(jobKey, step), stepKey);
  }
  for (const { subject, subjectHash, tombstone } of vectors.subjects) {
    assert.equal(keys.subjectHash(subject), subjectHash);
    assert.equal(keys.tombstoneOf(keys.subjectHash(subject)), tombstone);
  }
  for (const { body, type, carriedKey, letterHash } of vectors.letters) {
    assert.equal(keys.letterHash(keys.sha256(body), type, carriedKey), letterHash);
  }
});
