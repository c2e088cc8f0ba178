// What a careful team would write without this package. Each peer does the whole job.
import { isUtf8 } from 'node:buffer';
import AjvDraft7 from 'ajv';
import Ajv2020 from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { Validator } from 'ata-validator';
import stableStringify from 'safe-stable-stringify';
import { Compile } from 'typebox/schema';

const LIMIT = 262_144;

/** The peer that every kind of message has. */
export const AJV = { Decode: '`JSON.parse` + Ajv', Encode: 'Ajv + `JSON.stringify`' };
export const SORTING = 'Ajv + safe-stable-stringify';

function textOf(body) {
  if (Buffer.byteLength(body) > LIMIT) throw new Error('too large');
  if (typeof body === 'string') return body;
  if (!isUtf8(body)) throw new Error('not UTF-8');
  return body.toString();
}

const PAYLOADS = {
  sns: ({ Message }) => JSON.parse(Message),
  cloudevents: ({ data }) => data,
};

function decoder(isValid, envelope) {
  const open = PAYLOADS[envelope];
  return (body) => {
    const parsed = JSON.parse(textOf(body));
    const value = open ? open(parsed) : parsed;
    if (!isValid(value)) throw new Error('invalid');
    return value;
  };
}

function encoder(isValid, stringify, asText) {
  return (value) => {
    if (!isValid(value)) throw new Error('invalid');
    const body = asText ? stringify(value) : Buffer.from(stringify(value));
    if ((asText ? Buffer.byteLength(body) : body.length) > LIMIT) throw new Error('too large');
    return body;
  };
}

/** A tagged union is given as `oneOf`, which is the form that Ajv's `discriminator` needs. */
function schemaOf({ contract, discriminator }) {
  const schema = structuredClone(contract.schema ?? contract.versions[1]);
  if (!discriminator) return schema;
  const { anyOf, ...rest } = schema;
  return { ...rest, oneOf: anyOf };
}

/** One for each set of documents, so that Ajv compiles a shared document once. */
const ajvInstances = new WeakMap();

function compileWithAjv(kind) {
  const { refs = {}, discriminator } = kind;
  const schema = schemaOf(kind);
  // Without this keyword Ajv would try every branch of a union.
  if (discriminator) schema.discriminator = { propertyName: discriminator };
  if (!ajvInstances.has(refs)) {
    const Ajv = schema.$schema?.includes('draft-07') ? AjvDraft7 : Ajv2020;
    const options = { strict: false, discriminator: true, schemas: Object.values(refs) };
    ajvInstances.set(refs, addFormats(new Ajv(options)));
  }
  return ajvInstances.get(refs).compile(schema);
}

export const ajvDecoder = (kind) => decoder(compileWithAjv(kind));

/** Each gets the JSON Schema that the contract holds, but for zod, which runs its own. */
export function peersFor(kind, isAjvOnly) {
  const { zod, refs = {}, envelope, asText } = kind;
  const ajv = compileWithAjv(kind);
  const Decode = { [AJV.Decode]: decoder(ajv, envelope) };
  const Encode = { [AJV.Encode]: encoder(ajv, JSON.stringify, asText) };
  if (isAjvOnly) return { Decode, Encode };
  const ata = new Validator(schemaOf(kind), { schemas: refs, useDefaults: false });
  const isValidToAta = (value) => ata.isValidObject(value);
  // TypeBox looks a `$ref` up as it is written, and GitHub's shared documents omit their folder.
  const bare = Object.entries(refs).map(([id, document]) => [id.replace('common/', ''), document]);
  const typebox = Compile({ ...refs, ...Object.fromEntries(bare) }, schemaOf(kind));
  return {
    Decode: {
      ...Decode,
      '+ ata-validator': decoder(isValidToAta, envelope),
      '+ TypeBox': decoder((value) => typebox.Check(value), envelope),
      ...(zod && { '+ zod': decoder((value) => zod.safeParse(value).success, envelope) }),
    },
    Encode: {
      ...Encode,
      'ata-validator + `JSON.stringify`': encoder(isValidToAta, JSON.stringify, asText),
      [SORTING]: encoder(ajv, stableStringify, asText),
    },
  };
}
