// The steps of CHANGELOG.md, as edits to the programs that were written for each release.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { fixtureText } from './fixtures.mjs';

const changelog = readFileSync(new URL('../../CHANGELOG.md', import.meta.url), 'utf8');

/** Each names its step in the changelog, and then a text of the program and what replaces it. */
const EDITS = {
  '0.1.0': [
    [
      '`payloads.get`',
      'store.payloads.get(stored.ref)',
      "store.payloads.get(stored.ref, { subject: 'ann' })",
    ],
    ['`publishAll`', 'await producer.publishAll(', 'await producer.publishAllSettled('],
    [
      '`groupId`',
      '9aceff86fa9d5d3a6a57f7ac57e598bf9d476c8bcf5503de0385c500e0278945',
      '9709202e090a03088c3ba9a1655fbbf46bfcf286653b4e0621991dd584d7001e',
    ],
    [
      '`sqsLambdaHandler`',
      'sqs.sqsLambdaHandler(client, onLambda)',
      'sqs.sqsLambdaHandler(client, { ...onLambda, reportsBatchItemFailures: true })',
    ],
  ],
  '0.2.0': [
    ['Undeclared fields', 'z.object({ id: z.string() })', 'z.looseObject({ id: z.string() })'],
    ["A library's schema", 'schema: Positive }', 'schema: Positive, parse: false }'],
    ['`guardWebhook`', '{ contract: invoice }', '{ contract: invoice, verify: false }'],
    [
      '`redisStore`',
      "{ prefix: 'billing', timeoutMs: 60_000 }",
      "{ prefix: 'billing', timeoutMs: 60_000, acceptDataLoss: true }",
    ],
    ['`prune`', 'deadLettersMs: 0 }', 'deadLettersMs: 0, openDeadLettersMs: 0 }'],
  ],
};

export function upgradedProgram(release) {
  return EDITS[release].reduce(
    (program, [step, from, to]) => {
      assert.ok(changelog.includes(`| ${step} `), `CHANGELOG.md has no row for ${step}`);
      assert.equal(program.split(from).length, 2, from);
      return program.replace(from, to);
    },
    fixtureText(`${release}/program.mts`),
  );
}
