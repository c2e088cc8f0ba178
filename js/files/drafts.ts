// Which draft of JSON Schema a document is written in.
import { isMembers } from './document.js';

export const DRAFTS = {
  4: 'http://json-schema.org/draft-04/schema#',
  6: 'http://json-schema.org/draft-06/schema#',
  7: 'http://json-schema.org/draft-07/schema#',
  '2019-09': 'https://json-schema.org/draft/2019-09/schema',
  '2020-12': 'https://json-schema.org/draft/2020-12/schema',
};

export type Draft = keyof typeof DRAFTS | '4' | '6' | '7';

export const DRAFT_NAMES = '4, 6, 7, 2019-09 or 2020-12';

/** How to read schemas that do not state their own dialect. */
export interface Dialect {
  draft?: Draft | undefined;
  /** OpenAPI 3.0 writes `nullable: true` where JSON Schema lists the type null. */
  hasNullable?: boolean;
}

export const OPENAPI_3_0: Dialect = { draft: 4, hasNullable: true };

export const isDraft = (value: unknown): value is Draft => Object.hasOwn(DRAFTS, String(value));

/** Whether a URI is on json-schema.org. The Rust core has the drafts' metaschemas built in. */
export const isOfficial = (uri: string) => /^https?:\/\/json-schema\.org\//.test(uri);

/** The draft that a schema's `$schema` names, if it names one. */
export function draftOf(schema: unknown): Draft | undefined {
  const uri = isMembers(schema) ? String(schema.$schema) : '';
  const [, old, dated] = /\/draft(?:-0(\d)|\/([\d-]+))\/schema#?$/.exec(uri) ?? [];
  const draft = old ?? dated;
  return isOfficial(uri) && isDraft(draft) ? draft : undefined;
}

/** Returns the dialect of the schemas in an OpenAPI or AsyncAPI document. */
export function dialectOf(document: unknown): Dialect | undefined {
  if (!isMembers(document)) return undefined;
  if ('asyncapi' in document) return { draft: 7 };
  if ('swagger' in document) return { draft: 4 };
  return /^3(\.0|$)/.test(String(document.openapi)) ? OPENAPI_3_0 : undefined;
}
