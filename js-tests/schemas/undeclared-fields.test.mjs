// A field that a library's object does not declare is not published, and is no fault to a consumer.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { type } from 'arktype';
import { Schema } from 'effect';
import Joi from 'joi';
import { decodeForConsume, defineContract, tryEncodeForPublish } from 'queue-contract';
import * as v from 'valibot';
import * as yup from 'yup';
import { z } from 'zod';
import * as mini from 'zod/mini';
import { z as z3 } from 'zod/v3';

process.removeAllListeners('warning');

const withBuilders = ({ object, array, string }) =>
  object({ users: array(object({ id: string() })) });
const strippers = {
  zod: withBuilders(z),
  'zod with a refinement': withBuilders(z).refine(Boolean),
  'zod 3': withBuilders(z3),
  'zod/mini': withBuilders(mini),
  Valibot: withBuilders(v),
  Effect: Schema.toStandardSchemaV1(
    Schema.Struct({ users: Schema.Array(Schema.Struct({ id: Schema.String })) }),
  ),
  Joi: Joi.object({ users: Joi.array().items(Joi.object({ id: Joi.string() })) }).prefs({
    stripUnknown: true,
  }),
};
const keepers = {
  ArkType: type({ users: type({ id: 'string' }).array() }),
  Yup: withBuilders(yup),
};

const declared = { schema_version: 1, users: [{ id: 'a' }, { id: 'b' }] };
const leaking = { ...declared, token: 't', users: [{ id: 'a' }, { id: 'b', passwordHash: 'x' }] };
const define = (schema, options) =>
  defineContract({ name: 'a', versions: { 1: schema }, ...options });
const refusedPaths = (value, contract) =>
  tryEncodeForPublish(value, contract)
    .error?.issues.map(({ path }) => path)
    .sort();

for (const [library, schema] of Object.entries({ ...strippers, ...keepers })) {
  test(`${library}: encode names each one, and decode gives the library's output`, () => {
    const contract = define(schema);
    assert.equal(refusedPaths(declared, contract), undefined);
    assert.deepEqual(refusedPaths(leaking, contract), ['/token', '/users/1/passwordHash']);
    const { value: body } = tryEncodeForPublish(
      leaking,
      contract.with({ unknownFields: 'schema' }),
    );
    // Objects of a shape that has come often are built by other code.
    for (let count = 0; count < 20; count++) {
      assert.deepEqual(decodeForConsume(body, contract), library in keepers ? leaking : declared);
    }
  });
}

test('under parse: false they are refused too, and decode leaves them in', () => {
  const contract = define(strippers.zod, { parse: false });
  assert.deepEqual(refusedPaths(leaking, contract), ['/token', '/users/1/passwordHash']);
  assert.deepEqual(decodeForConsume(JSON.stringify(leaking), contract), leaking);
});

test('an object that invites other fields, and plain JSON Schema, let them through', () => {
  const schemas = [
    z.looseObject({}),
    z.object({}).catchall(z.unknown()),
    z.object({ token: z.string(), users: z.unknown() }),
    v.looseObject({}),
    type({ token: 'string', '[string]': 'unknown' }),
    Joi.object({ token: Joi.string() }).unknown(),
    { properties: { users: { items: { properties: { id: {} } } } } },
  ];
  for (const schema of schemas) assert.equal(refusedPaths(leaking, define(schema)), undefined);
});

test('in a union, only a branch that matches declares a field', () => {
  const contract = define(
    z.union([
      z.object({ kind: z.literal('login'), passwordHash: z.string() }),
      z.object({ kind: z.literal('mail') }),
    ]),
  );
  const paths = (kind) => refusedPaths({ schema_version: 1, kind, passwordHash: 'x' }, contract);
  assert.deepEqual([paths('login'), paths('mail')], [undefined, ['/passwordHash']]);
});

const whenExpress = (then) => ({ is: 'express', then });
const yupAddress = yup.object({ city: yup.string() });
const joiAddress = Joi.object({ city: Joi.string() });
const joiPhone = Joi.object({ phone: Joi.string() });
const inYup = (to) => yup.object({ kind: yup.string(), to });
const inJoi = (to) => Joi.object({ kind: Joi.string(), to }).prefs({ stripUnknown: true });
const withPhone = (address) => address.shape({ phone: yup.string() });

for (const [how, schema] of Object.entries({
  "Yup's lazy": inYup(yup.lazy(() => withPhone(yupAddress))),
  "Yup's lazy, at the root": yup.lazy(() => inYup(withPhone(yupAddress))),
  "Yup's when": inYup(yupAddress.when('kind', whenExpress(withPhone))),
  "Yup's renaming": inYup(yupAddress.shape({ mobile: yup.string() }).from('phone', 'mobile')),
  "Joi's when": inJoi(joiAddress.when('kind', whenExpress(joiPhone))),
  "Joi's conditional": inJoi(
    Joi.alternatives().conditional('kind', whenExpress(joiAddress.concat(joiPhone))),
  ),
})) {
  test(`a field that ${how} declares is published, and no other`, () => {
    const contract = define(schema);
    const order = { schema_version: 1, kind: 'express', to: { city: 'a', phone: 'b' } };
    const leaks = { ...order, to: { ...order.to, passwordHash: 'x' } };
    assert.equal(refusedPaths(order, contract), undefined);
    assert.deepEqual(refusedPaths(leaks, contract), ['/to/passwordHash']);
    assert.equal(refusedPaths(leaks, contract.with({ unknownFields: 'schema' })), undefined);
    assert.equal(decodeForConsume(JSON.stringify(leaks), contract).to.city, 'a');
  });
}

test('a closed Joi object must declare the version field', () => {
  assert.throws(() => define(joiAddress), /must declare the version field/);
});
