// What `compat` makes of an AsyncAPI message's headers, wherever they are written.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { project } from '../support/command-line.mjs';

const text = { type: 'string' };
const remote = (name) => ({ $ref: `https://schemas.example.com/${name}.json` });
const tenant = { properties: { tenant: text }, required: ['tenant'] };
const trace = { properties: { trace: { $ref: '#/components/schemas/Id' } } };
const traced = { ...trace, required: ['trace'] };
const closed = { ...tenant, additionalProperties: false };
const linked = { properties: { trace: text, span: remote('span') } };
const message = (headers, ...traits) => ({
  headers,
  traits: traits.map((trait) => (trait.$ref ? trait : { headers: trait })),
});
const limited = (maxLength) => ({ properties: { tenant: { maxLength } } });

for (const [change, deployed, proposed, ...expected] of [
  ['a trait requires a header', message(tenant, trace), message(tenant, traced), 'producers-first'],
  ['a message requires one', message(trace, tenant), message(traced, tenant), 'producers-first'],
  [
    'the first of two traits requires one',
    message(undefined, trace, tenant),
    message(undefined, traced, tenant),
    'producers-first',
  ],
  ['the other is closed', message(closed, trace), message(closed, traced), 'producers-first'],
  [
    'a header moves to a trait',
    message({ properties: { ...tenant.properties, ...trace.properties }, required: ['tenant'] }),
    message(trace, tenant),
    'any',
  ],
  [
    "a trait's rule for the message's header is relaxed",
    message(tenant, limited(5)),
    message(tenant, limited(9)),
    'consumers-first',
  ],
  [
    'a header becomes required beside a remote one',
    message(linked),
    message({ ...linked, required: ['trace'] }),
    'producers-first',
  ],
  [
    'a trait requires one beside remote headers',
    message(remote('all'), trace),
    message(remote('all'), traced),
    'producers-first',
  ],
  [
    'a trait limits a header that is a reference',
    message(trace),
    message(trace, { properties: { trace: { maxLength: 5 } } }),
    'producers-first',
  ],
  [
    'a header becomes required beside a choice of remote ones',
    message({ ...trace, oneOf: [remote('a'), remote('b')] }),
    message({ ...traced, oneOf: [remote('a'), remote('b')] }),
    'none',
    'UNPROVEN',
  ],
  ['remote headers change', message(remote('v1')), message(remote('v2')), 'none', 'UNPROVEN'],
  [
    'a remote trait is added',
    message(tenant),
    message(tenant, remote('trait')),
    'producers-first',
    'UNPROVEN',
  ],
]) {
  test(`${change}: ${expected.join(', ')}`, (t) => {
    const { run, write } = project(t);
    for (const asyncapi of ['2.6.0', '3.0.0']) {
      const api = (paid) => ({
        asyncapi,
        components: { messages: { paid: { payload: text, ...paid } }, schemas: { Id: text } },
      });
      write({ 'old.json': api(deployed), 'new.json': api(proposed) });
      const [{ deployOrder, findings }] = run('compat old.json#paid new.json#paid --json').json();
      const unproven = findings.some(({ code }) => code === 'UNPROVEN') ? ['UNPROVEN'] : [];
      assert.deepEqual([deployOrder, ...unproven], expected, asyncapi);
    }
  });
}
