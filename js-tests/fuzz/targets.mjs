// Each target makes one case from `random`, runs it through the built package, and throws if an
// oracle disagrees. It tells `note` what it is about to try, and `count` what came of it. `release`
// holds the exports of an earlier release, if the run has one to compare with.
import assert from 'node:assert/strict';
import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import * as current from 'queue-contract';
import { damaged, layout, spelled, verbatim } from './json.mjs';
import {
  ajvValidator,
  bytesOf,
  canonicalBytes,
  parse,
  regExpVerdicts,
  wireFaults,
} from './oracles.mjs';
import { pattern, rustPattern } from './patterns.mjs';
import { mutated } from './random.mjs';
import { DRAFTS, schemaWithRefs, valueFor } from './schemas.mjs';

const FORMAT_SAMPLES = JSON.parse(
  readFileSync(new URL('../../src/schema/format/samples.json', import.meta.url), 'utf8'),
);
const ASCII = Array.from({ length: 128 }, (_, code) => String.fromCharCode(code));

/** The two calls under one definition, or undefined if it is refused. */
function define(api, definition) {
  try {
    const contract = api.defineContract({ name: 'fuzz', ...definition });
    return {
      decode: (body) => api.tryDecodeForConsume(body, contract),
      encode: (value) => api.tryEncodeForPublish(value, contract),
    };
  } catch (error) {
    if (error instanceof api.ContractDefinitionError) return undefined;
    throw error;
  }
}

/** Each keeps the shapes that it has learned from one case to the next. */
const withoutSchema = new Map();

function anything(api) {
  if (!withoutSchema.has(api)) withoutSchema.set(api, define(api, { schema: true }));
  return withoutSchema.get(api);
}

function assertWireVerdict({ error }, body) {
  const allowed = wireFaults(body, current.MAX_MESSAGE_BYTES);
  assert.equal(error?.code, allowed.includes(error?.code) ? error.code : allowed[0]);
}

const fault = ({ error }) => ({ code: error?.code, offset: error?.offset });

function decoding(random, { release, note, count }) {
  const make = layout(random, verbatim);
  for (let message = 0; message < 8; message++) {
    const whole = Buffer.from(spelled(random, make()));
    const body = random.chance(0.35) ? damaged(random, whole) : whole;
    note({ base64: body.toString('base64') });
    const result = anything(current).decode(isUtf8(body) && random.chance(0.2) ? `${body}` : body);
    assertWireVerdict(result, body);
    if (release) assert.deepEqual(fault(result), fault(anything(release).decode(body)));
    count(result.ok);
    if (!result.ok) continue;
    const expected = parse(body);
    assert.deepEqual(result.value, expected);
    assert.equal(JSON.stringify(result.value), JSON.stringify(expected), 'the order of keys');
  }
}

function encoding(random, { release, note, count }) {
  const make = layout(random, (text) => Math.min(Number(text), Number.MAX_VALUE));
  for (let message = 0; message < 8; message++) {
    const value = make();
    note({ value });
    const result = anything(current).encode(value);
    assertWireVerdict(result, bytesOf(JSON.stringify(value)));
    if (release) assert.deepEqual(fault(result), fault(anything(release).encode(value)));
    count(result.ok);
    if (result.ok) assert.deepEqual(result.value, canonicalBytes(value));
  }
}

function patterns(random, { release, note, count }) {
  const isRust = random.chance(0.15);
  const { source, text } = (isRust ? rustPattern : pattern)(random);
  const texts = random.list(24, 24, text);
  const definition = { schema: { pattern: source } };
  note({ source });
  const ours = define(current, definition);
  let verdicts = regExpVerdicts(source, texts);
  if (!verdicts && isRust && release) {
    const released = define(release, definition);
    verdicts = released && texts.map((one) => released.decode(JSON.stringify(one)).ok);
  }
  assert.ok(ours || !verdicts, 'the pattern is refused');
  for (const [index, one] of ours ? texts.entries() : []) {
    note({ source, text: one });
    const { ok, error } = ours.decode(JSON.stringify(one));
    const isPastBudget = error?.message.includes('could not be matched');
    if (verdicts?.[index] === undefined || isPastBudget) continue;
    assert.equal(ok, verdicts[index]);
    count(ok);
  }
}

function formats(random, { release, note, count }) {
  const [format, samples] = random.pick(Object.entries(FORMAT_SAMPLES));
  const schema = { $schema: random.pick(Object.values(DRAFTS)), format };
  const [ours, released] = [current, release].map((api) => api && define(api, { schema }));
  const own = [...samples.join('')];
  for (let message = 0; message < 40; message++) {
    const sample = random.pick(samples);
    const pieces = random.pick([own, own, ASCII, [...'é界😀']]);
    const text = message === 0 ? sample : mutated(random, sample, pieces).join('');
    note({ schema, text });
    const { ok } = ours.decode(JSON.stringify(text));
    assert.ok(ok || text !== sample, 'a sample is refused');
    if (released) assert.equal(ok, released.decode(JSON.stringify(text)).ok);
    count(ok);
  }
}

const MAX_ISSUES = 20;

function assertSameRefusal({ error: ours }, { error: theirs }) {
  assert.equal(ours?.code, theirs?.code);
  // Which issues are left out of a full list depends on their order, and that is not promised.
  if (!ours || [ours, theirs].some(({ issues }) => issues.length === MAX_ISSUES)) return;
  const paths = ({ issues }) => [...new Set(issues.map(({ path }) => path))].sort();
  assert.deepEqual(paths(ours), paths(theirs));
}

function schemas(random, { release, note, count }) {
  const definition = schemaWithRefs(random);
  if (random.chance(0.1)) definition.unknownFields = 'reject-on-publish';
  note({ definition });
  const [ours, released] = [current, release].map((api) => api && define(api, definition));
  assert.ok(ours || !released, 'the schema is refused');
  const ajv = ours && ajvValidator(definition);
  for (let message = 0; ours && message < 24; message++) {
    const value = valueFor(random, definition);
    const [call, input] = random.chance(0.2)
      ? ['encode', value]
      : ['decode', spelled(random, value)];
    note({ definition, [call]: input });
    const result = ours[call](input);
    if (released) assertSameRefusal(result, released[call](input));
    if (call === 'decode') assert.equal(result.ok, ajv?.(value) ?? result.ok, "Ajv's verdict");
    if (result.ok && call === 'encode') assert.ifError(ours.decode(result.value).error);
    count(result.ok);
  }
}

export const TARGETS = { decoding, encoding, patterns, formats, schemas };
