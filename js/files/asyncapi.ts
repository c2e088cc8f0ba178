// The messages of an AsyncAPI 2 or 3 document, and their payloads.
import {
  type Document,
  faultAt,
  inside,
  isMembers,
  keysOf,
  type Members,
  type Place,
  placesIn,
  stemOf,
  valueAt,
} from './document.js';
import { type Dialect, DRAFTS, type Draft, OPENAPI_3_0 } from './drafts.js';
import { isAvro } from './kinds.js';
import { cached, type Repository } from './repository.js';

export interface AsyncApiMessage {
  /**
   * The text after `#` that selects the message: its name, or a JSON Pointer if it has no unique
   * name.
   */
  fragment: string;
  /**
   * Every name that selects the message: its keys or file name, `name`, `messageId` and pointers.
   */
  names: string[];
  place: Place;
  /** The message's members, with its traits applied. */
  members: Members;
  /** The addresses of the channels that carry the message. */
  addresses: string[];
  /** The message and its traits. A later one overrides an earlier one. */
  layers: Place[];
  error?: Error;
}

const OTHER_FORMATS = { avro: 'Avro', protobuf: 'Protobuf', raml: 'RAML' };

export async function messagesOf(
  document: Document,
  repository: Repository,
): Promise<AsyncApiMessage[]> {
  const top = { document, pointer: '' };
  const major = Number.parseInt(String((document.value as Members).asyncapi), 10);
  if (major !== 2 && major !== 3) {
    throw await faultAt(inside(top, 'asyncapi'), 'only AsyncAPI 2 and 3 are read');
  }
  const messages = new Map<unknown, AsyncApiMessage>();
  const groups = new Set<unknown>();

  /**
   * Records a failure, such as a broken `$ref`, as one broken message, so that the rest are read.
   */
  async function guard(listed: Place, key: string | undefined, read: () => Promise<void>) {
    await read().catch((error) => {
      const names = [key ?? listed.pointer, listed.pointer];
      const empty = { members: {}, addresses: [], layers: [] };
      messages.set(listed, { fragment: names[0], names, place: listed, ...empty, error });
    });
  }

  const add = (listed: Place, key?: string, address?: unknown): Promise<void> =>
    guard(listed, key, async () => {
      const place = await repository.follow(listed);
      const value = valueAt(place);
      if (!isMembers(value) || groups.has(value)) return;
      if (Array.isArray(value.oneOf)) {
        groups.add(value);
        for (const [, member] of placesIn(inside(place, 'oneOf')))
          await add(member, undefined, address);
        // `groups` only detects cycles. Another channel may use the same `oneOf` group.
        groups.delete(value);
        return;
      }
      const { members, layers } = await withTraits(place, major, repository);
      const referred = place !== listed && (keysOf(place.pointer).at(-1) ?? stemOf(place.document));
      const names = [key, members.messageId, members.name, referred, listed.pointer].filter(
        (name) => typeof name === 'string',
      );
      const message = cached(messages, value, () => ({
        fragment: names[0],
        names: [],
        place,
        members,
        addresses: [],
        layers,
      }));
      message.names.push(...names);
      if (typeof address === 'string') message.addresses.push(address);
    });

  for (const [key, place] of placesIn(inside(top, 'components', 'messages'))) await add(place, key);
  for (const holder of [inside(top, 'channels'), inside(top, 'components', 'channels')]) {
    for (const [name, listed] of placesIn(holder)) {
      await guard(listed, undefined, async () => {
        const channel = await repository.follow(listed);
        // In AsyncAPI 2, a channel's key is its address. A channel in `components` has no address.
        const byKey = holder.pointer === '/channels' ? name : undefined;
        const address = major === 2 ? byKey : (valueAt(inside(channel, 'address')) ?? byKey);
        for (const [key, place] of placesIn(inside(channel, 'messages'))) {
          await add(place, key, address);
        }
        for (const action of ['publish', 'subscribe']) {
          const operation = await repository.follow(inside(channel, action));
          await add(inside(operation, 'message'), undefined, address);
        }
      });
    }
  }
  return withDistinctFragments([...messages.values()]);
}

