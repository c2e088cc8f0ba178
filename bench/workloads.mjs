// A workload is a list of kinds of message. A kind is a contract, the values to rotate through
// and, where there is one, the zod schema that the contract came from.
import { readdirSync } from 'node:fs';
import { cdevents, missing, readJson, suitePath } from '../js-tests/support/suites.mjs';
import { filesUnder } from '../scripts/files.mjs';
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
