// Tells what a file holds. Any object is a valid JSON Schema that accepts everything, so taking
// another kind of file for one would pass every message.
import { isMembers, type Members } from './document.js';
import { draftOf } from './drafts.js';

export type FileKind = 'contract file' | 'catalog' | 'AsyncAPI' | 'schema' | 'definitions';

const TYPES: unknown[] = ['null', 'boolean', 'integer', 'number', 'string', 'array', 'object'];
const RULE =
  /^(\$(ref|dynamicRef|recursiveRef)|type|enum|const|format|pattern|required|not|if|then|else|contains|multipleOf|(all|any|one)Of|items|properties|propertyNames|(additional|unevaluated|pattern|prefix|unique)(Items|Properties)|(min|max)(imum|Length|Items|Properties|Contains)|exclusiveM(in|ax)imum|dependen(cies|tRequired|tSchemas))$/;
const ANNOTATION =
  /^(\$.*|x-.*|id|title|description|definitions|default|examples?|deprecated|nullable|(read|write)Only|content(Encoding|MediaType|Schema))$/;
export const DEFINITIONS = ['$defs', 'definitions'];

const hasRule = (value: unknown) =>
  isMembers(value) && Object.keys(value).some((k) => RULE.test(k));
const hasOnlyKeywords = (value: Members) =>
  Object.keys(value).every((key) => RULE.test(key) || ANNOTATION.test(key));
const holdsSchemas = (holder: unknown) =>
  typeof holder === 'object' && Object.values(holder ?? {}).some(looksLikeSchema);

function looksLikeSchema(value: unknown): boolean {
  if (!isMembers(value)) return false;
  return (
    [value.type].flat().some((type) => TYPES.includes(type)) ||
    typeof value.$ref === 'string' ||
    Array.isArray(value.enum) ||
    'const' in value ||
    holdsParts(value)
  );
}

function holdsParts(value: Members): boolean {
  const { properties, patternProperties, allOf, anyOf, oneOf } = value;
  const items = value.type === 'array' && [value.items, value.prefixItems].flat();
  return [properties, patternProperties, allOf, anyOf, oneOf, items].some(holdsSchemas);
}

/**
 * Classifies a file that was found in a folder, where examples and settings may also be. Returns
 * undefined unless the kind is certain.
 */
export function kindAmongOthers(value: unknown, file: string): FileKind | undefined {
  if (!isMembers(value)) return undefined;
  if (/^\d+\.\d/.test(String(value.asyncapi)) || typeof value.asyncapi === 'number') {
    return 'AsyncAPI';
  }
  const { name, versions, schema, contracts } = value;
  if (typeof name === 'string' && isMembers(contracts)) {
    if (Object.values(contracts).some(isCatalogEntry)) return 'catalog';
  }
  const hasVersions =
    isMembers(versions) &&
    Object.entries(versions).some(
      ([key, schema]) => looksLikeSchema(schema) || (/^\d+$/.test(key) && isSchemaForm(schema)),
    );
  // An OpenAPI parameter also has `name` and `schema`. Its `in` member tells it apart.
  const hasSchema = typeof name === 'string' && isSchemaForm(schema) && !('in' in value);
  if (hasVersions || hasSchema) return 'contract file';
  if ('openapi' in value || 'swagger' in value) return undefined;
  const defines = DEFINITIONS.some((keyword) => holdsSchemas(value[keyword]));
  // Many files of definitions have `type: object` at the top without meaning it as a rule.
  const { type: _, ...besideType } = value;
  if (defines && !hasRule(value.type === 'object' ? besideType : value)) return 'definitions';
  const isSchema =
    draftOf(value) !== undefined ||
    holdsParts(value) ||
    (hasRule(value) && (defines || /\.schema\.\w+$/.test(file))) ||
    (hasOnlyKeywords(value) && (looksLikeSchema(value) || Array.isArray(value.required))) ||
    (value.type === 'object' && ('$schema' in value || isMembers(value.properties)));
  return isSchema ? 'schema' : undefined;
}

const isCatalogEntry = (entry: unknown) =>
  looksLikeSchema(entry) ||
  isSchemaForm(Object(entry).schema) ||
  holdsSchemas(Object(entry).versions);

function isSchemaForm(value: unknown): boolean {
  return (
    typeof value === 'boolean' || (isMembers(value) && (hasRule(value) || hasOnlyKeywords(value)))
  );
}

/** Classifies a file that the user has named as a contract, so weaker evidence is enough. */
export function kindWhenNamed(value: unknown, file: string): FileKind | undefined {
  if (typeof value === 'boolean') return 'schema';
  if (!isMembers(value)) return undefined;
  // No contract option is a schema keyword. The test is loose, so that an invalid contract file is
  // reported as one.
  if (('versions' in value || 'schema' in value) && ('name' in value || !hasRule(value))) {
    return 'contract file';
  }
  if (isMembers(value.contracts) && !hasRule(value)) return 'catalog';
  return kindAmongOthers(value, file) ?? (isSchemaWhenNamed(value) ? 'schema' : undefined);
}

export function isSchemaWhenNamed(value: unknown): boolean {
  if (!isMembers(value)) return typeof value === 'boolean';
  // `id` is a keyword of draft 4, but more often a message's field.
  const mayBeAMessage = 'id' in value && !URL.canParse(String(value.id));
  return looksLikeSchema(value) || (hasOnlyKeywords(value) && !mayBeAMessage);
}

export const isAvro = (value: unknown) =>
  isMembers(value) && value.type === 'record' && Array.isArray(value.fields);
