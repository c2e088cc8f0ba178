// Libraries that check everything themselves: Effect, Joi, Yup, and any other Standard Schema.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { inspect } from 'node:util';
import { Schema } from 'effect';
import Joi from 'joi';
import {
  decodeForConsume,
  defineContract,
  encodeForPublish,
  tryDecodeForConsume,
  tryEncodeForPublish,
} from 'queue-contract';
import * as yup from 'yup';

const schemas = {
  Effect: Schema.toStandardSchemaV1(
    Schema.Struct({
      id: Schema.String,
      due: Schema.Date,
      count: Schema.NumberFromString,
      lines: Schema.Array(Schema.Struct({ cents: Schema.Int.check(Schema.isGreaterThan(0)) })),
    }),
  ),
  Joi: Joi.object({
    id: Joi.string().required(),
    due: Joi.date().required(),
    count: Joi.number(),
    lines: Joi.array().items(Joi.object({ cents: Joi.number().integer().positive() })),
  }),
  Yup: yup.object({
    id: yup.string().required(),
    due: yup.date().required(),
    count: yup.number(),
    lines: yup.array(yup.object({ cents: yup.number().integer().positive() })),
  }),
};
const invoice = { id: 'a', due: new Date(0), count: '3', lines: [{ cents: 5 }] };

for (const [library, schema] of Object.entries(schemas)) {
  describe(library, () => {
    const contract = defineContract({ name: 'invoice', schema, idempotencyKey: ['id'] });

    test("decode returns the library's output, with its dates", () => {
      const body = encodeForPublish(invoice, contract);
      assert.match(`${body}`, /"count":"3","due":"1970-01-01T00:00:00.000Z"/);
      assert.deepEqual(decodeForConsume(body, contract), { ...invoice, count: 3 });
      assert.deepEqual(contract.warnings, []);
    });

    test('both sides refuse what it refuses, at its path, and quote nothing', () => {
      const wrong = { ...invoice, lines: [{ cents: 5 }, { cents: -4111 }] };
      for (const { error } of [
        tryEncodeForPublish(wrong, contract),
        tryDecodeForConsume(JSON.stringify(wrong), contract),
      ]) {
        assert.deepEqual(
          [error.code, error.issues[0].path],
          ['SCHEMA_VIOLATION', '/lines/1/cents'],
        );
        assert.doesNotMatch(inspect(error, { depth: null, showHidden: true }), /-4111/);
      }
    });

    test('a misspelled key fails at definition', () => {
      assert.throws(() => contract.with({ idempotencyKey: ['ID'] }), /must require/);
    });
  });
}

test('an asynchronous test of Yup, or an external rule of Joi, is a TypeError', () => {
  for (const schema of [
    yup.string().test(async () => true),
    Joi.string().external(async () => {}),
  ]) {
    const contract = defineContract({ name: 'text', schema });
    assert.throws(() => tryDecodeForConsume('"a"', contract), { name: 'TypeError' });
  }
});

test('where nothing is exported, a Date is sent only if the library reads it back', () => {
  const validate = ({ at, note }) => ({ value: { at: new Date(at), note } });
  const schema = { '~standard': { version: 1, vendor: 'other', validate } };
  const contract = defineContract({ name: 'note', schema, idempotencyKey: ['at'] });
  const sent = { at: new Date(0), note: 'a' };
  assert.deepEqual(decodeForConsume(encodeForPublish(sent, contract), contract), sent);
  for (const note of [new Date(0), 1n]) {
    const { error } = tryEncodeForPublish({ ...sent, note }, contract);
    assert.deepEqual([error.code, error.issues[0].path], ['UNSUPPORTED_VALUE', '/note']);
  }
  assert.throws(() => contract.with({ parse: false }), /needs parse: true/);
});
