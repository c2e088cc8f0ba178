// What a careful team would write without this package. Each peer does the whole job.
import { isUtf8 } from 'node:buffer';
import AjvDraft7 from 'ajv';
import Ajv2020 from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { Validator } from 'ata-validator';
import stableStringify from 'safe-stable-stringify';
import { Compile } from 'typebox/schema';

const LIMIT = 262_144;

function decoder(isValid) {
  return (body) => {
    if (body.length > LIMIT) throw new Error('too large');
    if (!isUtf8(body)) throw new Error('not UTF-8');
    const value = JSON.parse(body.toString());
    if (!isValid(value)) throw new Error('invalid');
    return value;
  };
}

function encoder(isValid, stringify) {
  return (value) => {
    if (!isValid(value)) throw new Error('invalid');
    const body = Buffer.from(stringify(value));
    if (body.length > LIMIT) throw new Error('too large');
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
export function peersFor(kind) {
  const { zod, refs = {} } = kind;
  const ajv = compileWithAjv(kind);
  const ata = new Validator(schemaOf(kind), { schemas: refs, useDefaults: false });
  // TypeBox looks a `$ref` up as it is written, and GitHub's shared documents omit their folder.
  const bare = Object.entries(refs).map(([id, document]) => [id.replace('common/', ''), document]);
  const typebox = Compile({ ...refs, ...Object.fromEntries(bare) }, schemaOf(kind));
  return {
    decode: {
      '`JSON.parse` + Ajv': decoder(ajv),
      '+ ata-validator': decoder((value) => ata.isValidObject(value)),
      '+ TypeBox': decoder((value) => typebox.Check(value)),
      ...(zod && { '+ zod': decoder((value) => zod.safeParse(value).success) }),
    },
    encode: {
      'Ajv + safe-stable-stringify': encoder(ajv, stableStringify),
      'Ajv + `JSON.stringify`': encoder(ajv, JSON.stringify),
      'ata-validator + `JSON.stringify`': encoder(
        (value) => ata.isValidObject(value),
        JSON.stringify,
      ),
    },
  };
}
