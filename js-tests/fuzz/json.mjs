// Generates JSON values and texts, with lengths on both sides of the SIMD blocks and of the caches.
import { mutated } from './random.mjs';

const AWKWARD = [...'"\\/\b\n\t\0\x1f\x7f\x80é界😀\u2028\ud7ff\ue000\ufeff\ufffd\ufffe\uffff'];
const KEYS = ['a', 'b', 'ab', 'id', 'job_id', '0', '10', '', '__proto__', 'constructor', 'é', '😀'];
const NUMBERS = `0 -0 -0.0 1.0 0.1 1e0 1E+2 1e-7 123e-2 1e15 1e16 1e21 1e22 1e23 1e308 1e309 5e-324
  1e-400 2147483648 -2147483649 4294967296 9007199254740991 9007199254740992 9007199254740991.5
  0.30000000000000004 2.2250738585072011e-308 1000000000000000000000`.split(/\s+/);
const BYTES = [
  ...Buffer.from('{}[]",:\\u0123456789dDeE+-. \n\0tfn'),
  0x80,
  0xbf,
  0xc0,
  0xed,
  0xf4,
  0xff,
];

function string(random) {
  const run = () => {
    const length = random.below(random.pick([4, 20, 20, 70, 70, random.chance(0.1) ? 3000 : 0]));
    return random.pick([...'aaaabя界😀']).repeat(length);
  };
  const odd = () =>
    random.chance(0.005) ? random.pick(['\ud83d', '\ude00']) : random.pick(AWKWARD);
  return random.list(1, 3, () => random.oneOf(run, run, odd)).join('');
}

function numberText(random) {
  const digits = (most) => random.list(1, most, () => random.below(10)).join('');
  const whole = random.pick(['', '', '-']) + BigInt(digits(random.pick([2, 10, 16])));
  return random.oneOf(
    () => whole,
    () => whole,
    () => `${whole}.${digits(random.pick([2, 8, 22]))}`,
    () => `${whole}.${digits(9)}e-${random.below(random.pick([25, 330]))}`,
    () => (random.chance(0.3) ? random.pick(NUMBERS) : String(random.fraction())),
  );
}

/**
 * A function that makes values of one layout, as the messages of one queue have. Numbers come from
 * `number`, which is given their text.
 */
export function layout(random, number = Number, depth = 0) {
  const roll = random.fraction() * (depth === 0 ? 0.5 : 1) + 0.08 * depth;
  const inner = () => layout(random, number, depth + 1);
  if (roll < 0.33) {
    const key = (at) => (random.chance(0.8) ? random.pick(KEYS) + (at || '') : string(random));
    const most = random.chance(0.03) && depth < 2 ? 140 : 7;
    const fields = random.list(0, most, (at) => [key(random.below(at)), inner()]);
    const kept = () => (random.chance(0.15) ? mutated(random, fields, [[key(), () => 1]]) : fields);
    return () => Object.fromEntries(kept().map(([name, make]) => [name, make()]));
  }
  if (roll < 0.45) {
    const item = inner();
    return () => random.list(0, random.chance(0.05) ? 40 : 3, item);
  }
  if (roll < 0.453) {
    const levels = Array.from({ length: random.between(58, 65) }, () => random.chance(0.5));
    return () => levels.reduce((value, isArray) => (isArray ? [value] : { a: value }), 0);
  }
  const scalars = [
    () => string(random),
    () => number(numberText(random)),
    () => random.pick([null, true, false]),
  ];
  const usual = random.pick(scalars);
  return () => (random.chance(0.9) ? usual() : random.oneOf(...scalars));
}

/** For `layout`, to keep a number as it is written. */
export const verbatim = (text) => () => text;

/** One of the many JSON texts of a value: half of the time, the one without spaces and escapes. */
export function spelled(random, value) {
  const oddness = random.pick([0, 0, 0.02, 0.3]);
  const space = () =>
    random.chance(oddness) ? random.pick([...' \n\r\t']).repeat(random.pick([1, 2, 17])) : '';
  const escaped = (unit) => {
    const hex = unit.charCodeAt(0).toString(16).padStart(4, '0');
    return `\\u${random.chance(0.5) ? hex : hex.toUpperCase()}`;
  };
  const character = (one) =>
    random.chance(oddness) ? one.replace(/./gs, escaped) : JSON.stringify(one).slice(1, -1);
  function write(item) {
    if (typeof item === 'function') return item();
    if (typeof item === 'string' && oddness > 0) return `"${[...item].map(character).join('')}"`;
    if (Number.isSafeInteger(item) && random.chance(oddness))
      return item + random.pick(['.0', 'e0']);
    if (typeof item !== 'object' || item === null) return JSON.stringify(item);
    if (Array.isArray(item)) return `[${item.map(padded).join(',')}${space()}]`;
    const members = Object.entries(item).map((member) => member.map(padded).join(':'));
    return `{${members.join(',')}${space()}}`;
  }
  const padded = (item) => space() + write(item) + space();
  return padded(value);
}

export const damaged = (random, bytes) => Buffer.from(mutated(random, bytes, BYTES));
