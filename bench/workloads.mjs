// A workload is a list of kinds of message. A kind is a contract, the values to rotate through
// and, where there is one, the zod schema that the contract came from.
import { readdirSync } from 'node:fs';
import { cdevents, missing, readJson, suitePath } from '../js-tests/support/suites.mjs';
import { filesUnder } from '../scripts/files.mjs';
import { KINDS } from './kinds.mjs';
import * as messages from './messages.mjs';
import * as schemas from './schemas.mjs';
import { api } from './subject.mjs';

const { defineContract, userReminder, weeklyDigest } = api;
const many = (count, make) => Array.from({ length: count }, make);

export const own = (zod) => ({
  contract: defineContract({ name: 'own', versions: { 1: zod } }),
  zod,
});

const generated = (kind, count, make) => [{ ...kind, values: many(count, make) }];

function accountEvents() {
  const zod = schemas.accountEvent;
  const contract = defineContract({ name: 'accountEvent', schema: zod });
  return [{ contract, zod, discriminator: 'type', values: many(2048, messages.accountEvent) }];
}

function artifactEvents() {
  const { refs, events } = cdevents();
  const { event, schema } = events.find(({ file }) => file === 'artifact_deleted.json');
  const vary = () => ({
    context: { ...event.context, id: messages.hex(36) },
    subject: { ...event.subject, id: `pkg:golang/app@${messages.hex(22)}` },
  });
  const contract = defineContract({ name: 'cdevent', schema, refs });
  return [{ contract, refs, values: many(512, vary) }];
}

const OCTOKIT = 'octokit-webhooks';

/** Every example that its schema accepts, under one contract for each event and action. */
function githubEvents() {
  const common = filesUnder(suitePath(OCTOKIT, 'schemas/common'));
  const documents = common.map((file) => readJson(OCTOKIT, 'schemas/common', file));
  const refs = Object.fromEntries(documents.map((document) => [document.$id, document]));
  const kinds = new Map();
  for (const example of filesUnder(suitePath(OCTOKIT, 'examples'))) {
    const [event, action] = example.split(/[/\\.]/);
    const hasActions = !readdirSync(suitePath(OCTOKIT, 'schemas', event)).includes(
      'event.schema.json',
    );
    const name = `${event}/${hasActions ? action : 'event'}`;
    if (!kinds.has(name)) {
      const schema = readJson(OCTOKIT, 'schemas', `${name}.schema.json`);
      kinds.set(name, { contract: defineContract({ name, schema, refs }), refs, values: [] });
    }
    const { contract, values } = kinds.get(name);
    const value = readJson(OCTOKIT, 'examples', example);
    if (api.tryEncodeForPublish(value, contract).ok) values.push(value);
  }
  return [...kinds.values()].filter(({ values }) => values.length > 0);
}

/** Enough different messages that no cache of the processor's holds them all, nor learns their branches. */
function ofKind({ zod, make }) {
  const count = Math.min(2048, Math.ceil(1_000_000 / JSON.stringify(make(1)).length));
  return generated({ contract: defineContract({ name: 'own', schema: zod }), zod }, count, () =>
    make(1),
  );
}

const inEnvelope = (envelope, wrap) => ({
  ...own(schemas.signUp),
  envelope,
  write: (value) => Buffer.from(JSON.stringify(wrap(value))),
});

const snsNotification = (value) => ({
  Type: 'Notification',
  MessageId: messages.uuid(),
  TopicArn: 'arn:aws:sns:eu-west-1:123456789012:sign-ups',
  Message: JSON.stringify(value),
  Timestamp: messages.datetime(),
  SignatureVersion: '1',
  Signature: Buffer.from(messages.hex(512), 'hex').toString('base64'),
  SigningCertURL: `https://sns.example.com/SimpleNotificationService-${messages.hex(32)}.pem`,
  UnsubscribeURL: `https://sns.example.com/?Action=Unsubscribe&SubscriptionArn=${messages.uuid()}`,
});

const cloudEvent = (data) => ({
  specversion: '1.0',
  id: messages.uuid(),
  source: '/accounts',
  type: 'com.example.signed-up',
  time: messages.datetime(),
  datacontenttype: 'application/json',
  data,
});

/** As `json.dumps` writes it: a space after each comma and colon, and only ASCII. */
const asPython = (value) =>
  Buffer.from(
    JSON.stringify(value, null, 1)
      .replace(/,\n */g, ', ')
      .replace(/\n */g, '')
      .replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`),
  );

/** `suite` names the public data that a workload needs. */
const WORKLOADS = [
  {
    name: '`weeklyDigest`',
    load: () => generated({ contract: weeklyDigest, zod: schemas.digest }, 2048, messages.digest),
  },
  {
    name: '`userReminder`',
    load: () =>
      generated({ contract: userReminder, zod: schemas.reminder }, 2048, messages.reminder),
  },
  {
    name: 'Payment: pattern, enum',
    load: () => generated(own(schemas.payment), 2048, messages.payment),
  },
  {
    name: 'Sign-up: uuid, email, datetime',
    load: () => generated(own(schemas.signUp), 2048, messages.signUp),
  },
  { name: 'Union of 12 events', load: accountEvents },
  { name: 'Order with 30 lines', load: () => generated(own(schemas.order), 256, messages.order) },
  { name: 'cdevents event', suite: 'cdevents', load: artifactEvents },
  { name: 'GitHub webhooks', suite: OCTOKIT, load: githubEvents },
  {
    name: 'Few records',
    load: () => generated(own(schemas.records), 256, () => messages.records(4000)),
  },
  {
    name: 'Many records',
    load: () => generated(own(schemas.records), 16, () => messages.records(240_000)),
  },
  {
    name: 'Non-ASCII text',
    load: () => generated(own(schemas.article), 16, () => messages.article(240_000)),
  },
  {
    name: 'Payment, as a string',
    load: () => generated({ ...own(schemas.payment), asText: true }, 2048, messages.payment),
  },
  {
    name: 'Order, as a string',
    load: () => generated({ ...own(schemas.order), asText: true }, 256, messages.order),
  },
  {
    name: "Order, from Python's `json.dumps`",
    load: () => generated({ ...own(schemas.order), write: asPython }, 256, messages.order),
  },
  {
    name: 'Sign-up in an SNS envelope',
    load: () => generated(inEnvelope('sns', snsNotification), 1024, messages.signUp),
  },
  {
    name: 'Sign-up in a CloudEvent',
    load: () => generated(inEnvelope('cloudevents', cloudEvent), 2048, messages.signUp),
  },
  ...KINDS.map((kind) => ({ name: kind.name, load: () => ofKind(kind) })),
];

/** Those whose name holds one of `words`, or all if there are no words. */
export function workloadsNamed(words) {
  return WORKLOADS.filter(({ name, suite }) => {
    if (words.length > 0 && !words.some((word) => name.includes(word))) return false;
    const reason = suite && missing(suite);
    if (reason) console.log(`\nLeft out: ${name}. ${reason}.`);
    return !reason;
  });
}
