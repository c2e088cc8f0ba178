// Runs the cases that fixtures/README.md describes.
import assert from 'node:assert/strict';
import { isUtf8 } from 'node:buffer';
import { readdirSync, readFileSync } from 'node:fs';
import { describe, test } from 'node:test';
import * as api from 'queue-contract';

const folder = new URL('../../fixtures/', import.meta.url);
const read = (path) => JSON.parse(readFileSync(new URL(path, folder), 'utf8'));
const builtIn = { weeklyDigest: api.weeklyDigest, userReminder: api.userReminder };
const texts = read('texts.json');
const natives = {
  bigint: 7n,
  number: Number.NaN,
  bytes: Buffer.from('%PDF'),
  Date: new Date(0),
  Map: new Map([[1, 2]]),
  Set: new Set([1]),
};

function bytesOf(part) {
  if (typeof part === 'string') return Buffer.from(part);
  if (part.use) return Buffer.from(texts[part.use]);
  if (part.hex) return Buffer.from(part.hex, 'hex');
  if (part.repeat) return Buffer.from(part.repeat.repeat(part.times));
  return Buffer.from(part.native ? JSON.stringify(part) : '');
}

function assemble(parts) {
  const pieces = parts.map(bytesOf);
  const at = parts.findIndex((part) => part.pad);
  if (at >= 0) {
    const room = parts[at].toBytes - Buffer.concat(pieces).length;
    const unit = Buffer.byteLength(parts[at].pad);
    pieces[at] = Buffer.from(parts[at].pad.repeat(room / unit) + 'x'.repeat(room % unit));
  }
  return Buffer.concat(pieces);
}

function observe(result, contract) {
  if (result.ok) {
    const bytes = Buffer.isBuffer(result.value)
      ? result.value
      : api.encodeForPublish(
          result.value,
          contract.with({ publishVersions: undefined, unknownFields: 'schema' }),
        );
    return { version: result.version, bytes: bytes.length, canonical: bytes.toString() };
  }
  const { error } = result;
  assert.ok(error instanceof api.InvalidMessageError);
  const issues = error.issues
    .map(({ path, keyword }) => ({ path, keyword }))
    .sort((a, b) => (a.path < b.path ? -1 : 1));
  return {
    ...error,
    message: error.message,
    issues,
    issueCount: issues.length,
    largestField: error.largestFields?.[0]?.path,
  };
}

function check(found, expect, side) {
  assert.equal(found.code, expect.code, found.message);
  assert.equal(found.version, expect.version);
  for (const [name, expected] of Object.entries(expect)) {
    if (name === (side === 'publish' ? 'offset' : 'largestField')) continue;
    if (name === 'hint') assert.ok(found.hint?.includes(expected), found.hint);
    else if (name === 'canonical') assert.equal(found.canonical, assemble(expected).toString());
    else assert.deepEqual(found[name], expected, name);
  }
}

for (const file of readdirSync(new URL('cases', folder))) {
  describe(file, () => {
    for (const { name, contract: named, message, sides, expect } of read(`cases/${file}`)) {
      test(name, () => {
        const contract = typeof named === 'string' ? builtIn[named] : api.defineContract(named);
        const bytes = assemble(message);
        if (sides.includes('consume')) {
          for (const body of isUtf8(bytes) ? [bytes, bytes.toString()] : [bytes]) {
            const result = api.tryDecodeForConsume(body, contract);
            check(observe(result, contract), expect, 'consume');
            if (result.ok)
              assert.deepEqual(result.value, JSON.parse(new TextDecoder().decode(bytes)));
          }
        }
        if (sides.includes('publish')) {
          const value = JSON.parse(bytes, (_, parsed) =>
            parsed?.native ? natives[parsed.native] : parsed,
          );
          check(observe(api.tryEncodeForPublish(value, contract), contract), expect, 'publish');
        }
      });
    }
  });
}

test('the fixtures hold the built-in contracts as they are', () => {
  for (const [name, contract] of Object.entries(builtIn)) {
    assert.deepEqual(contract.toJSON(), read(`contracts/${name}.json`));
  }
});