/**
 * Two channels may each have a message of the same name. Such messages are selected by JSON Pointer
 * instead, but a message in `components` keeps its name.
 */
function withDistinctFragments(messages: AsyncApiMessage[]): AsyncApiMessage[] {
  const byFragment = new Map<string, AsyncApiMessage[]>();
  for (const message of messages) cached(byFragment, message.fragment, () => []).push(message);
  for (const message of [...byFragment.values()].filter(({ length }) => length > 1).flat()) {
    const pointer = message.names.find((name) => name.startsWith('/')) ?? message.fragment;
    if (!pointer.startsWith('/components/messages/')) message.fragment = pointer;
  }
  return messages;
}

/**
 * Applies a message's traits. In AsyncAPI 2 a trait overrides the message, and in 3 the message
 * wins.
 */
async function withTraits(place: Place, major: number, repository: Repository) {
  const traits: Place[] = [];
  for (const [, trait] of placesIn(inside(place, 'traits'))) {
    // An unresolvable trait is no fault. Traits hold no payload, and often refer to a remote URL.
    traits.push(await repository.follow(trait).catch(() => trait));
  }
  const layers = major === 2 ? [place, ...traits] : [...traits, place];
  const members: Members = Object.assign({}, ...layers.map(valueAt));
  return { members, layers };
}

export async function payloadOf(
  { place, members, error }: AsyncApiMessage,
  repository: Repository,
): Promise<{ schema: Place; dialect: Dialect }> {
  if (error) throw error;
  const isOnlyRef = (value: object) => Object.keys(value).length === 1;
  // The format is checked first: a `$ref` to an Avro schema often names a registry.
  let dialect = await dialectOfFormat(members.schemaFormat, place);
  let payload = await repository.follow(inside(place, 'payload'), isOnlyRef);
  const value = valueAt(payload);
  if (isMultiFormat(value)) dialect = await dialectOfFormat(value.schemaFormat, payload);
  payload = await repository.follow(await schemaIn(payload), isOnlyRef);
  return { schema: await schemaIn(payload), dialect };
}

function isMultiFormat(value: unknown): value is Members {
  return isMembers(value) && typeof value.schemaFormat === 'string' && 'schema' in value;
}

/** AsyncAPI 3 may wrap a schema in `{ schemaFormat, schema }` wherever one belongs. */
export async function schemaIn(place: Place): Promise<Place> {
  const value = valueAt(place);
  if (isAvro(value)) throw await faultAt(place, 'this is an Avro schema, and not JSON Schema');
  if (!isMultiFormat(value)) return place;
  await dialectOfFormat(value.schemaFormat, place);
  return inside(place, 'schema');
}

async function dialectOfFormat(format: unknown, place: Place): Promise<Dialect> {
  const text = String(format ?? 'application/vnd.aai.asyncapi').toLowerCase();
  if (text.startsWith('application/vnd.aai.asyncapi')) return { draft: 7 };
  if (text.startsWith('application/vnd.oai.openapi')) {
    return text.includes('version=3.1') ? { draft: '2020-12' } : OPENAPI_3_0;
  }
  if (/^application\/(schema\+)?(json|yaml)/.test(text)) {
    const named = (draft: string) => new RegExp(`version=(draft[-/]?0?)?${draft}\\b`).test(text);
    return { draft: (Object.keys(DRAFTS).find(named) as Draft) ?? 7 };
  }
  const [, name = text] = Object.entries(OTHER_FORMATS).find(([word]) => text.includes(word)) ?? [];
  const reason = `the payload is in ${name}, and only JSON Schema is read`;
  throw await faultAt(inside(place, 'schemaFormat'), reason);
}
