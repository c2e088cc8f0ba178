"use strict";
Object.defineProperty(exports, "__esModule", { value: true });
exports.messagesOf = messagesOf;
exports.payloadOf = payloadOf;
exports.schemaIn = schemaIn;
// The messages of an AsyncAPI 2 or 3 document, and their payloads.
const document_js_1 = require("./document.js");
const drafts_js_1 = require("./drafts.js");
const kinds_js_1 = require("./kinds.js");
const repository_js_1 = require("./repository.js");
const OTHER_FORMATS = { avro: 'Avro', protobuf: 'Protobuf', raml: 'RAML' };
async function messagesOf(document, repository) {
    const top = { document, pointer: '' };
    const major = Number.parseInt(String(document.value.asyncapi), 10);
    if (major !== 2 && major !== 3) {
        throw await (0, document_js_1.faultAt)((0, document_js_1.inside)(top, 'asyncapi'), 'only AsyncAPI 2 and 3 are read');
    }
    const messages = new Map();
    const groups = new Set();
    /** A broken reference is one broken message, and hides no other. */
    async function guard(listed, key, read) {
        await read().catch((error) => {
            const names = [key ?? listed.pointer, listed.pointer];
            const empty = { members: {}, addresses: [] };
            messages.set(listed, { fragment: names[0], names, place: listed, ...empty, error });
        });
    }
    const add = (listed, key, address) => guard(listed, key, async () => {
        const place = await repository.follow(listed);
        const value = (0, document_js_1.valueAt)(place);
        if (!(0, document_js_1.isMembers)(value) || groups.has(value))
            return;
        if (Array.isArray(value.oneOf)) {
            groups.add(value);
            for (const [, member] of (0, document_js_1.placesIn)((0, document_js_1.inside)(place, 'oneOf')))
                await add(member, undefined, address);
            // It only must not contain itself. Another channel may have the same group.
            groups.delete(value);
            return;
        }
        const { members, headers } = await withTraits(place, major, repository);
        const referred = place !== listed && ((0, document_js_1.keysOf)(place.pointer).at(-1) ?? (0, document_js_1.stemOf)(place.document));
        const names = [key, members.messageId, members.name, referred, listed.pointer].filter((name) => typeof name === 'string');
        const message = (0, repository_js_1.cached)(messages, value, () => ({
            fragment: names[0],
            names: [],
            place,
            members,
            addresses: [],
            headers,
        }));
        message.names.push(...names);
        if (typeof address === 'string')
            message.addresses.push(address);
    });
    for (const [key, place] of (0, document_js_1.placesIn)((0, document_js_1.inside)(top, 'components', 'messages')))
        await add(place, key);
    for (const holder of [(0, document_js_1.inside)(top, 'channels'), (0, document_js_1.inside)(top, 'components', 'channels')]) {
        for (const [name, listed] of (0, document_js_1.placesIn)(holder)) {
            await guard(listed, undefined, async () => {
                const channel = await repository.follow(listed);
                // In version 2 a channel's key is its address, and one of `components` has none.
                const byKey = holder.pointer === '/channels' ? name : undefined;
                const address = major === 2 ? byKey : ((0, document_js_1.valueAt)((0, document_js_1.inside)(channel, 'address')) ?? byKey);
                for (const [key, place] of (0, document_js_1.placesIn)((0, document_js_1.inside)(channel, 'messages'))) {
                    await add(place, key, address);
                }
                for (const action of ['publish', 'subscribe']) {
                    const operation = await repository.follow((0, document_js_1.inside)(channel, action));
                    await add((0, document_js_1.inside)(operation, 'message'), undefined, address);
                }
            });
        }
    }
    return withDistinctFragments([...messages.values()]);
}
/** Two channels may each have a message of one name. Those of `components` come first, and keep theirs. */
function withDistinctFragments(messages) {
    const bearers = new Map();
    for (const message of messages)
        (0, repository_js_1.cached)(bearers, message.fragment, () => []).push(message);
    for (const message of [...bearers.values()].filter(({ length }) => length > 1).flat()) {
        const pointer = message.names.find((name) => name.startsWith('/')) ?? message.fragment;
        if (!pointer.startsWith('/components/messages/'))
            message.fragment = pointer;
    }
    return messages;
}
/** In version 2 a trait overrides the message, and in 3 the message wins. */
async function withTraits(place, major, repository) {
    const traits = [];
    for (const [, trait] of (0, document_js_1.placesIn)((0, document_js_1.inside)(place, 'traits'))) {
        // Traits hold no payload, and are often at an address that is not fetched.
        traits.push(await repository.follow(trait).catch(() => trait));
    }
    const layers = major === 2 ? [place, ...traits] : [...traits, place];
    const members = Object.assign({}, ...layers.map(document_js_1.valueAt));
    const headers = layers.map((layer) => (0, document_js_1.inside)(layer, 'headers')).findLast(document_js_1.valueAt);
    return { members, headers };
}
async function payloadOf({ place, members, error }, repository) {
    if (error)
        throw error;
    const isOnlyRef = (value) => Object.keys(value).length === 1;
    // The format is checked first: a `$ref` to an Avro schema often names a registry.
    let dialect = await dialectOfFormat(members.schemaFormat, place);
    let payload = await repository.follow((0, document_js_1.inside)(place, 'payload'), isOnlyRef);
    const value = (0, document_js_1.valueAt)(payload);
    if (isMultiFormat(value))
        dialect = await dialectOfFormat(value.schemaFormat, payload);
    payload = await repository.follow(await schemaIn(payload), isOnlyRef);
    return { schema: await schemaIn(payload), dialect };
}
function isMultiFormat(value) {
    return (0, document_js_1.isMembers)(value) && typeof value.schemaFormat === 'string' && 'schema' in value;
}
/** AsyncAPI 3 may wrap a schema in `{ schemaFormat, schema }` wherever one belongs. */
async function schemaIn(place) {
    const value = (0, document_js_1.valueAt)(place);
    if ((0, kinds_js_1.isAvro)(value))
        throw await (0, document_js_1.faultAt)(place, 'this is an Avro schema, and not JSON Schema');
    if (!isMultiFormat(value))
        return place;
    await dialectOfFormat(value.schemaFormat, place);
    return (0, document_js_1.inside)(place, 'schema');
}
async function dialectOfFormat(format, place) {
    const text = String(format ?? 'application/vnd.aai.asyncapi').toLowerCase();
    if (text.startsWith('application/vnd.aai.asyncapi'))
        return { draft: 7 };
    if (text.startsWith('application/vnd.oai.openapi')) {
        return text.includes('version=3.1') ? { draft: '2020-12' } : drafts_js_1.OPENAPI_3_0;
    }
    if (/^application\/(schema\+)?(json|yaml)/.test(text)) {
        const named = (draft) => new RegExp(`version=(draft[-/]?0?)?${draft}\\b`).test(text);
        return { draft: Object.keys(drafts_js_1.DRAFTS).find(named) ?? 7 };
    }
    const [, name = text] = Object.entries(OTHER_FORMATS).find(([word]) => text.includes(word)) ?? [];
    const reason = `the payload is in ${name}, and only JSON Schema is read`;
    throw await (0, document_js_1.faultAt)((0, document_js_1.inside)(place, 'schemaFormat'), reason);
}
