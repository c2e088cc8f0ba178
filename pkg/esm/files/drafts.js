// Which draft of JSON Schema a document is written in.
import { isMembers } from './document.js';
export const DRAFTS = {
    4: 'http://json-schema.org/draft-04/schema#',
    6: 'http://json-schema.org/draft-06/schema#',
    7: 'http://json-schema.org/draft-07/schema#',
    '2019-09': 'https://json-schema.org/draft/2019-09/schema',
    '2020-12': 'https://json-schema.org/draft/2020-12/schema',
};
export const DRAFT_NAMES = '4, 6, 7, 2019-09 or 2020-12';
export const OPENAPI_3_0 = { draft: 4, hasNullable: true };
export const isDraft = (value) => Object.hasOwn(DRAFTS, String(value));
/** The core has the drafts' own documents. */
export const isOfficial = (uri) => /^https?:\/\/json-schema\.org\//.test(uri);
/** The draft that a schema's `$schema` names, if it names one. */
export function draftOf(schema) {
    const uri = isMembers(schema) ? String(schema.$schema) : '';
    const [, old, dated] = /\/draft(?:-0(\d)|\/([\d-]+))\/schema#?$/.exec(uri) ?? [];
    const draft = old ?? dated;
    return isOfficial(uri) && isDraft(draft) ? draft : undefined;
}
/** That of an OpenAPI or AsyncAPI document. */
export function dialectOf(document) {
    if (!isMembers(document))
        return undefined;
    if ('asyncapi' in document)
        return { draft: 7 };
    if ('swagger' in document)
        return { draft: 4 };
    return /^3(\.0|$)/.test(String(document.openapi)) ? OPENAPI_3_0 : undefined;
}
