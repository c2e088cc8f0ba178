// Each target makes one case from `random`, runs it through the built package, and throws if an
// oracle disagrees. It tells `note` what it is about to try, and `count` what came of it.
import assert from 'node:assert/strict';
import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { createContext, Script } from 'node:vm';
import canonicalize from 'canonicalize';
import * as current from 'queue-contract';
import { installRelease } from '../release/install-release.mjs';
import { damaged, layout, spelled, verbatim } from './json.mjs';
import { pattern, rustPattern } from './patterns.mjs';
import { mutated } from './random.mjs';
import { DRAFTS, schemaWithRefs, valueFor } from './schemas.mjs';

// The schemas have unknown keywords and formats on purpose.
process.removeAllListeners('warning');

const release = await installRelease();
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

const [anything, anythingReleased] = [current, release].map((api) => define(api, { schema: true }));
const fault = ({ error }) => ({ code: error?.code, offset: error?.offset });

/** One string at a time, because Node 24 and later misread some escaped keys (nodejs/node#63785). */
function parse(json) {
  const strings = [];
  const numbered = json.replace(
    /"(?:[^"\\]|\\.)*"/g,
    (text) => `"s${strings.push(JSON.parse(text)) - 1}"`,
  );
  const restored = (text) => strings[text.slice(1)];
  return JSON.parse(numbered, (_, item) => {
    if (typeof item === 'string') return restored(item);
    if (typeof item !== 'object' || item === null || Array.isArray(item)) return item;
    return Object.fromEntries(Object.entries(item).map(([key, field]) => [restored(key), field]));
  });
}

function decoding(random, { note, count }) {
  const make = layout(random, verbatim);
  for (let message = 0; message < 8; message++) {
    const whole = Buffer.from(spelled(random, make()));
    const body = random.chance(0.35) ? damaged(random, whole) : whole;
    note({ base64: body.toString('base64') });
    const result = anything.decode(isUtf8(body) && random.chance(0.2) ? body.toString() : body);
    assert.deepEqual(fault(result), fault(anythingReleased.decode(body)));
    count(result.ok);
    if (!result.ok) continue;
    const expected = parse(new TextDecoder('utf-8', { fatal: true }).decode(body));
    assert.deepEqual(result.value, expected);
    assert.equal(JSON.stringify(result.value), JSON.stringify(expected), 'the order of keys');
  }
}

function encoding(random, { note, count }) {
  const make = layout(random);
  for (let message = 0; message < 8; message++) {
    const value = make();
    note({ value });
    const result = anything.encode(value);
    assert.deepEqual(fault(result), fault(anythingReleased.encode(value)));
    count(result.ok);
    if (!result.ok) continue;
    const expected = canonicalize(value)
      .replaceAll('\ufffe', '\\ufffe')
      .replaceAll('\uffff', '\\uffff');
    assert.deepEqual(result.value, Buffer.from(expected));
  }
}

const [work, workContext] = [new Script('work()'), createContext()];

/** JavaScript's verdicts. Undefined if it refuses the pattern, and none if it backtracks for long. */
function regExpVerdicts(source, texts) {
  // V8 also starts a match between the halves of a surrogate pair, which the standard does not.
  workContext.work = () => {
    const sticky = new RegExp(source, 'uy');
    const matchesAt = (text, index) => Object.assign(sticky, { lastIndex: index }).test(text);
    return texts.map((text) =>
      [...text.matchAll(/.|$/gsu)].some(({ index }) => matchesAt(text, index)),
    );
  };
  try {
    return work.runInContext(workContext, { timeout: 100 });
  } catch (error) {
    if (error.code === 'ERR_SCRIPT_EXECUTION_TIMEOUT') return [];
    if (error instanceof SyntaxError) return undefined;
    throw error;
  }
}

function patterns(random, { note, count }) {
  const isRust = random.chance(0.15);
  const { source, text } = (isRust ? rustPattern : pattern)(random);
  const texts = random.list(24, 24, text);
  const definition = { schema: { pattern: source } };
  note({ source });
  const ours = define(current, definition);
  let verdicts = regExpVerdicts(source, texts);
  if (!verdicts && isRust) {
    const released = define(release, definition);
    verdicts = released && texts.map((one) => released.decode(JSON.stringify(one)).ok);
  }
  assert.ok(ours || !verdicts, 'the pattern is refused');
  for (const [index, one] of ours ? texts.entries() : []) {
    note({ source, text: one });
    const { ok, error } = ours.decode(JSON.stringify(one));
    if (verdicts?.[index] === undefined || isTooCostly(error)) continue;
    assert.equal(ok, verdicts[index]);
    count(ok);
  }
}

const isTooCostly = (error) => error?.message.includes('could not be matched');

function formats(random, { note, count }) {
  const [format, samples] = random.pick(Object.entries(FORMAT_SAMPLES));
  const schema = { $schema: random.pick(Object.values(DRAFTS)), format };
  const [ours, released] = [current, release].map((api) => define(api, { schema }));
  for (let message = 0; message < 40; message++) {
    const pieces = random.pick([[...samples.join('')], [...samples.join('')], ASCII, [...'é界😀']]);
    const text = mutated(random, random.pick(samples), pieces).join('');
    note({ schema, text });
    const { ok } = ours.decode(JSON.stringify(text));
    assert.equal(ok, released.decode(JSON.stringify(text)).ok);
    count(ok);
  }
}

const outcome = ({ error }) => ({
  code: error?.code,
  paths: [...new Set(error?.issues.map(({ path }) => path))].sort(),
});

function schemas(random, { note, count }) {
  const definition = schemaWithRefs(random);
  if (random.chance(0.1)) definition.unknownFields = 'reject-on-publish';
  note({ definition });
  const [ours, released] = [current, release].map((api) => define(api, definition));
  assert.equal(ours !== undefined, released !== undefined, 'whether the schema is taken');
  for (let message = 0; ours && message < 24; message++) {
    const value = valueFor(random, definition);
    const [call, input] = random.chance(0.2)
      ? ['encode', value]
      : ['decode', spelled(random, value)];
    note({ definition, [call]: input });
    const result = ours[call](input);
    assert.deepEqual(outcome(result), outcome(released[call](input)));
    count(result.ok);
  }
}

export const TARGETS = { decoding, encoding, patterns, formats, schemas };
