"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.isOfficial = exports.isDraft = exports.OPENAPI_3_0 = exports.DRAFT_NAMES = exports.DRAFTS = void 0;
exports.draftOf = draftOf;
exports.dialectOf = dialectOf;
// Which draft of JSON Schema a document is written in.
const document_js_1 = require("./document.js");
exports.DRAFTS = {
    4: 'http://json-schema.org/draft-04/schema#',
    6: 'http://json-schema.org/draft-06/schema#',
    7: 'http://json-schema.org/draft-07/schema#',
    '2019-09': 'https://json-schema.org/draft/2019-09/schema',
    '2020-12': 'https://json-schema.org/draft/2020-12/schema',
};
exports.DRAFT_NAMES = '4, 6, 7, 2019-09 or 2020-12';
exports.OPENAPI_3_0 = { draft: 4, hasNullable: true };
const isDraft = (value) => Object.hasOwn(exports.DRAFTS, String(value));
exports.isDraft = isDraft;
/** The core has the drafts' own documents. */
const isOfficial = (uri) => /^https?:\/\/json-schema\.org\//.test(uri);
exports.isOfficial = isOfficial;
/** The draft that a schema's `$schema` names, if it names one. */
function draftOf(schema) {
    const uri = (0, document_js_1.isMembers)(schema) ? String(schema.$schema) : '';
    const [, old, dated] = /\/draft(?:-0(\d)|\/([\d-]+))\/schema#?$/.exec(uri) ?? [];
    const draft = old ?? dated;
    return (0, exports.isOfficial)(uri) && (0, exports.isDraft)(draft) ? draft : undefined;
}
/** That of an OpenAPI or AsyncAPI document. */
function dialectOf(document) {
    if (!(0, document_js_1.isMembers)(document))
        return undefined;
    if ('asyncapi' in document)
        return { draft: 7 };
    if ('swagger' in document)
        return { draft: 4 };
    return /^3(\.0|$)/.test(String(document.openapi)) ? exports.OPENAPI_3_0 : undefined;
}
