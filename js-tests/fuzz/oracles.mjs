// What the package's answers are compared with. None of this uses its code.
import { isUtf8 } from 'node:buffer';
import { createContext, Script } from 'node:vm';
import Ajv2020 from 'ajv/dist/2020.js';
import canonicalize from 'canonicalize';
import { DRAFTS } from './schemas.mjs';

const STRING = /"(?:[^"\\]|\\.)*"/g;
const TOKEN = new RegExp(String.raw`(${STRING.source})(\s*:)?|(-?\d[\d.eE+-]*)|[[\]{}]`, 'g');

/** One string at a time, because Node 24 and later misread some escaped keys (nodejs/node#63785). */
export function parse(body) {
  const strings = [];
  const json = new TextDecoder().decode(body);
  const numbered = json.replace(STRING, (text) => `"s${strings.push(JSON.parse(text)) - 1}"`);
  const restored = (text) => strings[text.slice(1)];
  return JSON.parse(numbered, (_, item) => {
    if (typeof item === 'string') return restored(item);
    if (typeof item !== 'object' || item === null || Array.isArray(item)) return item;
    return Object.fromEntries(Object.entries(item).map(([key, field]) => [restored(key), field]));
  });
}

/** The codes with which docs/reference/wire-format.md allows a body to be refused. None if it must pass. */
export function wireFaults(body, maxBytes) {
  if (body.length === 0) return ['EMPTY_MESSAGE'];
  if (!isUtf8(body) && body.length <= maxBytes) return ['INVALID_UTF8'];
  const json = new TextDecoder().decode(body);
  const faults = body.length > maxBytes ? ['MESSAGE_TOO_LARGE'] : [];
  try {
    JSON.parse(json);
  } catch {
    // Another fault may come before the one in the syntax.
    return [
      ...faults,
      'MALFORMED_JSON',
      'INVALID_UTF8',
      'DUPLICATE_KEY',
      'UNSAFE_NUMBER',
      'TOO_DEEP',
    ];
  }
  const keysOfOpenValues = [];
  for (const [token, string, colon, number] of json.matchAll(TOKEN)) {
    if (string) {
      const [text, keys] = [JSON.parse(string), keysOfOpenValues.at(-1)];
      if (!text.isWellFormed()) faults.push('INVALID_UTF8');
      if (colon && keys.size === keys.add(text).size) faults.push('DUPLICATE_KEY');
    } else if (number) {
      const size = Math.abs(number);
      const isWrittenWhole = size < 1e21 || !/[.e]/i.test(number);
      if (size === Infinity || (size >= 2 ** 53 && isWrittenWhole)) faults.push('UNSAFE_NUMBER');
    } else if (']}'.includes(token)) {
      keysOfOpenValues.pop();
    } else if (keysOfOpenValues.push(new Set()) > 64) {
      faults.push('TOO_DEEP');
    }
  }
  return faults;
}

/** With the two escapes that the wire format adds. */
export const bytesOf = (json) =>
  Buffer.from(json.replaceAll('\ufffe', '\\ufffe').replaceAll('\uffff', '\\uffff'));

export const canonicalBytes = (value) => bytesOf(canonicalize(value));

const [work, workContext] = [new Script('work()'), createContext()];

/** JavaScript's verdicts. Undefined if it refuses the pattern, and none if it backtracks for long. */
export function regExpVerdicts(source, texts) {
  // Outside the timeout, which on a busy machine could pass before a syntax error is found.
  let sticky;
  try {
    sticky = new RegExp(source, 'uy');
  } catch {
    return undefined;
  }
  // V8 also starts a match between the halves of a surrogate pair, which the standard does not.
  workContext.work = () => {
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

/** Where Ajv departs from the standard: some keywords, and an empty name in a list of names. */
const UNSOUND_IN_AJV = /"(unevaluated\w+|\$dynamicRef|multipleOf|format|contains)"|[[,]""[,\]]/;

/** Ajv's validator, if its verdicts on this schema can be trusted. */
export function ajvValidator({ schema, refs }) {
  const isOfOneDraft = [schema, ...Object.values(refs)].every(
    ({ $schema }) => $schema === DRAFTS[2020],
  );
  if (!isOfOneDraft || UNSOUND_IN_AJV.test(JSON.stringify([schema, refs]))) {
    return undefined;
  }
  const options = { strict: false, meta: false, validateSchema: false, allErrors: true };
  const validate = unlessItThrows(() => new Ajv2020({ ...options, schemas: refs }).compile(schema));
  return validate && ((value) => unlessItThrows(() => validate(value)));
}

/** Ajv refuses some valid schemas, and the code that it generates for a few others is broken. */
function unlessItThrows(call) {
  try {
    return call();
  } catch {
    return undefined;
  }
}
