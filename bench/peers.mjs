// What a careful team would write without this package. Each peer does the whole job.
import { isUtf8 } from 'node:buffer';
import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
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

/** zod cannot follow cdevents' references, so that workload has no zod peer. */
export function peersFor({ contract, zod, refs = {} }) {
  const schema = structuredClone(contract.schema ?? contract.versions[1]);
  const ajv = addFormats(new Ajv({ strict: false, schemas: Object.values(refs) })).compile(schema);
  const typebox = Compile(refs, schema);
  return {
    decode: {
      Ajv: decoder(ajv),
      TypeBox: decoder((value) => typebox.Check(value)),
      ...(zod && { zod: decoder((value) => zod.safeParse(value).success) }),
    },
    encode: {
      'Ajv + safe-stable-stringify': encoder(ajv, stableStringify),
      'Ajv + JSON.stringify': encoder(ajv, JSON.stringify),
    },
  };
}
