// Splits the schema of all of a service's jobs into a contract for each type.
import { unescape as percentDecode } from 'node:querystring';
import type { JsonSchema } from '../../boundary/contract/contract-types.js';
import { subschemas } from '../../boundary/contract/plain-schema.js';
import type { TypeRead } from './read-type.js';

type Definitions = Record<string, JsonSchema>;

/** What BullMQ stores for a job that is given no data. */
const NO_DATA: JsonSchema = { type: 'object', properties: {} };
const DEFINED = '#/definitions/';

export function payloadsIn({ schema: whole, members }: TypeRead, typeName: string) {
  const { definitions, $schema, ...top } = whole as JsonSchema & { definitions: Definitions };
  const open = (schema: JsonSchema): JsonSchema =>
    typeof schema.$ref === 'string' ? open(definitions[nameIn(schema.$ref)]) : schema;
  const branchesOf = (schema: JsonSchema): JsonSchema[] =>
    (open(schema).anyOf as JsonSchema[] | undefined)?.flatMap(branchesOf) ?? [open(schema)];
  const namesOf = ({ properties }: JsonSchema): unknown[] =>
    branchesOf(Object(properties?.name)).flatMap(
      (name) => (name.enum as unknown[]) ?? [name.const],
    );

  const branches = branchesOf(top);
  const isUnion = branches.every((job) => namesOf(job).every((name) => typeof name === 'string'));
  const payloads = new Map<string, JsonSchema[]>();
  const add = (type: string, owner: JsonSchema, member: string) =>
    payloads.set(type, [...(payloads.get(type) ?? []), ...payloadOf(owner, member)]);
  if (isUnion)
    for (const job of branches) for (const name of namesOf(job)) add(String(name), job, 'data');
  else if (branches.length === 1 && branches[0].type === 'object' && !isOneJob(branches[0])) {
    for (const type of members) add(type, branches[0], type);
  }
  if (payloads.size === 0) {
    throw new Error(
      `${typeName} must be a map of job types to payloads, or a union of { name, data } with a fixed name in each`,
    );
  }
  const contracts = [...payloads].map(([type, [first, ...others]]) => {
    const payload = others.length > 0 ? { anyOf: [first, ...others] } : first;
    const schema = { $schema, ...withDefinitions(payload, definitions) };
    // As a schema library's objects do, a type keeps fields that it does not declare from leaving.
    return [type, { schema, unknownFields: 'reject-on-publish-deep' }];
  });
  return { isUnion, contracts: Object.fromEntries(contracts) as Record<string, object> };
}

/** Its name may be any string, and so says nothing of its data. */
const isOneJob = ({ properties = {} }: JsonSchema) =>
  Object(properties.name).type === 'string' && 'data' in properties;

const nameIn = (reference: string) => percentDecode(reference.slice(DEFINED.length));

function payloadOf({ properties = {}, required }: JsonSchema, member: string): JsonSchema[] {
  const payload = Object.hasOwn(properties, member) ? Object(properties[member]) : undefined;
  if (!payload || payload.type === 'null' || 'not' in payload) return [NO_DATA];
  const takesNoData = payload.type === 'object' && !payload.required?.length;
  return required?.includes(member) || takesNoData
    ? [payload]
    : [payload, { ...NO_DATA, maxProperties: 0 }];
}

/** The generator names a type that refers to itself by its place in the file, which any edit moves. */
function withDefinitions(payload: JsonSchema, all: Definitions): JsonSchema {
  const names = new Map<string, string>();
  const copies = [structuredClone(payload)];
  for (const copy of copies) {
    for (const [, schema] of subschemas(copy, '')) {
      if (typeof schema.$ref !== 'string') continue;
      const name = nameIn(schema.$ref);
      if (!names.has(name)) names.set(name, `type${copies.push(structuredClone(all[name])) - 1}`);
      schema.$ref = DEFINED + names.get(name);
    }
  }
  const [root, ...defined] = copies;
  if (defined.length === 0) return root;
  return {
    ...root,
    definitions: Object.fromEntries(defined.map((one, at) => [`type${at + 1}`, one])),
  };
}
